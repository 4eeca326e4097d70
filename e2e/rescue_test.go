//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// killedConfig is killed while the provider waits for the queue to settle, which takes it 25 seconds.
// The provider cannot import a queue by the URL that moto gives it, so rescue has to report that one.
const killedConfig = `
terraform {
  backend "s3" {
    bucket                      = "states"
    key                         = "app"
    region                      = "us-east-1"
    endpoints                   = { s3 = %q }
    use_lockfile                = true
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
    skip_metadata_api_check     = true
  }
}
provider "aws" {}
locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}
resource "aws_vpc" "main" {
  cidr_block = "10.1.0.0/16"
  tags       = { Name = "main" }
}
resource "aws_subnet" "app" {
  count      = 2
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.1.${count.index}.0/24"
}
resource "aws_security_group" "web" {
  vpc_id      = aws_vpc.main.id
  name_prefix = "web"
}
resource "aws_eip" "bare" {}
resource "aws_cloudwatch_log_group" "app" {
  for_each = toset(["api", "jobs"])
  name     = each.key
}
resource "aws_iam_user" "ci" { name = "ci" }
resource "aws_iam_role" "app" {
  name               = "app"
  assume_role_policy = local.trust
}
resource "aws_sqs_queue" "jobs" {
  name       = "jobs"
  depends_on = [aws_subnet.app, aws_security_group.web, aws_eip.bare, aws_cloudwatch_log_group.app, aws_iam_user.ci, aws_iam_role.app]
}
resource "aws_iam_role" "late" {
  name               = "late"
  assume_role_policy = local.trust
  depends_on         = [aws_sqs_queue.jobs]
}
`

const killedCensus = `
ec2, iam = boto3.client("ec2"), boto3.client("iam")
print(json.dumps({
    "aws_vpc": len(ec2.describe_vpcs()["Vpcs"]), "aws_subnet": len(ec2.describe_subnets()["Subnets"]),
    "aws_security_group": len(ec2.describe_security_groups()["SecurityGroups"]),
    "aws_eip": len(ec2.describe_addresses()["Addresses"]),
    "aws_cloudwatch_log_group": len(boto3.client("logs").describe_log_groups()["logGroups"]),
    "aws_iam_user": len(iam.list_users()["Users"]), "aws_iam_role": len(iam.list_roles()["Roles"]),
    "aws_sqs_queue": len(boto3.client("sqs").list_queues()["QueueUrls"]),
}))
`

type rescueResult struct {
	Safe        bool
	Transaction string
	Errored     struct {
		Action string
		Merge  struct{ Base string }
	}
	Matches []struct {
		Address  string
		Evidence []struct{ Basis string }
	}
	Creates []struct {
		Address  string
		MayExist bool `json:"may_exist"`
		Commands []string
	}
	States []struct {
		SerialAfter int `json:"serial_after"`
	}
}

// outcomes gives each address its first evidence, or says why it remains.
func (r rescueResult) outcomes() map[string]string {
	outcomes := map[string]string{}
	for _, m := range r.Matches {
		outcomes[m.Address] = m.Evidence[0].Basis
	}
	for _, c := range r.Creates {
		outcomes[c.Address] = map[bool]string{true: "may exist", false: "unmade"}[c.MayExist]
	}
	return outcomes
}

func rescueProject(t *testing.T, config string, env ...string) *testenv.Project {
	t.Helper()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": config})
	p.Env = append(p.Env, env...)
	p.Init()
	return p
}

func rescued(t *testing.T, p *testenv.Project, args ...string) (r rescueResult) {
	t.Helper()
	result := p.Surgeon(append([]string{"rescue", "--yes", "--json"}, args...)...)
	t.Log(result)
	if err := json.Unmarshal([]byte(result.Stdout), &r); err != nil || r.Transaction == "" || result.Code != map[bool]int{true: 0, false: 2}[r.Safe] {
		t.Fatalf("nothing was written, or the exit code disagrees with the verdict: %v", err)
	}
	return r
}

func killApplyMidway(t *testing.T, p *testenv.Project, moto *testenv.Moto) {
	t.Helper()
	log, err := os.Create(filepath.Join(p.Dir, "apply.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	apply := p.Command("apply", "-auto-approve")
	apply.Env = append(apply.Env, "TF_STATE_PERSIST_INTERVAL=3600") // or a slow machine saves some of it
	apply.Stdout, apply.Stderr, apply.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	if err := apply.Start(); err != nil {
		t.Fatal(err)
	}
	moto.Python(t, `
import time
sqs, deadline = boto3.client("sqs"), time.time() + 300
while not sqs.list_queues().get("QueueUrls") and time.time() < deadline:
    time.sleep(0.5)`)
	_ = syscall.Kill(-apply.Process.Pid, syscall.SIGKILL)
	if err := apply.Wait(); err == nil || strings.Count(p.Read("apply.log"), "Creation complete") != 9 {
		t.Fatalf("it was not killed midway:\n%s", p.Read("apply.log"))
	}
}

func TestRescueKilledApply(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `boto3.client("s3").create_bucket(Bucket="states")`)
	config := fmt.Sprintf(killedConfig, moto.URL)
	p := rescueProject(t, config, moto.Env()...)
	killApplyMidway(t, p, moto)
	census := func() (counts map[string]int) {
		if err := json.Unmarshal([]byte(moto.Python(t, killedCensus)), &counts); err != nil {
			t.Fatal(err)
		}
		return counts
	}
	wantCensus := census()
	lock, _ := shownLock(t, p.Surgeon("lock", "--json"))
	expect(t, p.Surgeon("rescue", "--yes"), 2, "--unlock "+lock)

	withLog := rescued(t, p, "--unlock", lock, "--log", "apply.log")
	want := map[string]string{
		"aws_vpc.main": "id", "aws_subnet.app[0]": "id", "aws_subnet.app[1]": "id", "aws_security_group.web": "id", "aws_eip.bare": "id",
		`aws_cloudwatch_log_group.app["api"]`: "id", `aws_cloudwatch_log_group.app["jobs"]`: "id", "aws_iam_user.ci": "id", "aws_iam_role.app": "id",
		"aws_sqs_queue.jobs": "may exist", "aws_iam_role.late": "unmade",
	}
	if diff := cmp.Diff(want, withLog.outcomes()); diff != "" || withLog.Safe || withLog.States[0].SerialAfter != 1 {
		t.Errorf("with the log: %+v\n%s", withLog, diff)
	}
	// The queue was reported, and waiting for it again would cost each apply 25 seconds.
	p.Write("main.tf", strings.NewReplacer("[aws_sqs_queue.jobs]", "[]", `name       = "jobs"`, "name = \"jobs\"\n  count = 0").Replace(config))
	expect(t, p.Run("apply", "-auto-approve", "-no-color"), 0, "1 added, 0 changed, 0 destroyed")
	wantCensus["aws_iam_role"]++ // late
	if diff := cmp.Diff(wantCensus, census()); diff != "" {
		t.Errorf("after the apply with the log:\n%s", diff)
	}

	// Back to what the kill left.
	moto.Python(t, `
boto3.client("iam").delete_role(RoleName="late")
boto3.client("s3").delete_object(Bucket="states", Key="app")`)
	delete(want, "aws_sqs_queue.jobs")
	without := rescued(t, p, "--verify=off", "--from-nothing") // The journal holds the first rescue. The apply is the proof.
	for address, basis := range want {
		if basis == "id" {
			want[address] = "unique-name"
		}
	}
	want["aws_vpc.main"], want["aws_eip.bare"] = "tag", "may exist"
	want["aws_subnet.app[0]"], want["aws_subnet.app[1]"], want["aws_security_group.web"] = "parent", "parent", "parent"
	if diff := cmp.Diff(want, without.outcomes()); diff != "" || without.Safe {
		t.Errorf("without the log: %+v\n%s", without, diff)
	}
	p.MustRun("apply", "-auto-approve")
	wantCensus["aws_eip"]++ // the duplicate that rescue warned of
	if diff := cmp.Diff(wantCensus, census()); diff != "" {
		t.Error(diff)
	}
}

func TestRescueErroredState(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"stored", "merged"} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			server := testenv.StartHTTPState(t)
			config := func(names ...string) string {
				text := "terraform {\n" + strings.Replace(server.Block("/app"), "{", "{\n  retry_max = 0", 1) + "\n}\n"
				for _, name := range names {
					text += fmt.Sprintf("resource \"terraform_data\" %q { input = %[1]q }\n", name)
				}
				return text
			}
			p := rescueProject(t, config("base"))
			p.MustRun("apply", "-auto-approve")
			serial := int(parsedState(t, string(server.State("/app"))).Serial()) + 1
			p.Write("main.tf", config("base", "mine"))
			server.Inject(testenv.HTTPFault{Method: http.MethodPost, Times: -1, Status: http.StatusForbidden})
			server.Inject(testenv.HTTPFault{Method: "UNLOCK", Times: -1, Status: http.StatusForbidden})
			expect(t, p.Run("apply", "-auto-approve", "-no-color"), 1, "errored.tfstate")
			server.Heal()
			errored := p.Read("errored.tfstate")
			lock, _ := shownLock(t, p.Surgeon("lock", "--json"))
			expect(t, p.Surgeon("rescue", "--yes", "--unlock", "another"), 1, lock)
			expect(t, p.Surgeon("rescue", "--dry-run", "--unlock", lock), 0, "Dry run", "Once this is written")
			if server.LockInfo("/app") == nil {
				t.Fatal("the lock was released")
			}
			if action == "merged" {
				server.SetLockInfo("/app", nil)
				rescueProject(t, config("base", "theirs")).MustRun("apply", "-auto-approve")
				p.Write("main.tf", config("base", "mine", "theirs"))
				serial = max(serial, int(parsedState(t, errored).Serial())) + 1
			}
			before := string(server.State("/app"))

			r := rescued(t, p, "--unlock", lock)
			if !r.Safe || r.Errored.Action != action || r.States[0].SerialAfter != serial {
				t.Errorf("want serial %d, got %+v", serial, r)
			}
			after := parsedState(t, string(server.State("/app")))
			for _, side := range []string{before, errored} {
				for _, o := range parsedState(t, side).Objects() {
					if kept := after.Object(o.Ref()); kept == nil || kept.ID() != o.ID() {
						t.Errorf("%s was lost", o.Ref())
					}
				}
			}
			p.MustRun("plan", "-detailed-exitcode")
			files, _ := filepath.Glob(filepath.Join(p.Dir, "errored*"))
			if len(files) != 1 || !strings.Contains(files[0], "errored.rescued-") || fileText(t, files[0]) != errored {
				t.Fatalf("it was not set aside: %q", files)
			}
			if info, err := os.Stat(files[0]); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("%v, %v", info, err)
			}
			p.MustSurgeon("undo", "--yes", "--verify=off")
			if p.Read("errored.tfstate") != errored {
				t.Fatal("undo did not bring errored.tfstate back")
			}
			rescued(t, p)
			p.MustRun("plan", "-detailed-exitcode")
		})
	}
}

func TestRescueTaintedAndGone(t *testing.T) {
	t.Parallel()
	const config = `
resource "terraform_data" "sound" { input = "a" }
resource "terraform_data" "stale" { input = %q }
resource "local_file" "gone" {
  filename = %q
  content  = "a"
}`
	file := filepath.Join(t.TempDir(), "gone.txt")
	p := rescueProject(t, fmt.Sprintf(config, "a", file))
	p.MustRun("apply", "-auto-approve")
	expect(t, p.Surgeon("rescue"), 0, "Nothing to change", "Applying again is safe")
	p.MustSurgeon("taint", "terraform_data.sound", "terraform_data.stale", "--yes", "--verify=off")
	p.Write("main.tf", fmt.Sprintf(config, "b", file))
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	serial := parsedState(t, p.Read("terraform.tfstate")).Serial()
	expect(t, p.Surgeon("rescue", "--yes"), 2, "Nothing to change", "matches its configuration", "differs from its configuration in input", "local_file.gone", "not known to be safe")
	expect(t, p.Surgeon("rescue", "--yes", "--untaint", "--forget-gone"), 2, "Written")
	tainted := map[string]bool{}
	for _, o := range parsedState(t, p.Read("terraform.tfstate")).Objects() {
		tainted[o.Addr().Name] = o.Tainted()
	}
	if diff := cmp.Diff(map[string]bool{"sound": false, "stale": true}, tainted); diff != "" || parsedState(t, p.Read("terraform.tfstate")).Serial() != serial+1 {
		t.Errorf("serial %d after %d\n%s", parsedState(t, p.Read("terraform.tfstate")).Serial(), serial, diff)
	}
}
