package e2e

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const createLockTable = `boto3.client("dynamodb").create_table(TableName="locks", KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
    AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}], BillingMode="PAY_PER_REQUEST")`

// appliedOnS3 returns a root module whose state is at key in the bucket "states".
func appliedOnS3(t *testing.T, moto *testenv.Moto, tool, key, settings string) *testenv.Project {
	t.Helper()
	block := fmt.Sprintf("terraform {\n  backend \"s3\" {\nbucket = \"states\"\nkey = %q\nregion = \"us-east-1\"\nuse_path_style = true\n%s\n  }\n}\n", key, settings)
	p := testenv.NewProject(t, tool, map[string]string{"main.tf": migratedModule, "backend.tf": block})
	p.Env = append(p.Env, moto.Env()...)
	p.Init()
	p.MustRun("apply", "-auto-approve")
	return p
}

// paste runs the command that a refusal ends with, through a shell.
func paste(t *testing.T, p *testenv.Project, refusal testenv.Result) testenv.Result {
	t.Helper()
	_, arguments, found := strings.Cut(refusal.Stderr, "If you mean that, run:\n  tfsurgeon ")
	if !found {
		t.Fatalf("no command in:\n%s", refusal)
	}
	cmd := p.SurgeonCommand()
	cmd.Args = []string{"sh", "-c", `"$0" ` + arguments, cmd.Path}
	cmd.Path = "/bin/sh"
	return testenv.Capture(t, cmd)
}

func expectSettings(t *testing.T, block string, settings ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(block), " ")
	for _, setting := range settings {
		if !strings.Contains(flat, setting) {
			t.Errorf("want %s in:\n%s", setting, block)
		}
	}
}

func transactionAfter(t *testing.T, words string, result testenv.Result) string {
	t.Helper()
	match := regexp.MustCompile(words + `.* ([0-9a-f]{12})\b`).FindStringSubmatch(result.Stdout)
	if match == nil {
		t.Fatalf("no transaction after %q in:\n%s", words, result)
	}
	return match[1]
}

func TestMigrateKeepsProtectionsOnS3(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	key := strings.TrimSpace(moto.Python(t, createLockTable+`
for name in ("states", "other"): boto3.client("s3").create_bucket(Bucket=name)
boto3.client("s3", region_name="eu-west-1").create_bucket(Bucket="europe", CreateBucketConfiguration={"LocationConstraint": "eu-west-1"})
print(boto3.client("kms").create_key()["KeyMetadata"]["Arn"])`))
	protected := fmt.Sprintf("use_lockfile = true\ndynamodb_table = \"locks\"\nencrypt = true\nkms_key_id = %q\nacl = \"bucket-owner-full-control\"", key)
	encryptionOf := func(t *testing.T, bucket, name string) string {
		return strings.TrimSpace(moto.Python(t, fmt.Sprintf(`o = boto3.client("s3").head_object(Bucket=%q, Key=%q)
print(o.get("ServerSideEncryption"), o.get("SSEKMSKeyId"))`, bucket, name)))
	}

	t.Run("carried to every workspace and the block", func(t *testing.T) {
		p := appliedOnS3(t, moto, "terraform", "carried", protected)
		p.MustRun("workspace", "new", "prod")
		p.MustRun("apply", "-auto-approve")
		got := p.Surgeon("migrate", ".", "s3://other/carried?region=us-east-1&use_path_style=true", "--all-workspaces", "--write-config", "--yes")
		expect(t, got, 0, "gets acl, dynamodb_table, encrypt, kms_key_id, use_lockfile")
		if n := strings.Count(got.Stderr, "conditional writes"); n != 1 {
			t.Errorf("a warning is said %d times:\n%s", n, got)
		}
		expectSettings(t, p.Read("backend.tf"), strings.Split(protected, "\n")...)
		for _, name := range []string{"carried", "env:/prod/carried"} {
			if got := encryptionOf(t, "other", name); got != "aws:kms "+key {
				t.Errorf("%s is encrypted with %s", name, got)
			}
		}
		p.MustRun("init", "-reconfigure")
		p.MustRun("plan", "-detailed-exitcode")
	})

	t.Run("another region", func(t *testing.T) {
		p := appliedOnS3(t, moto, "terraform", "region", protected)
		const destination = "s3://europe/region?region=eu-west-1&use_path_style=true"
		refusal := p.Surgeon("migrate", ".", destination, "--write-config", "--yes", "--verify=off")
		expect(t, refusal, 2, "dynamodb_table: table locks cannot be reached", "kms_key_id: a key serves its own region", "Nothing was written")
		expect(t, p.Surgeon("list", "--state", destination), 1, "no state")
		expect(t, paste(t, p, refusal), 0, "lacks the source's dynamodb_table, kms_key_id")
		block := p.Read("backend.tf")
		expectSettings(t, block, "use_lockfile = true", "encrypt = true")
		if strings.Contains(block, "kms_key_id") || strings.Contains(block, "dynamodb_table") {
			t.Errorf("the block has what the destination cannot use:\n%s", block)
		}
		if got := encryptionOf(t, "europe", "region"); got != "AES256 None" {
			t.Errorf("the copy is encrypted with %s", got)
		}
	})

	t.Run("a customer's key", func(t *testing.T) {
		secret := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))
		p := appliedOnS3(t, moto, "terraform", "customer", fmt.Sprintf("use_lockfile = true\nencrypt = true\nsse_customer_key = %q", secret))
		got := p.Surgeon("migrate", ".", "s3://other/customer?region=us-east-1&use_path_style=true", "--write-config", "--yes", "--verify=off")
		expect(t, got, 0, "Credentials are left out of sse_customer_key")
		history := p.MustSurgeon("history", "--all", "--json")
		if all := got.String() + history.Stdout + p.Read("backend.tf"); strings.Contains(all, secret[:40]) {
			t.Errorf("the key is shown:\n%s", all)
		}
	})

	t.Run("by URL, in a list and in a script", func(t *testing.T) {
		p := appliedOnS3(t, moto, "terraform", "ways", protected)
		// The URL does not name the key that the object has.
		const source = "s3://states/ways?region=us-east-1&use_path_style=true&use_lockfile=true"
		p.Write("moves.csv", source+",s3://other/listed?region=us-east-1&use_path_style=true\n")
		expect(t, p.Surgeon("migrate", "--from", "moves.csv", "--yes", "--verify=off"), 0, "kms_key_id")
		if got := encryptionOf(t, "other", "listed"); got != "aws:kms "+key {
			t.Errorf("the copy is encrypted with %s", got)
		}
		p.Write("moves.csv", source+",listed.tfstate\n")
		refusal := p.Surgeon("migrate", "--from", "moves.csv", "--yes", "--verify=off")
		expect(t, refusal, 2, "kms_key_id: a local file has nothing like it")
		expect(t, paste(t, p, refusal), 0, "1 migrated")

		p.MustSurgeon("migrate", source, "scripted.tfstate", "--verify=off", "--record", "refused.hcl", "--yes")
		expect(t, p.Surgeon("run", "refused.hcl", "--yes"), 2, `drop_protections = ["kms_key_id"]`)
		p.MustSurgeon("migrate", source, "scripted.tfstate", "--verify=off", "--drop-protection", "kms_key_id", "--retire-source", "--record", "agreed.hcl", "--yes")
		expect(t, p.Surgeon("run", "agreed.hcl", "--yes"), 0, "Copied to", "Retired")
		expect(t, p.Surgeon("run", "agreed.hcl", "--yes"), 0, "the source is retired")
	})
}

func TestMigrateGivesOldTerraformNoLockFile(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, createLockTable+"\n"+`boto3.client("s3").create_bucket(Bucket="states")`)
	p := testenv.NewProject(t, "terraform-1.5.7", map[string]string{"main.tf": migratedModule})
	p.Env = append(p.Env, moto.Env()...)
	p.MustRun("apply", "-auto-approve")
	const destination = "s3://states/app?region=us-east-1&force_path_style=true"
	expect(t, p.Surgeon("migrate", ".", destination, "--yes"), 2, "1.5.7 has no use_lockfile", "--drop-protection locking")
	expect(t, p.Surgeon("migrate", ".", destination+"&dynamodb_table=locks", "--yes"), 0, `dynamodb_table   = "locks"`)
}

func TestRetiredSourceStopsEveryTool(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, createLockTable+"\n"+`boto3.client("s3").create_bucket(Bucket="states")`)
	for tool, settings := range map[string]string{"terraform": `dynamodb_table = "locks"`, "tofu": ""} {
		t.Run(tool, func(t *testing.T) {
			p := appliedOnS3(t, moto, tool, tool, settings)
			teammate := testenv.NewProject(t, tool, map[string]string{"main.tf": migratedModule + `resource "terraform_data" "new" {}`, "backend.tf": p.Read("backend.tf")})
			teammate.Env = append(teammate.Env, moto.Env()...)
			teammate.Init()
			teammate.MustRun("plan", "-out=saved")
			before := p.MustSurgeon("pull").Stdout

			// The state is retired once it has been used in its new place.
			command := []string{"migrate", ".", "s3://states/new-" + tool + "?region=us-east-1&use_path_style=true", "--write-config", "--yes"}
			p.MustSurgeon(command...)
			p.MustRun("init", "-reconfigure")
			p.MustRun("apply", "-auto-approve", "-replace=terraform_data.x")
			retired := p.Surgeon(append(command, "--retire-source")...)
			expect(t, retired, 0, "Copied earlier, and in use there", "Verified", "Retired s3://states/"+tool)

			for _, args := range [][]string{{"apply", "-no-color", "-auto-approve"}, {"apply", "-no-color", "saved"}, {"destroy", "-no-color", "-auto-approve"}} {
				expect(t, teammate.Run(args...), 1, "RETIRED", "s3://states/new-"+tool)
			}
			expect(t, teammate.Surgeon("list"), 1, "has moved to s3://states/new-"+tool, "init -reconfigure")
			expect(t, teammate.Surgeon("doctor"), 2, "error retired", "s3://states/new-"+tool)
			p.MustRun("plan", "-detailed-exitcode")

			p.MustSurgeon("undo", transactionAfter(t, "Retired", retired), "--yes")
			if got := teammate.MustSurgeon("pull").Stdout; got != before {
				t.Errorf("undo gave back:\n%s\nwant:\n%s", got, before)
			}
			teammate.MustRun("apply", "saved")
		})
	}
}

func TestRetiringAnEncryptedState(t *testing.T) {
	t.Parallel()
	files := map[string]string{"main.tf": migratedModule + stateEncryption}
	p, other := testenv.NewProject(t, "tofu", files), testenv.NewProject(t, "tofu", files)
	p.Init()
	other.Init()
	p.MustRun("apply", "-auto-approve")
	ciphertext := p.Read("terraform.tfstate")
	for _, destination := range []string{"copy.tfstate", other.Dir} {
		retired := p.Surgeon("migrate", ".", destination, "--yes", "--retire-source")
		expect(t, retired, 0, "Retired terraform.tfstate")
		expect(t, p.Run("apply", "-auto-approve"), 1)
		expect(t, p.Surgeon("list"), 1, "has moved to")
		id := transactionAfter(t, "Retired", retired)
		expect(t, p.Surgeon("history", id), 0, "Backup")
		expect(t, p.Surgeon("undo", id, "--yes"), 0, "Verified")
		if p.Read("terraform.tfstate") != ciphertext {
			t.Fatalf("undo gave back:\n%s", p.Read("terraform.tfstate"))
		}
	}
}

func TestRetiringInOtherBackends(t *testing.T) {
	t.Parallel()
	postgres := testenv.StartPostgres(t)
	for name, location := range map[string]string{
		"pg":     fmt.Sprintf("pg://postgres@127.0.0.1:%d/postgres?sslmode=disable", postgres.Port),
		"consul": "consul://" + testenv.StartConsul(t).Address + "/app?scheme=http&gzip=true",
		"http":   testenv.StartHTTPState(t).StateURL("/app"),
	} {
		t.Run(name, func(t *testing.T) {
			p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": migratedModule + `terraform {
  backend "local" { path = "first.tfstate" }
}`})
			p.Init()
			p.MustRun("apply", "-auto-approve")
			p.MustSurgeon("migrate", ".", location, "--write-config", "--verify=off", "--yes")
			p.Init("-reconfigure")
			retired := p.MustSurgeon("migrate", ".", "last.tfstate", "--retire-source", "--verify=off", "--yes")
			expect(t, p.Run("apply", "-auto-approve", "-no-color"), 1, "RETIRED")
			p.MustSurgeon("undo", transactionAfter(t, "Retired", retired), "--yes")
			p.MustRun("plan", "-detailed-exitcode")
		})
	}
}
