package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// stateHolding takes objects as "TYPE INSTANCE", and names each after its position.
func stateHolding(lineage string, serial int, objects ...string) string {
	var resources []string
	for i, object := range objects {
		kind, instance, _ := strings.Cut(object, " ")
		mode := "managed"
		if name, isData := strings.CutPrefix(kind, "data."); isData {
			mode = "data"
			kind = name
		}
		provider, _, _ := strings.Cut(kind, "_")
		resources = append(resources, fmt.Sprintf(`{"mode":%q,"type":%q,"name":"r%d","provider":"provider[\"registry.terraform.io/hashicorp/%s\"]","instances":[%s]}`,
			mode, kind, i, provider, instance))
	}
	return fmt.Sprintf(`{"version":4,"terraform_version":"1.9.0","serial":%d,"lineage":%q,"outputs":{},"resources":[%s]}`, serial, lineage, strings.Join(resources, ","))
}

// requireRows compares some fields of each line of JSON, in any order.
func requireRows(t *testing.T, result testenv.Result, fields []string, want ...string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(result.Stdout) {
		var row map[string]any
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%v in:\n%s", err, result)
		}
		var cells []string
		for _, field := range fields {
			if text, _ := row[field].(string); text != "" {
				cells = append(cells, text)
			}
		}
		got = append(got, strings.Join(cells, " "))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("got:\n%s\nwant:\n%s\nfrom:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), result)
	}
}

// runOffered runs the first command of a report that has a verb.
func runOffered(t *testing.T, p *testenv.Project, report testenv.Result, verb string, more ...string) testenv.Result {
	t.Helper()
	words, err := shellwords.Parse(regexp.MustCompile(`tfsurgeon ` + verb + ` .*`).FindString(report.Stdout))
	if err != nil || len(words) == 0 {
		t.Fatalf("no command with %s (%v) in:\n%s", verb, err, report)
	}
	return p.Surgeon(append(words[1:], more...)...)
}

var findingFields = []string{"code", "state", "address", "other_state"}

func TestDoctorComparesTheStatesOfASet(t *testing.T) {
	t.Parallel()
	// The same names in another account, region and cluster.
	deployment := func(account, region string) []string {
		return []string{
			`aws_iam_role {"attributes":{"id":"app","arn":"arn:aws:iam::` + account + `:role/app"}}`,
			`aws_iam_role_policy {"attributes":{"id":"app:inline"}}`,
			`aws_sqs_queue {"attributes":{"id":"q` + account + `","arn":"arn:aws:sqs:` + region + `:` + account + `:q"}}`,
			`aws_ecr_lifecycle_policy {"attributes":{"id":"app"}}`,
			`kubernetes_namespace {"attributes":{"id":"app","metadata":[{"uid":"` + account + `"}]}}`,
			`helm_release {"attributes":{"id":"ingress"}}`,
			`random_password {"attributes":{"id":"none"}}`,
			`data.aws_vpc {"attributes":{"id":"vpc-1"}}`,
		}
	}
	const bucket = `{"attributes":{"id":"logs","arn":"arn:aws:s3:::logs"}}`
	const marked = `,"sensitive_attributes":[[{"type":"get_attr","value":"id"}]]`
	p := testenv.NewProject(t, "terraform", map[string]string{
		"sound/a.tfstate": stateHolding("a", 1, append(deployment("111", "eu-west-1"), "aws_s3_bucket "+bucket)...),
		"sound/b.tfstate": stateHolding("b", 1, append(deployment("222", "us-east-1"), "aws_s3_bucket_versioning "+bucket)...),
		"sound/c.tfstate": stateHolding("c", 1,
			`aws_sns_topic {"attributes":{"id":"t","arn":"arn:aws:sns:us-west-2:111:t"}}`, `aws_ecr_lifecycle_policy {"attributes":{"id":"app"}}`),

		"ill/one.tfstate": stateHolding("one", 1,
			`aws_lb {"attributes":{"id":"arn:aws:elb:us-east-1:1:lb"}}`,
			`kubernetes_secret {"attributes":{"id":"ns/s","metadata":[{"uid":"u"}]}}`,
			`acme_token {"attributes":{"id":"hunter2-hunter2"}`+marked+`}`,
			`aws_instance {"schema_version":1,"attributes":{"id":"i-1"}}`),
		"ill/two.tfstate": stateHolding("two", 1,
			`aws_alb {"attributes":{"id":"arn:aws:elb:us-east-1:1:lb"}}`,
			`kubernetes_secret_v1 {"attributes":{"id":"ns/s","metadata":[{"uid":"u"}]}}`,
			`acme_token {"attributes":{"id":"hunter2-hunter2"}}`,
			`aws_instance {"schema_version":0,"attributes":{"id":"i-2"}}`),
		"ill/behind.tfstate": stateHolding("copied", 3, `aws_eip {"attributes":{"id":"eip-1"}}`),
		"ill/copy.tfstate":   stateHolding("copied", 7, `aws_eip {"attributes":{"id":"eip-1"}}`, `aws_eip {"attributes":{"id":"eip-2"}}`),
		"cut.tfstate":        stateHolding("cut", 1, `aws_eip {"attributes":{"id":"eip-3"}}`)[:150],
	})
	expect(t, p.Surgeon("doctor", "--states", "sound/**"), 0, "No problems found in 3 states", "note same-name: sound/b.tfstate")

	rows := p.Surgeon("doctor", "--states", "ill/**", "--states", "sound/**", "--no-notes", "--jsonl")
	requireRows(t, rows, findingFields,
		"managed-elsewhere ill/two.tfstate aws_alb.r0 ill/one.tfstate",
		"managed-elsewhere ill/two.tfstate kubernetes_secret_v1.r1 ill/one.tfstate",
		"managed-elsewhere ill/two.tfstate acme_token.r2 ill/one.tfstate",
		"old-provider ill/two.tfstate hashicorp/aws ill/one.tfstate",
		"shared-lineage ill/behind.tfstate ill/copy.tfstate")
	report := p.Surgeon("doctor", "--states", "ill/**")
	expect(t, report, 2, "ill/copy.tfstate is ahead", "0 errors and 5 warnings in 2 states")
	if strings.Contains(report.Stdout+rows.Stdout, "hunter2") {
		t.Errorf("a secret ID is shown:\n%s", report)
	}
	expect(t, runOffered(t, p, report, "diff"), 2, "aws_eip.r1")
	expect(t, runOffered(t, p, report, "list"), 0, "aws_instance.r3")
	expect(t, p.Surgeon("doctor", "--states", "ill/**", "--csv"), 2, "state,workspace,severity,code,", "ill/two.tfstate,,warning,old-provider,")
	expect(t, p.Surgeon("doctor", "--states", "cut.tfstate", "--json"), 2, `"healthy": false`, "not compared")

	p.Write("sound/new/main.tf", `terraform {`+"\n"+`backend "s3" {}`+"\n}")
	unread := p.Surgeon("doctor", "--states", "sound/**")
	expect(t, unread, 1, "sound/new:", "Examined 3 of 4 states")
	if strings.Contains(unread.Stdout, "No problems") || strings.Contains(unread.Stdout, "unused-state") {
		t.Errorf("an incomplete check gives a verdict:\n%s", unread)
	}
}

func TestChecksOfABucketAndItsUnits(t *testing.T) {
	t.Parallel()
	unit := includeRoot + `terraform { source = "../../modules//app" }` + "\n"
	e := newEstate(t, map[string]string{
		".git/HEAD": "",
		"modules/app/main.tf": `
			variable "size" { default = 1 }
			resource "terraform_data" "app" { input = terraform.workspace == "prod" ? "prod-${var.size}" : terraform.workspace }`,
		"live/app/terragrunt.hcl": unit,
	})
	e.terragrunt("app", "apply", "-auto-approve")
	e.terragrunt("app", "workspace", "new", "prod")
	e.terragrunt("app", "apply", "-auto-approve")
	e.moto.Python(t, `
s3 = boto3.client("s3")
for n, kind in ((7, "aws_vpc"), (29, "aws_default_vpc")):
    instance = {"schema_version": 0, "attributes": {"id": "vpc-7", "arn": "arn:aws:ec2:us-east-1:123456789012:vpc/vpc-7"}}
    s3.put_object(Bucket="states", Key=f"team{n}/app.tfstate", Body=json.dumps({"version": 4, "serial": 1, "lineage": f"l{n}", "resources": [
        {"mode": "managed", "type": kind, "name": "x", "provider": 'provider["registry.terraform.io/hashicorp/aws"]', "instances": [instance]}]}))
s3.put_object(Bucket="states", Key="team7/app.tfstate.tflock", Body=json.dumps({"ID": "abc", "Who": "ci@runner", "Created": "2020-01-01T00:00:00Z"}))
`)
	const bucket = "s3://states/**?use_path_style=true"
	const team7, team29 = "s3://states/team7/app.tfstate", "s3://states/team29/app.tfstate"
	expect(t, e.Surgeon("list", "--states", bucket, "--id", "arn:aws:ec2:us-east-1:123456789012:vpc/vpc-7"), 0, team7)
	requireRows(t, e.Surgeon("doctor", "--states", bucket, "--no-notes", "--jsonl"), findingFields,
		"managed-elsewhere "+team7+" aws_vpc.x "+team29, "old-lock "+team7, "unused-state "+team7, "unused-state "+team29)
	report := e.Surgeon("doctor", "--states", "s3://states/team*/**?use_path_style=true&use_lockfile=true", "--states", "live/**")
	expect(t, report, 2, "no proof that the run has ended", "Examined 4 states")
	expect(t, runOffered(t, e.Project, report, "unlock", "--yes"), 0)
	expect(t, runOffered(t, e.Project, report, "rm", "--yes"), 0, "aws_vpc.x")

	e.Write("live/app/terragrunt.hcl", unit+"inputs = { size = 2 }\n")
	rows := e.Surgeon("verify", "--states", "live/**", "--states", "s3://states/team7/**?use_path_style=true", "--jsonl")
	expect(t, rows, 1, "no root module of the set uses this state", "Planned 2 of 3 states")
	requireRows(t, rows, []string{"state", "workspace", "status"}, "live/app default clean", "live/app prod drift", team7+" error")
}

func TestVerifyPlansEachWorkspaceOfASet(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"live/a/main.tf": `resource "terraform_data" "a" { input = terraform.workspace }`,
		"live/b/main.tf": `resource "terraform_data" "b" { input = "hunter2-hunter2" }`,
	})
	p.MustRun("-chdir=live/a", "workspace", "new", "prod")
	p.MustRun("-chdir=live/a", "apply", "-auto-approve")
	p.MustRun("-chdir=live/b", "apply", "-auto-approve")
	expect(t, p.Surgeon("verify", "--states", "live/**"), 0, "live/a (prod): clean", "live/b: clean", "Planned 2 states; 1 workspace with no state")

	p.Write("live/b/main.tf", `resource "terraform_data" "b" { input = "other" }`)
	expect(t, p.Surgeon("verify", "--states", "live/**", "--csv", "--exec", "tee told"), 2, ",drift,1,terraform_data.b,")
	if told := p.Read("told"); !strings.Contains(told, "live/b: drift") || strings.Contains(told, "hunter2") {
		t.Errorf("--exec was told:\n%s", told)
	}

	p.Write("live/c/main.tf", "terraform {\nbackend \"s3\" {}\n}")
	var shards testenv.Result
	for _, shard := range []string{"1/2", "2/2"} {
		shards.Stdout += p.Surgeon("verify", "--states", "live/**", "--shard", shard, "--jsonl").Stdout
	}
	requireRows(t, shards, []string{"state", "status"}, "live/a clean", "live/b drift", "live/c error")
	expect(t, p.Surgeon("verify", "--states", "live/c", "--json"), 1, `"clean": false`, "live/c could not be checked")
	expect(t, p.Surgeon("verify", "--states", "live/b", "--timeout", "1ms"), 1, "raise --timeout")
}

func TestDiscoveryLeavesOutWhatASetManages(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `for name in ("free", "theirs"): boto3.client("logs").create_log_group(logGroupName=name)`)
	theirs := stateHolding("theirs", 1, `aws_cloudwatch_log_group {"attributes":{"id":"theirs"}}`)
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf":               `provider "aws" {}` + "\n" + `resource "aws_cloudwatch_log_group" "g" { name = "theirs" }`,
		"others/theirs.tfstate": theirs,
		"others/cut.tfstate":    theirs[:150],
	})
	p.Env = append(p.Env, moto.Env()...)
	p.Init()
	for _, command := range [][]string{{"discover"}, {"adopt", "--discover", "--yes"}, {"adopt", "--planned", "--yes"}, {"rescue", "--yes"}} {
		expect(t, p.Surgeon(append(command, "--states", "others/**")...), 1, "others/cut.tfstate:", "would pass for unmanaged")
	}

	p.Write("others/cut.tfstate", stateHolding("mended", 1))
	found := p.MustSurgeon("discover", "--states", "**", "--workspace", "default", "--type", "aws_cloudwatch_log_group")
	if !strings.Contains(found.Stdout, "free") || strings.Contains(found.Stdout, "theirs") {
		t.Errorf("want only the group that no state has:\n%s", found)
	}
	expect(t, p.Surgeon("adopt", "--planned", "--states", "others/**", "--yes"), 0, "Nothing to change", "others/theirs.tfstate manages it as aws_cloudwatch_log_group.r0")
}
