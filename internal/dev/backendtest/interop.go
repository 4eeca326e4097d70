package backendtest

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// Remote is a new location that holds no state, as users would configure it.
type Remote struct {
	// Block is what goes inside the terraform block, such as `backend "s3" { ... }`.
	Block string
	// Env is appended to testenv.Env, for Terraform and for tfsurgeon.
	Env []string
	// URL names the default workspace's state, and says how it is locked.
	URL string
	// Pattern names the states of all its workspaces as a set, and no other.
	Pattern string
	// Prefix, unless it is "", is an empty place in the same backend for a set to migrate to. Its path ends in a slash.
	Prefix string
	// Tool is "terraform" unless set.
	Tool string
	// Files are added to the root module, as to make its state large.
	Files map[string]string
	// Secrets must appear in no output and nowhere in the journal.
	Secrets []string

	NoWorkspaces       bool // the backend keeps one state
	NoLockInfo         bool // the lock does not say who holds it
	LockEndsWithHolder bool // killing the holder frees the lock at once
}

// Interop checks the real binary against real Terraform on one backend. Its steps
// share a state, so they run in order, and the first failure ends them.
func Interop(t *testing.T, remote Remote) {
	s := &site{t: t, Remote: remote}
	s.p = testenv.NewProject(t, cmp.Or(remote.Tool, "terraform"), map[string]string{
		"backend.tf": "terraform {\n" + remote.Block + "\n}\n",
		"main.tf":    resources("old"),
	})
	for name, content := range remote.Files {
		s.p.Write(name, content)
	}
	s.p.Env = append(s.p.Env, remote.Env...)
	s.p.Init()
	s.p.MustRun("apply", "-auto-approve", "-no-color")

	s.terraformReadsOurWrite()
	s.theirLockStopsUs()
	s.ourLockStopsThem()
	s.noEditIsLost()
	if !remote.NoWorkspaces {
		s.workspacesStayApart()
		s.setsHoldEveryWorkspace()
	}
	if remote.Prefix != "" {
		s.setsMigrateInAndOut()
	}
	s.journalHoldsNoSecret()
}

const editors = 20

func resources(name string) string {
	return fmt.Sprintf("resource \"terraform_data\" %q {}\nresource \"terraform_data\" \"n\" {\n  count = %d\n}\n", name, editors)
}

func (s *site) terraformReadsOurWrite() {
	before := s.header()
	byModule := s.surgeon(0, "pull").Stdout
	byURL := s.surgeon(0, "pull", "--state", s.URL).Stdout
	if byModule != byURL {
		s.t.Fatalf("the root module holds\n%s\nand the URL\n%s", byModule, byURL)
	}
	s.p.Write("main.tf", resources("new"))
	s.says(s.surgeon(0, "mv", "terraform_data.old", "terraform_data.new", "--yes").Stdout, "Written")
	s.p.MustRun("plan", "-detailed-exitcode", "-no-color")
	if after := s.header(); after.Serial != before.Serial+1 || after.Lineage != before.Lineage {
		s.t.Fatalf("one write took the state from %+v to %+v", before, after)
	}

	// Both names must lead to one location, or the URL would have nothing to undo.
	s.p.Write("main.tf", resources("old"))
	s.surgeon(0, "undo", "--state", s.URL, "--yes", "--verify=off")
	s.p.MustRun("plan", "-detailed-exitcode", "-no-color")

	// Given only an ID, undo has to reopen a URL's state from the journal and the environment.
	var written struct{ Transaction string }
	s.decode(s.surgeon(0, "-C", s.t.TempDir(), "rm", "terraform_data.old", "--state", s.URL, "--yes", "--json").Stdout, &written)
	undo := []string{"undo", written.Transaction, "--yes"}
	if s.urlHoldsCredentials() {
		undo = append(undo, "--state", s.URL)
	}
	s.surgeon(0, undo...)
	s.says(s.p.MustRun("state", "list").Stdout, "terraform_data.old")
}

func (s *site) theirLockStopsUs() {
	s.surgeon(0, "lock")
	stored := s.surgeon(0, "pull").Stdout
	kill := s.holdWithTerraform()
	refused := s.surgeon(3, "bump", "--yes", "--verify=off")
	s.surgeon(3, "bump", "--yes", "--state", s.URL)
	lock := s.heldLock()
	if !s.NoLockInfo {
		s.says(refused.Stderr, "OperationTypeApply")
		s.says(lock.Operation, "OperationTypeApply")
	}
	if lock.Liveness == "dead" || s.surgeon(0, "pull").Stdout != stored {
		s.t.Fatalf("under Terraform's lock, which is reported as %+v, the state changed or the holder was called dead", lock)
	}
	s.surgeon(1, "unlock", "00000000-0000-4000-8000-000000000000", "--yes", "--force")
	s.heldLock()

	kill()
	if !s.LockEndsWithHolder {
		unlock := []string{"unlock", lock.ID, "--yes"}
		if lock.Liveness == "alive" { // a session outlives its holder for a while
			unlock = append(unlock, "--force")
		}
		s.surgeon(0, unlock...)
	}
	s.surgeon(0, "bump", "--yes", "--verify=off", "--lock-timeout=2m")
	s.surgeon(0, "lock")
}

func (s *site) ourLockStopsThem() {
	release := s.holdWithEditor()
	refused := s.p.Run("plan", "-no-color")
	if refused.Code != 1 {
		s.t.Fatalf("a plan under our lock: %s", refused)
	}
	s.says(refused.Stderr, "lock")
	if !s.NoLockInfo {
		s.says(refused.Stderr, "tfsurgeon")
	}
	if lock := s.heldLock(); lock.Liveness == "alive" {
		s.says(s.surgeon(3, "unlock", lock.ID, "--yes").Stderr, "--force")
		s.heldLock()
	}
	release()
	s.p.MustRun("plan", "-detailed-exitcode", "-no-color", "-lock-timeout=1m")
}

func (s *site) noEditIsLost() {
	before := s.header()
	var waits []func()
	for i := range editors {
		args := []string{"taint", fmt.Sprintf("terraform_data.n[%d]", i), "--yes", "--verify=off", "--lock-timeout=5m"}
		if i%2 == 0 {
			args = append(args, "--state", s.URL)
		}
		waits = append(waits, s.start(s.p.SurgeonCommand(args...)))
	}
	for _, wait := range waits {
		wait()
	}
	tainted := strings.Count(s.p.MustRun("state", "pull").Stdout, `"tainted"`)
	if after := s.header(); tainted != editors || after.Serial != before.Serial+editors {
		s.t.Fatalf("%d edits left %d objects tainted, and took the serial from %d to %d", editors, tainted, before.Serial, after.Serial)
	}
}

func (s *site) workspacesStayApart() {
	stored := s.surgeon(0, "pull").Stdout
	s.p.MustRun("workspace", "new", "blue")
	s.p.MustRun("apply", "-auto-approve", "-no-color")
	s.p.Write("main.tf", resources("new"))
	s.surgeon(0, "mv", "terraform_data.old", "terraform_data.new", "--yes", "--verify=off")
	s.p.MustRun("plan", "-detailed-exitcode", "-no-color")

	s.says(s.surgeon(0, "list", "--state", s.URL, "--workspace", "blue").Stdout, "terraform_data.new")
	s.says(s.surgeon(0, "history", "--state", s.URL, "--workspace", "blue").Stdout, "terraform_data.new")
	if s.surgeon(0, "pull", "--workspace", "default").Stdout != stored {
		s.t.Fatal("an edit in another workspace changed the default one")
	}
	s.says(s.surgeon(1, "bump", "--yes", "--workspace", "bleu").Stderr, "blue, default")
	s.says(s.surgeon(1, "bump", "--yes", "--workspace", "bleu", "--state", s.URL).Stderr, "blue, default")
	if list := s.p.MustRun("workspace", "list").Stdout; strings.Contains(list, "bleu") {
		s.t.Fatalf("a typo created a workspace:\n%s", list)
	}
}

// setsHoldEveryWorkspace follows workspacesStayApart, after which only blue has terraform_data.new.
func (s *site) setsHoldEveryWorkspace() {
	pattern := s.Pattern
	for _, set := range [][]string{{"--states", pattern}, {"--states", "."}, {"--states", ".", "--states", pattern}} {
		var found struct {
			Objects  []struct{ State, Workspace, Location, Address string }
			Coverage struct{ States int }
		}
		s.decode(s.surgeon(0, append([]string{"list", "terraform_data.old", "terraform_data.new", "--json"}, set...)...).Stdout, &found)
		if len(found.Objects) != 2 || found.Coverage.States != 2 {
			s.t.Fatalf("%q finds %+v", set, found)
		}
		for _, o := range found.Objects {
			if strings.Contains(o.State+o.Workspace, "blue") != (o.Address == "terraform_data.new") {
				s.t.Fatalf("%q names the wrong state for %+v", set, o)
			}
		}
	}

	release := s.holdWithEditor()
	s.says(s.surgeon(3, "lock", "--states", pattern).Stdout, "blue")
	s.says(s.surgeon(0, "list", "--states", pattern).Stderr, "Searched 2 states.")
	release()
	s.surgeon(0, "lock", "--states", pattern)
}

// setsMigrateInAndOut comes after every edit, since it leaves the states behind.
func (s *site) setsMigrateInAndOut() {
	s.says(s.surgeon(0, "migrate", "--states", ".", s.Prefix, "--yes", "--verify=off").Stdout, "2 written")
	s.says(s.surgeon(0, "migrate", "--states", s.Prefix, "out", "--yes").Stdout, "2 written")
	for workspace, file := range map[string]string{"default": "out/terraform.tfstate", "blue": "out/terraform.tfstate.d/blue/terraform.tfstate"} {
		if s.p.Read(file) != s.surgeon(0, "pull", "--workspace", workspace).Stdout {
			s.t.Fatalf("%s is not the state of workspace %s", file, workspace)
		}
	}
}
