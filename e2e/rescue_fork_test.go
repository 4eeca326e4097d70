//go:build unix

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// failingBackend is a project whose http backend can refuse an apply's state.
type failingBackend struct {
	*testenv.Project
	t      *testing.T
	server *testenv.HTTPState
}

func newFailingBackend(t *testing.T, resources string) failingBackend {
	t.Helper()
	server := testenv.StartHTTPState(t)
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": resources, "backend.tf": "terraform {\n" + strings.Replace(server.Block("/app"), "{", "{\n  retry_max = 0", 1) + "\n}\n",
	})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	return failingBackend{p, t, server}
}

func (b failingBackend) failApply(resources string, refused ...string) {
	b.t.Helper()
	b.Write("main.tf", resources)
	for _, method := range append(refused, http.MethodPost) {
		b.server.Inject(testenv.HTTPFault{Method: method, Times: -1, Status: http.StatusForbidden})
	}
	expect(b.t, b.Run("apply", "-auto-approve", "-no-color"), 1, "errored.tfstate")
	b.server.Heal()
}

// colleagueAdds applies one more object, and touches no other.
func (b failingBackend) colleagueAdds() {
	b.Write("colleague.tf", `resource "terraform_data" "colleague" {}`)
	b.MustRun("apply", "-auto-approve", "-target=terraform_data.colleague")
}

const (
	forkBefore = `
resource "terraform_data" "replaced" { triggers_replace = 1 }
resource "terraform_data" "updated" { input = 1 }
resource "terraform_data" "destroyed" {}`
	forkAfter = `
resource "terraform_data" "replaced" { triggers_replace = 2 }
resource "terraform_data" "updated" { input = 2 }`
)

func TestRescueTakesTheStateUnderTheLockAsBase(t *testing.T) {
	t.Parallel()
	b := newFailingBackend(t, forkBefore)
	b.failApply(forkAfter, "UNLOCK")
	lock, _ := shownLock(t, b.Surgeon("lock", "--json"))
	for _, bad := range [][]string{{"--ours", "--theirs"}, {"--keep", "x"}, {"--base", "nowhere"}, {"--since", "2999-01-01T00:00:00Z"}} {
		expect(t, b.Surgeon(append([]string{"rescue", "--yes", "--unlock", lock}, bad...)...), 1, bad[0])
		if b.server.LockInfo("/app") == nil {
			t.Fatalf("%q cost the lock", bad)
		}
	}
	if r := rescued(t, b.Project, "--unlock", lock); r.Errored.Action != "stored" {
		t.Errorf("%+v", r)
	}
	b.MustRun("plan", "-detailed-exitcode")
}

func TestRescueMergesAgainstAKnownBase(t *testing.T) {
	t.Parallel()
	b := newFailingBackend(t, forkBefore)
	b.MustSurgeon("taint", "terraform_data.replaced", "--yes", "--verify=off")
	b.Write("before.json", string(b.server.State("/app")))
	began := time.Now().Format(time.RFC3339Nano)
	b.failApply(forkAfter)
	b.colleagueAdds()
	stored := string(b.server.State("/app"))

	expect(t, b.Surgeon("rescue", "--yes"), 2, "Conflict at terraform_data.replaced", "Conflict at terraform_data.updated", "--since")
	// A later time is not that apply's.
	expect(t, b.Surgeon("rescue", "--yes", "--since", time.Now().Format(time.RFC3339Nano)), 2, "Two-way")
	expect(t, b.Surgeon("rescue", "--yes", "--keep", "terraform_data.typo=ours", "--theirs"), 1, "terraform_data.typo")
	expect(t, b.Surgeon("rescue", "--dry-run", "--verify=off", "--theirs"), 0, "Kept theirs at terraform_data.updated", "No longer recorded: terraform_data.replaced")
	expect(t, b.Surgeon("rescue", "--dry-run", "--verify=off", "--base", "before.json"), 0, "Three-way", "No longer recorded: terraform_data.destroyed")
	if string(b.server.State("/app")) != stored {
		t.Fatal("the state was written")
	}
	if r := rescued(t, b.Project, "--since", began); !strings.HasSuffix(r.Errored.Merge.Base, ":after") {
		t.Errorf("the base is not the journal's: %+v", r)
	}
	b.MustRun("plan", "-detailed-exitcode")
}

func TestRescueDropsWhatARefreshFindsGone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := func(name, content string) string {
		return fmt.Sprintf("resource \"local_file\" %q {\n  filename = %q\n  content = %q\n}\n", name, filepath.Join(dir, name), content)
	}
	b := newFailingBackend(t, file("replaced", "old")+file("destroyed", "other"))
	b.failApply(file("replaced", "new"))
	b.colleagueAdds()

	// A provider that finds nothing at all may be looking in the wrong place.
	if err := os.Rename(dir, dir+".away"); err != nil {
		t.Fatal(err)
	}
	expect(t, b.Surgeon("rescue", "--yes"), 2, "Conflict at local_file.replaced")
	if err := os.Rename(dir+".away", dir); err != nil {
		t.Fatal(err)
	}
	rescued(t, b.Project)
	expectListed(t, b.Run("state", "list"), "local_file.replaced terraform_data.colleague")
	b.MustRun("plan", "-detailed-exitcode")
}

func TestRescueKeepsAStoredObjectThatExistsWhateverTheBase(t *testing.T) {
	t.Parallel()
	b := newFailingBackend(t, forkBefore)
	b.failApply(forkAfter)
	b.Write("colleague.tf", fmt.Sprintf("resource \"local_file\" \"colleague\" {\n  filename = %q\n  content = \"a\"\n}\nresource \"random_password\" \"colleague\" { length = 9 }", filepath.Join(t.TempDir(), "a")))
	b.Init()
	b.MustRun("apply", "-auto-approve", "-target=local_file.colleague", "-target=random_password.colleague")
	b.Write("wrong.json", string(b.server.State("/app")))
	rescued(t, b.Project, "--base", "wrong.json")
	b.MustRun("plan", "-detailed-exitcode")
}

func TestRescueFindsABaseInTheStoresVersions(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `
s3 = boto3.client("s3")
s3.create_bucket(Bucket="states")
s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})`)
	block, _, _ := strings.Cut(fmt.Sprintf(killedConfig, moto.URL), `provider "aws"`)
	p := rescueProject(t, block+forkBefore, moto.Env()...)
	p.MustRun("apply", "-auto-approve")
	began := time.Now().Format(time.RFC3339Nano)
	// A local fork stands in for the apply whose write failed.
	fork := rescueProject(t, forkAfter)
	fork.Write("terraform.tfstate", p.MustRun("state", "pull").Stdout)
	fork.MustRun("apply", "-auto-approve")
	p.Write("errored.tfstate", fork.Read("terraform.tfstate"))
	p.Write("main.tf", block+forkAfter)
	time.Sleep(time.Second) // S3 gives times in whole seconds.
	failingBackend{Project: p}.colleagueAdds()

	if r := rescued(t, p, "--since", began); r.Errored.Action != "merged" || r.Errored.Merge.Base == "" {
		t.Errorf("%+v", r)
	}
	p.MustRun("plan", "-detailed-exitcode")
}

func TestRescueLeavesALiveHolderAlone(t *testing.T) {
	t.Parallel()
	p := rescueProject(t, `resource "terraform_data" "a" {}`)
	apply := p.Command("apply", "-no-color", "-input=true")
	if _, err := apply.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	pipe, err := apply.StdoutPipe()
	if err = errors.Join(err, apply.Start()); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(pipe); !strings.Contains(lines.Text(), "Only 'yes'"); {
		if !lines.Scan() {
			t.Fatal("the apply ended without asking")
		}
	}
	lock, _ := shownLock(t, p.Surgeon("lock", "--json"))
	expect(t, p.Surgeon("rescue", "--yes", "--unlock", lock), 3, "holder is alive")
	_ = apply.Process.Kill()
	_ = apply.Wait()
	expect(t, p.Surgeon("rescue", "--yes"), 0, "Applying again is safe")
	p.MustRun("apply", "-auto-approve")
}

func TestRescueReleasesTheLockOfADeadProcess(t *testing.T) {
	t.Parallel()
	b := newFailingBackend(t, forkBefore)
	b.server.Inject(testenv.HTTPFault{Method: "UNLOCK", Times: -1, Status: http.StatusForbidden})
	b.Surgeon("taint", "terraform_data.updated", "--yes", "--verify=off")
	b.server.Heal()
	expect(t, b.Surgeon("rescue", "--dry-run", "--untaint", "--verify=off"), 2, "has ended")
	if b.server.LockInfo("/app") == nil {
		t.Fatal("a dry run released the lock")
	}
	expect(t, b.Surgeon("rescue", "--yes", "--untaint"), 0, "The lock is released")
	b.MustRun("plan", "-detailed-exitcode")
}
