package txn_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// site is a folder with two states and two files, and a journal in its home subfolder.
type site struct {
	*testing.T
	dir string
}

var (
	oldState = string(backendtest.State(1, 100))
	newState = string(backendtest.State(2, 5000))
	oldFiles = "edited.tf=old gone.tf=old"
	newFiles = "edited.tf=new new.tf=new"
)

func newSite(t *testing.T) site {
	s := site{t, t.TempDir()}
	for name, content := range map[string]string{"a": oldState, "b": oldState, "edited.tf": "old", "gone.tf": "old"} {
		s.put(name, content)
	}
	return s
}

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) put(name, content string) { s.must(os.WriteFile(s.path(name), []byte(content), 0o644)) }

func (s site) get(name string) string {
	data, _ := os.ReadFile(s.path(name))
	return string(data)
}

// files describes all but the states and the journal.
func (s site) files() string {
	entries, err := os.ReadDir(s.dir)
	s.must(err)
	var parts []string
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains([]string{"a", "b", "home"}, name) {
			parts = append(parts, name+"="+s.get(name))
		}
	}
	return strings.Join(parts, " ")
}

func (s site) want(state, files string) {
	s.Helper()
	if got := s.get("a"); got != state || s.files() != files {
		s.Errorf("state %.40q and files %q; want %.40q and %q", got, s.files(), state, files)
	}
}

func (s site) wantStatuses(want ...journal.Status) []*journal.Record {
	s.Helper()
	records, err := s.options().Journal.List("")
	s.must(err)
	var got []journal.Status
	for _, r := range records {
		got = append(got, r.Status)
	}
	if !slices.Equal(got, want) {
		s.Fatalf("the journal has %v, want %v", got, want)
	}
	return records
}

func (s site) wantError(err error, words string) {
	s.Helper()
	if !strings.Contains(fmt.Sprint(err), words) {
		s.Errorf("got error %v, want %q", err, words)
	}
}

func (s site) options() txn.Options {
	return txn.Options{Journal: journal.Open(s.path("home")), Command: "tfsurgeon test"}
}

func (s site) targets(names ...string) (targets []locate.Target) {
	for _, name := range names {
		targets = append(targets, locate.Target{Store: local.New(s.path(name)), RootDir: s.dir})
	}
	return targets
}

func (s site) begin(names ...string) *txn.Txn {
	s.Helper()
	tx, err := txn.Begin(s.Context(), s.options(), s.targets(names...)...)
	s.must(err)
	s.Cleanup(func() { _ = tx.Close() })
	return tx
}

// propose begins the change from oldState and oldFiles to newState and newFiles.
func (s site) propose(names ...string) *txn.Txn {
	tx := s.begin(names...)
	files := []txn.File{{Path: "edited.tf", Content: []byte("new")}, {Path: "gone.tf"}, {Path: "new.tf", Content: []byte("new"), Secret: true}}
	for _, side := range tx.Sides {
		p := txn.Proposal{State: []byte(newState), Files: files}
		if side.Stored == nil {
			p.Exception = "copied"
		}
		s.must(side.Propose(p))
		side.Verdict = verify.Skipped()
		files = nil
	}
	return tx
}

func (s site) commit(ctx context.Context, tx *txn.Txn) (*journal.Record, error) {
	r, err := tx.Commit(ctx, txn.CommitOptions{})
	s.must(tx.Close())
	return r, err
}

// fullAt makes the named steps fail as on a full disk.
func (s site) fullAt(steps ...string) context.Context {
	return fault.With(s.Context(), func(step string) error {
		if slices.Contains(steps, step) {
			return syscall.ENOSPC
		}
		return nil
	})
}

// at runs do when a step is about to begin.
func at(ctx context.Context, when string, do func()) context.Context {
	return fault.With(ctx, func(step string) error {
		if step == when {
			do()
		}
		return nil
	})
}
