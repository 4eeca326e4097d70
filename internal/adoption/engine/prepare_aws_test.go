package engine_test

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// Terraform's own generated blocks for these are invalid, or plan a change.
const awkwardObjects = `
ec2 = boto3.client("ec2")
vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
print("aws_subnet.a", ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.1.0/24")["Subnet"]["SubnetId"])
gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
table = ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"]
ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
print("aws_route_table.a", table)
print("aws_key_pair.a", ec2.create_key_pair(KeyName="deploy")["KeyName"])
boto3.client("ssm").put_parameter(Name="/db/pass", Value="hunter2-real", Type="SecureString")
print("aws_ssm_parameter.a /db/pass")
print("aws_secretsmanager_secret.a", boto3.client("secretsmanager").create_secret(Name="s")["ARN"])
print("aws_route53_zone.a", boto3.client("route53").create_hosted_zone(Name="example.test", CallerReference="1")["HostedZone"]["Id"].split("/")[-1])
print("aws_kms_key.a", boto3.client("kms").create_key()["KeyMetadata"]["KeyId"])
`

func TestRepairsGeneratedBlocks(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	moto := testenv.StartMoto(t)
	m := newModule(t, "terraform", map[string]string{"main.tf": "provider \"aws\" {}\n"}, moto.Env()...)
	var requests []engine.Request
	for line := range strings.Lines(moto.Python(t, awkwardObjects)) {
		fields := strings.Fields(line)
		requests = append(requests, request(fields[0], fields[1]))
	}
	proposal := m.adopt(defaults, requests...)
	generated := m.Read("adopted.tf")
	t.Logf("%d plans:\n%s", m.plans, generated)
	contains(t, generated, `cidr_block = "10.0.1.0/24"`, `comment = ""`, "value = var.a_value", `public_key = "ssh-rsa `)
	lacks(t, generated, "hunter2", "tags_all", "parameter/db/pass", "region ", "availability_zone_id", "recovery_window_in_days")
	for _, o := range proposal.Objects {
		lacks(t, shown(o), "hunter2")
	}
	m.MustRun("fmt", "-check")
}
