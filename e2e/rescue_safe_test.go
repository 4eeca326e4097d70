//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const hiddenNetworks = `
def vpc(region, cidr, **tags):
    boto3.client("ec2", region_name=region).create_vpc(
        CidrBlock=cidr, TagSpecifications=[{"ResourceType": "vpc", "Tags": [{"Key": k, "Value": v}]} for k, v in tags.items()])
vpc("eu-west-1", "10.1.0.0/16", Name="far")
vpc("us-east-1", "10.2.0.0/16", Name="aliased")
vpc("us-east-1", "10.3.0.0/16", Build="1")
vpc("eu-west-1", "10.4.0.0/16")
`

const hiddenNetworksConfig = `
provider "aws" {}
provider "aws" { alias = "same" }
variable "build" { default = "2" }
resource "aws_vpc" "far" {
  region     = "eu-west-1"
  cidr_block = "10.1.0.0/16"
  tags       = { Name = "far" }
}
resource "aws_vpc" "aliased" {
  provider   = aws.same
  cidr_block = "10.2.0.0/16"
  tags       = { Name = "aliased" }
}
resource "aws_vpc" "stamped" {
  cidr_block = "10.3.0.0/16"
  tags       = { Build = var.build }
  lifecycle { ignore_changes = [tags["Build"]] }
}
resource "aws_vpc" "far_absent" {
  region     = "eu-west-1"
  cidr_block = "10.2.0.0/16"
}
resource "aws_vpc" "far_weak" {
  region     = "eu-west-1"
  cidr_block = "10.4.0.0/16"
}
resource "aws_vpc" "absent" { cidr_block = "10.1.0.0/16" }
`

func TestRescueCallsNoCreateUnmadeThatAPlainListingMisses(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, hiddenNetworks)
	p := rescueProject(t, hiddenNetworksConfig, moto.Env()...)
	result := rescued(t, p)
	if diff := cmp.Diff(map[string]string{
		"aws_vpc.far": "tag", "aws_vpc.aliased": "may exist", "aws_vpc.stamped": "may exist", "aws_vpc.far_weak": "may exist",
		"aws_vpc.far_absent": "unmade", "aws_vpc.absent": "unmade",
	}, result.outcomes()); diff != "" || result.Safe {
		t.Errorf("safe: %v\n%s", result.Safe, diff)
	}
	for _, create := range result.Creates {
		if create.Address == "aws_vpc.far_weak" {
			if len(create.Commands) != 1 {
				t.Fatalf("a weak match has the commands %q", create.Commands)
			}
			p.MustSurgeon(append(strings.Fields(create.Commands[0])[1:], "--yes")...)
		}
	}
}
