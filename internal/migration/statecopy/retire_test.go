package statecopy

import (
	"errors"
	"os"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

func TestRetirementResumesAfterACrashAtEveryStep(t *testing.T) {
	t.Parallel()
	source := state("ours", 5)
	s := newSite(t, map[string]string{"a": source, "b": source})
	home := t.TempDir()
	s.opts.RetireSource = true
	s.opts.Txn.Journal = journal.Open(home)
	type crash struct{ step, stored, home string }
	var crashes []crash
	wantError(t, s.migrate(fault.With(t.Context(), func(step string) error {
		stored, err := os.ReadFile(s.path("a"))
		c := crash{step, string(stored), t.TempDir()}
		crashes = append(crashes, c)
		return errors.Join(err, os.CopyFS(c.home, os.DirFS(home)))
	}), oneFile, nil), "")
	if len(crashes) < 8 {
		t.Fatalf("only %d steps", len(crashes))
	}
	for _, c := range crashes {
		s.write("a", c.stored)
		j := journal.Open(c.home)
		s.opts.Txn.Journal = j
		if c.stored[0] == backend.SpoiledByte {
			wantError(t, s.migrate(t.Context(), oneFile, nil), "tfsurgeon repair")
			pending, _ := j.Pending()
			_, err := txn.Settle(t.Context(), s.opts.Txn, pending[0], true)
			wantError(t, err, "")
			s.holds("a", source)
		}
		wantError(t, s.migrate(t.Context(), oneFile, nil), "")
		stored, _ := os.ReadFile(s.path("a"))
		pending, _ := j.Pending()
		if tombstone.Read(stored) == nil || len(pending) > 0 {
			t.Errorf("after a crash at %s, %d are pending and the source holds %s", c.step, len(pending), stored)
		}
		s.holds("b", source)
	}
}

func TestASourceThatIsWrittenMeanwhileIsNotRetired(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"a": state("ours", 5), "b": state("ours", 9)})
	s.opts.RetireSource = true
	err := s.migrate(t.Context(), oneFile, func() { s.write("a", state("ours", 6)) })
	if !errors.Is(err, backend.ErrChanged) {
		t.Errorf("got %v", err)
	}
	s.holds("a", state("ours", 6))
	s.holds("b", state("ours", 9))
}

func TestASourceWhoseCopyIsGoneIsNotRetired(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"a": state("ours", 5), "b": state("ours", 9)})
	s.opts.RetireSource = true
	err := s.migrate(t.Context(), oneFile, func() { s.write("b", "") })
	if !errors.Is(err, backend.ErrChanged) {
		t.Errorf("got %v", err)
	}
	s.holds("a", state("ours", 5))
}
