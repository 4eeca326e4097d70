package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const plannedConfig = `
provider "aws" {}

resource "aws_vpc" "main" {
  cidr_block = "10.1.0.0/16"
  tags       = { Name = "main" }
}

resource "aws_subnet" "app" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.1.1.0/24"
}

resource "aws_security_group" "web" {
  vpc_id      = aws_vpc.main.id
  name        = "web"
  description = "web"
}

resource "aws_vpc" "twin" {
  cidr_block = "10.2.0.0/16"
  tags       = { Name = "twin" }
}

resource "aws_subnet" "of_twin" {
  vpc_id     = aws_vpc.twin.id
  cidr_block = "10.2.1.0/24"
}

resource "aws_iam_role" "app" {
  for_each = toset(["deploy", "new", "shared"])
  name     = each.key
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}
`

// plannedAccount has two copies of the main network. Workspace prod manages one, and a role.
const plannedAccount = `
ec2, iam, ids = boto3.client("ec2"), boto3.client("iam"), {}
def vpc(cidr, name):
    return ec2.create_vpc(CidrBlock=cidr, TagSpecifications=[{"ResourceType": "vpc", "Tags": [{"Key": "Name", "Value": name}]}])["Vpc"]["VpcId"]
for env in ("prod", "own"):
    ids[env] = vpc("10.1.0.0/16", "main")
    ids[env + "_subnet"] = ec2.create_subnet(VpcId=ids[env], CidrBlock="10.1.1.0/24")["Subnet"]["SubnetId"]
    ids[env + "_group"] = ec2.create_security_group(VpcId=ids[env], GroupName="web", Description="web")["GroupId"]
ids["twin1"], ids["twin2"] = vpc("10.2.0.0/16", "twin"), vpc("10.2.0.0/16", "twin")
trust = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}
for name in ("deploy", "shared"):
    iam.create_role(RoleName=name, AssumeRolePolicyDocument=json.dumps(trust))
print(json.dumps(ids))
`

const (
	plannedSibling = "terraform.tfstate.d/prod/terraform.tfstate"
	plannedStart   = `{"version":4,"terraform_version":"1.5.7","serial":7,"lineage":"one","outputs":{},"resources":[%s]}`
)

func plannedEntry(resourceType, id string) string {
	return fmt.Sprintf(`{"mode":"managed","type":%q,"name":"theirs","provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"schema_version":0,"attributes":{"id":%q}}]}`, resourceType, id)
}

func TestAdoptPlanned(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			moto := testenv.StartMoto(t)
			var ids map[string]string
			if err := json.Unmarshal([]byte(moto.Python(t, plannedAccount)), &ids); err != nil {
				t.Fatal(err)
			}
			p := newAdoptee(t, tool, map[string]string{
				"main.tf":           plannedConfig,
				"terraform.tfstate": fmt.Sprintf(plannedStart, ""),
				plannedSibling:      fmt.Sprintf(plannedStart, plannedEntry("aws_vpc", ids["prod"])+","+plannedEntry("aws_iam_role", "shared")),
			}, moto.Env()...)
			result := p.Surgeon("adopt", "--planned", "--yes", "--json")
			var document struct {
				Source struct {
					Rounds  int
					Matches []struct {
						Address, ID string
						Evidence    []struct{ Basis string }
					}
					Remaining []struct {
						Address, Cause string
						Commands       []string
					}
				}
			}
			if err := json.Unmarshal([]byte(result.Stdout), &document); err != nil {
				t.Fatalf("%v in %s", err, result)
			}
			got, stored, matched := map[string]string{}, map[string]string{}, map[string]string{}
			for _, m := range document.Source.Matches {
				got[m.Address], matched[m.Address] = m.ID+" by "+m.Evidence[0].Basis, m.ID
			}
			var commands []string
			for _, r := range document.Source.Remaining {
				got[r.Address], commands = r.Cause, append(commands, r.Commands...)
			}
			want := map[string]string{
				"aws_vpc.main":               ids["own"] + " by tag",
				"aws_subnet.app":             ids["own_subnet"] + " by parent",
				"aws_security_group.web":     ids["own_group"] + " by parent",
				"aws_vpc.twin":               "tie",
				"aws_subnet.of_twin":         "waiting",
				`aws_iam_role.app["new"]`:    "absent",
				`aws_iam_role.app["deploy"]`: "deploy by unique-name",
				`aws_iam_role.app["shared"]`: "excluded",
			}
			all := strings.Join(commands, "\n")
			if len(commands) != 2 ||
				!strings.Contains(all, "tfsurgeon adopt aws_vpc.twin "+ids["twin1"]) || !strings.Contains(all, "tfsurgeon adopt aws_vpc.twin "+ids["twin2"]) {
				t.Errorf("the tie would be settled by %q", commands)
			}
			if diff := cmp.Diff(want, got); diff != "" || result.Code != 2 || document.Source.Rounds != 2 {
				t.Errorf("want exit 2 after 2 rounds\n%s\n%s", diff, result)
			}
			state := p.state()
			for _, o := range state.Objects() {
				stored[o.Addr().String()] = o.ID()
			}
			if diff := cmp.Diff(matched, stored); diff != "" || state.Serial() != 8 {
				t.Errorf("serial %d\n%s", state.Serial(), diff)
			}
		})
	}
}

func TestAdoptPlannedNeedsEveryOtherState(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{
		"main.tf":           `resource "terraform_data" "a" { input = "a" }`,
		"terraform.tfstate": fmt.Sprintf(plannedStart, ""),
		"cut.tfstate":       plannedStart[:40],
	})
	p.writesNothing(0, "terraform_data.a: its objects exist only in a state", "--planned", "--yes")
	p.writesNothing(1, "absent.tfstate", "--planned", "--yes", "--also", "absent.tfstate")
	p.writesNothing(1, "cut.tfstate cannot be read", "--planned", "--yes", "--also", "cut.tfstate")
	p.Write(plannedSibling, plannedStart[:40])
	p.writesNothing(1, "workspace prod cannot be read", "--planned", "--yes")
	p.writesNothing(1, "workspace prod cannot be read", "--planned", "--yes", "--state", "terraform.tfstate")
}
