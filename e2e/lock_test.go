package e2e_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

const lockTestConfig = `resource "terraform_data" "theirs" {}` + "\n"

func forEachLockingTool(t *testing.T, test func(t *testing.T, p *testenv.Project)) {
	t.Parallel()
	for _, tool := range []string{"terraform", "terraform-1.5.7", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, tool, map[string]string{"main.tf": `resource "terraform_data" "old" {}`})
			p.Init()
			test(t, p)
		})
	}
}

func beginIn(t *testing.T, p *testenv.Project, opts txn.Options) (*txn.Txn, error) {
	t.Helper()
	target, err := locate.Resolve(locate.Options{Dir: p.Dir, Workspace: backend.DefaultWorkspace})
	if err != nil {
		t.Fatal(err)
	}
	opts.Journal, opts.Command = journal.Open(t.TempDir()), "tfsurgeon mv old ours"
	tx, err := txn.Begin(t.Context(), opts, target)
	if err == nil {
		t.Cleanup(func() { _ = tx.Close() })
	}
	return tx, err
}

// startUntil starts cmd and returns once it has printed words. wait lets it finish.
func startUntil(t *testing.T, cmd *exec.Cmd, words string) (wait func()) {
	t.Helper()
	pipe, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	output := bufio.NewReader(io.TeeReader(pipe, &printed))
	for !strings.Contains(printed.String(), words) {
		if _, err := output.ReadByte(); err != nil {
			t.Fatalf("it ended without saying %q:\n%s", words, &printed)
		}
	}
	return func() {
		t.Helper()
		_, _ = io.Copy(io.Discard, output)
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &printed)
		}
	}
}

func TestWaitingApplyKeepsItsChangeAndOurs(t *testing.T) {
	forEachLockingTool(t, func(t *testing.T, p *testenv.Project) {
		p.MustRun("apply", "-auto-approve")
		tx, err := beginIn(t, p, txn.Options{})
		if err != nil {
			t.Fatal(err)
		}
		p.Write("main.tf", lockTestConfig+`resource "terraform_data" "ours" {}`)
		if refused := p.Run("plan", "-no-color"); refused.Code != 1 || !strings.Contains(refused.Stderr, "tfsurgeon mv old ours") {
			t.Errorf("our lock did not keep it out by name: %s", refused)
		}
		wait := startUntil(t, p.Command("apply", "-auto-approve", "-no-color", "-lock-timeout=2m"), "Acquiring state lock")

		state, err := tx.Sides[0].State()
		if err != nil {
			t.Fatal(err)
		}
		// Only the edited state can give the apply this ID under the new name.
		_, id, _ := strings.Cut(string(state.Bytes()), `"id":`)
		id = strings.Split(id, `"`)[1]
		edited := strings.Replace(string(state.Bytes()), `"old"`, `"ours"`, 1)
		edited = regexp.MustCompile(`"serial": ?\d+`).ReplaceAllString(edited, fmt.Sprintf(`"serial": %d`, state.Serial()+1))
		proposeErr := tx.Sides[0].Propose(txn.Proposal{State: []byte(edited)})
		tx.Sides[0].Verdict = verify.Skipped()
		if _, err := tx.Commit(t.Context(), txn.CommitOptions{}); errors.Join(proposeErr, err, tx.Close()) != nil {
			t.Fatal(proposeErr, err)
		}
		wait()

		if got := p.MustRun("state", "list").Stdout; got != "terraform_data.ours\nterraform_data.theirs\n" || !strings.Contains(p.Read("terraform.tfstate"), id) {
			t.Errorf("a change was lost (ours has ID %s):\n%s", id, p.Read("terraform.tfstate"))
		}
	})
}

func TestWaitingFirstApplySurvivesAnUnusedLock(t *testing.T) {
	forEachLockingTool(t, func(t *testing.T, p *testenv.Project) {
		if runtime.GOOS != "linux" {
			t.Skip("only Linux tells that a waiter has the empty file open")
		}
		tx, err := beginIn(t, p, txn.Options{})
		if err != nil {
			t.Fatal(err)
		}
		wait := startUntil(t, p.Command("apply", "-auto-approve", "-no-color", "-lock-timeout=2m"), "Acquiring state lock")
		if err := tx.Close(); err != nil {
			t.Fatal(err)
		}
		wait()
		if got := p.MustRun("state", "list").Stdout; got != "terraform_data.old\n" {
			t.Errorf("the state lists %q", got)
		}
	})
}

func TestTerraformsLockKeepsUsOut(t *testing.T) {
	forEachLockingTool(t, func(t *testing.T, p *testenv.Project) {
		apply := p.Command("apply", "-no-color", "-input=true")
		answer, err := apply.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		wait := startUntil(t, apply, "Enter a value")

		_, err = beginIn(t, p, txn.Options{})
		var locked *backend.LockedError
		if !errors.As(err, &locked) || locked.Holder == nil || !strings.Contains(err.Error(), "OperationTypeApply") ||
			!strings.Contains(err.Error(), backend.Who()) || !strings.Contains(p.Read(".terraform.tfstate.lock.info"), locked.Holder.ID) {
			t.Fatalf("against Terraform's lock: %v", err)
		}

		tx, err := beginIn(t, p, txn.Options{LockTimeout: 2 * time.Minute, Waiting: func(*backend.LockedError) { _, _ = io.WriteString(answer, "yes\n") }})
		if err != nil {
			t.Fatal(err)
		}
		if stored := string(tx.Sides[0].Stored); !strings.Contains(stored, `"old"`) {
			t.Errorf("after waiting we read %q", stored)
		}
		wait()
	})
}
