package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const discoveredAccount = `
iam, ssm = boto3.client("iam"), boto3.client("ssm")
document = lambda **s: json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **s}]})
trust = document(Action="sts:AssumeRole", Principal={"Service": "ec2.amazonaws.com"})
iam.create_role(RoleName="app", AssumeRolePolicyDocument=trust)
iam.create_role(RoleName="theirs", AssumeRolePolicyDocument=trust)
iam.create_role(RoleName="next-door", AssumeRolePolicyDocument=trust)
iam.put_role_policy(RoleName="app", PolicyName="inline", PolicyDocument=document(Action="s3:GetObject", Resource="*"))
ssm.put_parameter(Name="token", Value="hunter2-hunter2", Type="SecureString")
boto3.client("ssm", region_name="eu-west-1").put_parameter(Name="token", Value="hunter2-hunter2", Type="SecureString")
logs = boto3.client("logs")
for i in range(101):
    logs.create_log_group(logGroupName=f"group-{i}", tags={"env": "prod" if i == 7 else "test"})
`

// max_retries cuts short what moto lacks, yet outlasts the connections that the provider drops on a busy machine.
const discoveryProviders = `
provider "aws" {
  max_retries = 3
}
provider "aws" {
  alias       = "eu"
  region      = "eu-west-1"
  max_retries = 3
}
`

func TestDiscoverListsWhatNoStateManagesAndAdoptsIt(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, discoveredAccount)
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf":         discoveryProviders,
		"own.tfquery.hcl": `list "aws_absent" "mine" { provider = aws }`,
		"other.tfstate": `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"aws_iam_role","name":"r",
			"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"attributes":{"id":"theirs"}}]}]}`,
		"../.git/HEAD":   "",
		"../iam/main.tf": `resource "aws_iam_role" "r" { name = "next-door" }`,
		"../iam/terraform.tfstate": `{"version":4,"serial":1,"lineage":"iam","resources":[{"mode":"managed","type":"aws_iam_role","name":"r",
			"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"attributes":{"id":"next-door"}}]}]}`,
	})
	p.Env = append(p.Env, moto.Env()...)
	p.Init()

	// moto does not implement the list of aws_glue_catalog.
	found := p.Surgeon("discover", "--also", "other.tfstate", "--type", "aws_iam_role*,aws_ssm_parameter,aws_cloudwatch_log_group,aws_security_group,aws_glue_catalog")
	expect(t, found, 2, "these lists failed: aws_glue_catalog", "types could not be searched", "Other states read: other.tfstate, ../iam")
	for text, want := range map[string]int{
		"aws_iam_role,": 1, "aws_iam_role_policy,": 1, "aws_cloudwatch_log_group,": 101, "aws_ssm_parameter,": 2, "aws.eu": 1,
		"theirs": 0, "next-door": 0, "sg-": 0, "hunter2": 0,
	} {
		if got := strings.Count(found.Stdout, text); got != want {
			t.Errorf("%q appears %d times, want %d\n%s", text, got, want, found)
		}
	}
	for _, text := range []string{"aws_glue_catalog: ", "left out 2: already managed", "left out 2: made by the cloud"} {
		if !strings.Contains(found.Stderr, text) {
			t.Errorf("standard error lacks %q:\n%s", text, found.Stderr)
		}
	}

	// The region that answers has no log group, which says nothing of the one that does not.
	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	p.Write("down_override.tf", fmt.Sprintf("provider \"aws\" {\n  endpoints { logs = %q }\n}\n", down.URL))
	expect(t, p.Surgeon("adopt", "--discover", "--type", "aws_cloudwatch_log_group", "--yes"), 2, "no type could be listed in full")
	p.Write("down_override.tf", "")

	strict := p.Surgeon("adopt", "--discover", "--type", "aws_iam_role,aws_glue_catalog", "--strict", "--yes", "--json")
	expect(t, strict, 2, "--strict takes all or none")
	if !strings.Contains(strict.Stdout, `"type": "aws_glue_catalog"`) {
		t.Errorf("the document does not name the list that failed:\n%s", strict)
	}

	// --yes does not answer for a state that cannot be read.
	p.Write("../logs/main.tf", "terraform {\n  cloud {}\n}\nresource \"aws_cloudwatch_log_group\" \"g\" {}\n")
	adoptProd := []string{"adopt", "--discover", "--type", "aws_cloudwatch_log_group", "--tag", "env=prod", "--yes"}
	expect(t, p.Surgeon(adoptProd...), 2, "../logs: its cloud backend", "--yes --allow-unread-state ../logs")

	// A failed list does not hold back the rest, and is not passed over either.
	adopted := p.Surgeon(append(adoptProd, "--allow-unread-state", "../logs", "--type", "aws_glue_catalog")...)
	expect(t, adopted, 2, "Written", "these lists failed: aws_glue_catalog")
	if got := strings.TrimSpace(p.Surgeon("list").Stdout); got != "aws_cloudwatch_log_group.group_7" {
		t.Errorf("the state holds %q after\n%s", got, adopted)
	}
}

func TestDiscoverSaysWhatItNeeds(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"terraform", "terraform-1.5.7", "tofu"} {
		p := testenv.NewProject(t, tool, map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
		expect(t, p.Surgeon("discover"), 1, "no provider of this root module can list")
	}

	// Without the proxy no provider can be called directly, so the tool itself has to list.
	vault := testenv.StartVault(t)
	for _, tool := range []string{"terraform-1.5.7", "tofu"} {
		p := testenv.NewProject(t, tool, map[string]string{"main.tf": `provider "vault" {}`})
		p.Env = append(p.Env, vault.Env()...)
		p.Env = append(p.Env, "TFSURGEON_PROXY=off")
		p.Init()
		expect(t, p.Surgeon("discover"), 1, "Terraform 1.14")
	}
}
