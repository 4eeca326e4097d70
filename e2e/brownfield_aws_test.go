package e2e_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const awsProvider = "provider \"aws\" {\n  max_retries       = 1\n  s3_use_path_style = true\n}\n"

const environmentsByHand = `
ec2, iam, logs = boto3.client("ec2"), boto3.client("iam"), boto3.client("logs")
def tagged(kind, env, name):
    return [{"ResourceType": kind, "Tags": [{"Key": "Name", "Value": name}, {"Key": "Environment", "Value": env}]}]
for env in ["dev", "staging", "prod"]:
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=tagged("vpc", env, env))["Vpc"]["VpcId"]
    subnet = ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.1.0/24", TagSpecifications=tagged("subnet", env, "app"))["Subnet"]["SubnetId"]
    table = ec2.create_route_table(VpcId=vpc, TagSpecifications=tagged("route-table", env, "app"))["RouteTable"]["RouteTableId"]
    ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
    ec2.create_security_group(VpcId=vpc, GroupName="app", Description="app")
    logs.create_log_group(logGroupName="/app/" + env, tags={"Environment": env})
    iam.create_user(UserName=env + "-ci")
    iam.put_user_policy(UserName=env + "-ci", PolicyName="logs",
        PolicyDocument='{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"logs:*","Resource":"*"}]}')
`

const environmentModule = `
variable "env" {}
locals { tags = { Environment = var.env, ManagedBy = "terraform" } }
resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
  tags       = merge(local.tags, { Name = var.env })
}
resource "aws_subnet" "app" {
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.0.1.0/24"
  tags       = merge(local.tags, { Name = "app" })
}
resource "aws_route_table" "app" {
  vpc_id = aws_vpc.this.id
  tags   = merge(local.tags, { Name = "app" })
}
resource "aws_route_table_association" "app" {
  subnet_id      = aws_subnet.app.id
  route_table_id = aws_route_table.app.id
}
resource "aws_security_group" "app" {
  vpc_id      = aws_vpc.this.id
  name        = "app"
  description = "app"
  tags        = { ManagedBy = "terraform" }
}
resource "aws_cloudwatch_log_group" "app" {
  name = "/app/${var.env}"
  tags = local.tags
}
resource "aws_iam_user" "ci" { name = "${var.env}-ci" }
resource "aws_iam_user_policy" "logs" {
  user   = aws_iam_user.ci.name
  name   = "logs"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "logs:*", Resource = "*" }] })
}
`

func newEnvironments(t *testing.T, tool string, files map[string]string) adoptee {
	moto := testenv.StartMoto(t)
	moto.Python(t, environmentsByHand)
	files["provider.tf"] = awsProvider
	return newAdoptee(t, tool, files, moto.Env()...)
}

// The fourth environment does not exist, and must claim nothing of the others.
func TestAdoptsEnvironmentsWhoseModuleAddsATag(t *testing.T) {
	inBothTools(t, func(t *testing.T, tool string) {
		p := newEnvironments(t, tool, map[string]string{"env/main.tf": environmentModule, "main.tf": `
module "env" {
  source   = "./env"
  for_each = toset(["dev", "staging", "prod", "new"])
  env      = each.key
}`})
		p.wantExit(p.Surgeon("adopt", "--planned", "--dry-run"), 2, "--allow-update tags.ManagedBy")

		p.says(p.MustSurgeon("adopt", "--planned", "--allow-update", "tags.ManagedBy", "--yes"),
			"24 objects: 24 to adopt", `tags.ManagedBy: null -> "terraform"`, "Expected")
		p.says(p.MustRun("plan", "-no-color", "-out=plan"), "8 to add, 15 to change, 0 to destroy")
		for _, change := range gjson.Get(p.MustRun("show", "-json", "plan").Stdout, `resource_changes.#(change.actions.0=="update")#.change`).Array() {
			before := leavesOf(change.Get("before").Value())
			for path, value := range leavesOf(change.Get("after").Value()) {
				if before[path] != value && !strings.HasSuffix(path, ".ManagedBy") {
					t.Errorf("%s changes from %v to %v", path, before[path], value)
				}
			}
		}
	})
}

func TestAnObjectIsAdoptedByItsNameOrARN(t *testing.T) {
	t.Parallel()
	p := newEnvironments(t, "terraform", map[string]string{})
	p.says(p.MustSurgeon("adopt", "aws_vpc.prod", "prod", "--yes"), "prod is no import ID, and names only vpc-")
	p.MustSurgeon("adopt", "aws_iam_user.ci", "arn:aws:iam::123456789012:user/dev-ci", "--yes")
	p.wantGenerated(`Name = "prod"`, `name = "dev-ci"`)
	p.wantExit(p.Surgeon("adopt", "aws_subnet.app", "app", "--yes"), 1, "it is the name of 3 objects")
	p.wantExit(p.Surgeon("adopt", "aws_vpc.none", "none", "--yes"), 1, "Nothing was written")

	p.Write("main.tf", "resource \"aws_iam_user\" \"prod\" { name = \"prod-ci\" }\nresource \"aws_iam_user\" \"staging\" { name = \"staging-ci\" }\nresource \"aws_iam_user\" \"new\" { name = \"new\" }\n")
	p.says(p.MustSurgeon("adopt", "aws_iam_user.prod", "--yes"), "1 object: 1 to adopt")
	p.wantExit(p.Surgeon("adopt", "aws_iam_user.new", "--yes"), 1, "no object was found for aws_iam_user.new")
}

func TestDiscoveredObjectsBecomeAPullRequest(t *testing.T) {
	inBothTools(t, func(t *testing.T, tool string) {
		p := newEnvironments(t, tool, map[string]string{})
		args := []string{"adopt", "--discover", "--type", "aws_vpc,aws_subnet,aws_route_table*,aws_security_group,aws_cloudwatch_log_group", "--emit", "--yes"}
		p.says(p.MustSurgeon(append(args, "--markdown")...), "**Adoption:** 18 objects: 18 to adopt. Verified.", "aws_subnet.prod_app import block")
		p.wantGenerated(`"aws_security_group" "prod_app"`, `"aws_route_table_association" "prod_app"`, "vpc_id = aws_vpc.prod.id")
		if _, err := os.Stat(filepath.Join(p.Dir, "terraform.tfstate")); err == nil || strings.Contains(p.Read("imports.tf"), "resource ") {
			t.Error("a state was written, or a resource block lies among the import blocks")
		}
		p.says(testenv.Result{Stdout: p.Read("adopted-vpc.tf")}, "aws_subnet", "aws_security_group")
		p.says(p.MustSurgeon(args...), "18 already managed")
		p.says(p.MustRun("apply", "-auto-approve", "-no-color"), "18 imported, 0 added, 0 changed, 0 destroyed")
	})
}

func TestManyListedObjectsAreStoredAsAnImportWouldStoreThem(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `
for i in range(30):
    boto3.client("logs").create_log_group(logGroupName=f"/app/{i}", **({"tags": {"n": str(i)}} if i % 2 else {}))
    if i % 7 == 6:
        boto3.client("logs").put_retention_policy(logGroupName=f"/app/{i}", retentionInDays=30)`)
	p := newAdoptee(t, "terraform", map[string]string{"provider.tf": awsProvider}, moto.Env()...)
	p.Write("inventory.csv", p.MustSurgeon("discover", "--type", "aws_cloudwatch_log_group").Stdout)
	var outcomes []string
	for _, source := range [][]string{{"--from", "inventory.csv"}, {"--discover", "--type", "aws_cloudwatch_log_group"}} {
		p.MustSurgeon(append([]string{"adopt", "--yes", "--out", "blocks.tf"}, source...)...)
		outcomes = append(outcomes, p.Read("blocks.tf")+gjson.Get(p.Read("terraform.tfstate"), "resources").Raw)
		if err := errors.Join(os.Remove(filepath.Join(p.Dir, "blocks.tf")), os.Remove(filepath.Join(p.Dir, "terraform.tfstate"))); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(outcomes[0], outcomes[1]); diff != "" {
		t.Error(diff)
	}
}

// The account's types were chosen without regard to how they can be found.
func TestDiscoversMostOfAWideAccount(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	fill := exec.CommandContext(t.Context(), testenv.Tool(t, "python"), "-I", filepath.Join("..", "fixtures", "wide_account.py"))
	fill.Env = append(testenv.Env(t), moto.Env()...)
	inventory, err := fill.Output()
	if err != nil {
		t.Fatal(err)
	}
	p := newAdoptee(t, "tofu", map[string]string{"provider.tf": awsProvider}, moto.Env()...)
	result := p.Surgeon("discover", "--json") // It exits 2, since moto lacks some lists.
	found := map[string]int{}
	for _, o := range gjson.Get(result.Stdout, "objects").Array() {
		if o.Get("id").Str != "" {
			found[o.Get("type").Str]++
		}
	}
	var missed []string
	rows := strings.Fields(string(inventory))[1:]
	for _, row := range rows {
		resourceType, _, _ := strings.Cut(row, ",")
		if found[resourceType]--; found[resourceType] < 0 {
			missed = append(missed, resourceType)
		}
	}
	t.Logf("found %d of %d objects, and missed %v", len(rows)-len(missed), len(rows), missed)
	if len(missed)*100 > len(rows) {
		t.Errorf("it missed more than 1%%: %s", result.Stderr)
	}
}

func TestLookAlikeObjectsFoldIntoOneBlock(t *testing.T) {
	t.Parallel()
	p := newEnvironments(t, "terraform", map[string]string{})
	p.MustSurgeon("adopt", "--discover", "--type", "aws_vpc,aws_subnet", "--fold", "--yes")
	p.wantGenerated(`"aws_subnet" "app"`, `vpc_id = aws_vpc.this["prod"].id`, "Environment = each.key", `cidr_block = "10.0.1.0/24"`)

	p.Write("users.csv", "address,id\n\"aws_iam_user.ci[\"\"dev\"\"]\",dev-ci\n\"aws_iam_user.ci[\"\"prod\"\"]\",prod-ci\n")
	p.MustSurgeon("adopt", "--from", "users.csv", "--yes")
	p.wantGenerated(`name = "prod-ci"`, "name = each.value.name")
	p.says(p.MustRun("plan", "-no-color"), "No changes")
}

func TestEmitRecordsAScriptForATypeWithNoImporter(t *testing.T) {
	t.Parallel()
	pg := testenv.StartPostgres(t)
	pg.SQL(t, "postgres", postgresByHand)
	p := newAdoptee(t, "terraform", map[string]string{
		"main.tf": postgresProvider, "inventory.csv": "type,id\npostgresql_role,readers\npostgresql_grant,readers_shop_billing_table\n",
	}, pg.Env()...)
	p.says(p.MustSurgeon("adopt", "--from", "inventory.csv", "--emit", "--yes"), "Expected", "tfsurgeon run adopt.hcl --verify=no-worse")
	p.MustSurgeon("run", "adopt.hcl", "--verify=no-worse", "--yes")
	p.says(p.MustRun("plan", "-no-color"), "1 to import, 0 to add, 0 to change, 0 to destroy")
}

func TestAForEachThatIsUnknownUntilItsParentIsAdoptedIsNoObstacle(t *testing.T) {
	t.Parallel()
	p := newEnvironments(t, "terraform", map[string]string{"main.tf": `
resource "aws_iam_user" "ci" { name = "dev-ci" }
resource "terraform_data" "each" { for_each = toset([aws_iam_user.ci.unique_id]) }
`})
	p.says(p.MustSurgeon("adopt", "--planned", "--dry-run", "--allow-unverified"), "1 object: 1 to adopt")

	p.Write("other.tf", "resource \"random_id\" \"later\" { byte_length = 4 }\nresource \"terraform_data\" \"other\" { for_each = toset([random_id.later.hex]) }\n")
	p.Init()
	p.wantExit(p.Surgeon("adopt", "aws_iam_user.ci", "dev-ci", "--yes"), 1, "--verify=off plans only what these objects need")
	p.wantExit(p.Surgeon("adopt", "--planned", "--yes"), 1, "--verify=off plans only what these objects need")
	p.says(p.MustSurgeon("adopt", "aws_iam_user.ci", "--dry-run", "--verify=off"), "1 object: 1 to adopt")
	p.wantExit(p.Surgeon("adopt", "--planned", "--yes", "--verify=off"), 2, "Written.", "a part of the configuration cannot be planned")
}
