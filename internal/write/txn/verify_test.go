package txn_test

import (
	"errors"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestConfigurationEditedAfterThePlanStopsTheCommit(t *testing.T) {
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
	testenv.Setenv(t, p.Env)
	p.Init()
	p.MustRun("apply", "-auto-approve")
	stored := p.Read("terraform.tfstate")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	target, err := locate.Resolve(locate.Options{Dir: p.Dir})
	check(err)
	tx, err := txn.Begin(t.Context(), txn.Options{Journal: journal.Open(t.TempDir())}, target)
	check(err)
	defer tx.Close()
	check(tx.Sides[0].Edit(func(e *statefile.Editor) error {
		return e.SetField(e.Base().Objects()[0].Ref(), statefile.Path{statefile.StringKey("note")}, []byte("1"))
	}))
	runner := tfrun.New(tfrun.Root{Dir: p.Dir, Binary: p.Tool})
	defer runner.Close()
	check(tx.Sides[0].Verify(t.Context(), txn.VerifyOptions{Runner: func(locate.Target) *tfrun.Runner { return runner }}))
	check(tx.Objection())

	p.Write("more.tf", `resource "terraform_data" "b" {}`)
	if _, err := tx.Commit(t.Context(), txn.CommitOptions{}); !errors.Is(err, backend.ErrChanged) {
		t.Errorf("got %v, want a change to more.tf", err)
	}
	if p.Read("terraform.tfstate") != stored {
		t.Error("the state was written")
	}
}

func TestADefaultThatARemoteWorkspaceMayOverrideIsNotVerified(t *testing.T) {
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `variable "size" { default = 1 }`})
	testenv.Setenv(t, p.Env)
	for size, want := range map[string]verify.Level{"1": verify.NotVerified, "2": verify.Verified} {
		target, err := locate.Resolve(locate.Options{Dir: p.Dir})
		if err != nil {
			t.Fatal(err)
		}
		target.Type = "cloud"
		tx, err := txn.Begin(t.Context(), txn.Options{DryRun: true}, target)
		if err != nil {
			t.Fatal(err)
		}
		runner := tfrun.New(tfrun.Root{Dir: p.Dir, Binary: p.Tool, Vars: []string{"size=" + size}})
		err = tx.Sides[0].Verify(t.Context(), txn.VerifyOptions{Runner: func(locate.Target) *tfrun.Runner { return runner }})
		if err := errors.Join(err, runner.Close(), tx.Close()); err != nil {
			t.Fatal(err)
		}
		if got := tx.Sides[0].Verdict.Level; got != want {
			t.Errorf("size %s: got %s, want %s", size, got, want)
		}
	}
}
