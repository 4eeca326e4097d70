//go:build unix

package txn_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// child runs the calling test again in a new process, with variables that tell it what to do.
func (s site) child(env ...string) (output string, killed bool) {
	name, _, _ := strings.Cut(s.Name(), "/")
	cmd := exec.Command(os.Args[0], "-test.run=^"+name+"$")
	cmd.Env = append(append(os.Environ(), "CHILD_SITE="+s.dir), env...)
	out, err := cmd.CombinedOutput()
	if killed = cmd.ProcessState.ExitCode() == -1; !killed && err != nil {
		s.Fatalf("%v\n%s", err, out)
	}
	return string(out), killed
}

func commitAndDie(s site) {
	left, _ := strconv.Atoi(os.Getenv("CHILD_STEP"))
	ctx := fault.With(s.Context(), func(step string) error {
		if left--; left < 0 {
			fmt.Print(step)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
		return nil
	})
	_, err := s.commit(ctx, s.propose(strings.Fields(os.Getenv("CHILD_STATES"))...))
	s.must(err)
}

func TestKillAtEveryStep(t *testing.T) {
	if dir := os.Getenv("CHILD_SITE"); dir != "" {
		commitAndDie(site{t, dir})
		return
	}
	t.Parallel()
	for name, test := range map[string]struct{ before, states string }{
		"growing":     {oldState, "a"},
		"shrinking":   {oldState + strings.Repeat(" ", 9000), "a"},
		"first state": {"", "a"},
		"two states":  {oldState, "b a"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repairs, step := 0, 0
			for ; ; step++ {
				s := newSite(t)
				s.put("a", test.before)
				where, killed := s.child("CHILD_STEP="+strconv.Itoa(step), "CHILD_STATES="+test.states)
				if !killed {
					break
				}
				t.Log("killed before", where)
				if s.recoverFromKill(test.before, strings.Fields(test.states)) {
					repairs++
				}
			}
			if step < 16 || repairs < 4 {
				t.Errorf("only %d steps, of which %d needed repair", step, repairs)
			}
		})
	}
}

// recoverFromKill checks the promise, and reports whether it took a repair.
func (s site) recoverFromKill(before string, names []string) (repaired bool) {
	stored := s.get("a")
	if stored != before && stored != newState {
		var problem *statefile.ParseError
		if _, err := statefile.Parse([]byte(stored)); !errors.As(err, &problem) || problem.Problem != statefile.Interrupted {
			s.Fatalf("neither old, new nor plainly interrupted: %.80q, %v", stored, err)
		}
	}
	pending, err := s.options().Journal.Pending()
	s.must(err)
	if len(pending) > 0 && pending[0].Running {
		s.Error("a killed transaction counts as running")
	}

	tx, err := txn.Begin(s.Context(), s.options(), s.targets(names...)...)
	var unfinished *txn.UnfinishedError
	if repaired = errors.As(err, &unfinished); repaired {
		_, err = txn.Settle(s.Context(), s.options(), unfinished.Record, true)
		s.must(err)
	} else if s.must(err); len(tx.Settled) != len(pending) {
		s.Errorf("settled %v of %v", tx.Settled, pending)
	}
	if tx != nil {
		s.must(tx.Close())
	}

	if s.get("a") == newState {
		s.want(newState, newFiles)
		s.wantStatuses(journal.Committed)
	} else if s.want(before, oldFiles); stored == newState {
		s.Error("a complete write was taken back")
	} else if len(pending) > 0 {
		s.wantStatuses(journal.Aborted)
	}
	if len(names) > 1 && s.get("b") != s.get("a") {
		s.Error("the two states disagree")
	}
	return repaired
}

// The kernel itself cuts the write short here, in the backup or in the state.
func TestFileSizeLimit(t *testing.T) {
	if dir := os.Getenv("CHILD_SITE"); dir != "" {
		s := site{t, dir}
		var limit syscall.Rlimit
		s.must(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
		small := limit
		small.Cur = 3000
		ctx := at(t.Context(), os.Getenv("CHILD_STEP"), func() { s.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &small)) })
		_, err := s.commit(ctx, s.propose("a"))
		s.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		fmt.Print(err)
		return
	}
	t.Parallel()
	for step, words := range map[string]string{"journal.copies": ". Make room there", "txn.write": "; no state was written", "local.grow": "; no state was written"} {
		s := newSite(t)
		if output, _ := s.child("CHILD_STEP=" + step); !strings.Contains(output, "file too large"+words) {
			t.Errorf("%s: %s", step, output)
		}
		s.want(oldState, oldFiles)
	}
}
