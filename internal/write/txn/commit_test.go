package txn_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestCommitWritesAndRecords(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tx := s.propose("a")
	_, err := tx.Commit(t.Context(), txn.CommitOptions{Reverts: "abc"})
	s.must(errors.Join(err, tx.Close()))
	s.want(newState, newFiles)
	if info, _ := os.Stat(s.path("new.tf")); info.Mode() != 0o600 {
		t.Errorf("a secret file has mode %v", info.Mode())
	}
	r := s.wantStatuses(journal.Committed)[0]
	entry := r.States[0]
	if r.Command != "tfsurgeon test" || r.Reverts != "abc" || r.Verification.Verdict != "not-verified" || len(r.Files) != 3 ||
		entry.Lineage != "l" || entry.SerialBefore != 1 || entry.SerialAfter != 2 || entry.RootDir != s.dir {
		t.Errorf("record: %+v", r)
	}
	if backup, err := tx.Journal().Load(r, entry.Before); string(backup) != oldState {
		t.Errorf("backup: %q, %v", backup, err)
	}
}

func TestNothingCommitsWithoutAVerdictThatAllowsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tx := s.propose("a")
	side := tx.Sides[0]

	s.must(side.Propose(txn.Proposal{State: []byte(newState)}))
	_, err := tx.Commit(t.Context(), txn.CommitOptions{})
	s.wantError(err, "has no verdict")

	side.Verdict = verify.Unplanned(verify.Doubt{Cause: verify.Unplannable})
	_, err = tx.Commit(t.Context(), txn.CommitOptions{})
	s.wantError(err, "not verified")
	s.must(tx.Close())
	s.want(oldState, oldFiles)
}

func TestProposeKeepsSerialAndLineage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	side := s.begin("a").Sides[0]
	stale, _ := statefile.Parse([]byte(newState))
	for state, words := range map[string]string{
		string(backendtest.State(1, 0)):            "its serial is 1",
		string(backendtest.State(3, 0)):            "its serial is 3",
		strings.Replace(newState, `"l"`, `"m"`, 1): `its lineage is "m"`,
		newState[:50]: "does not parse",
		"":            "does not parse",
	} {
		s.must(side.Propose(txn.Proposal{Parsed: stale}))
		s.wantError(side.Propose(txn.Proposal{State: []byte(state), Parsed: stale}), words)
		if side.Changed() {
			t.Error("a refused proposal left the earlier one in place")
		}
		if err := side.Propose(txn.Proposal{State: []byte(state), Exception: "asked"}); (err != nil) != (words == "does not parse") {
			t.Errorf("%s, with an exception: %v", words, err)
		}
	}
}

func TestNoEditWritesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tx := s.begin("a", "absent")
	for _, side := range tx.Sides {
		state, err := side.State()
		s.must(err)
		s.must(side.Propose(txn.Proposal{Parsed: state, Files: []txn.File{{Path: "gone.tf", Content: []byte("old")}, {Path: "never.tf"}}}))
	}
	if r, err := s.commit(t.Context(), tx); r != nil || err != nil {
		t.Errorf("commit: %v, %v", r, err)
	}
	s.want(oldState, oldFiles)
	s.wantStatuses()
}

func TestDryRunNeedsNoLockAndCreatesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	holder := s.begin("a")
	_, err := txn.Begin(t.Context(), s.options(), s.targets("a")...)
	s.wantError(err, "is locked by")
	tx, err := txn.Begin(t.Context(), txn.Options{DryRun: true}, s.targets("a", "absent")...)
	s.must(errors.Join(err, holder.Close()))
	s.must(tx.Sides[0].Propose(txn.Proposal{State: []byte(newState)}))
	_, err = tx.Commit(t.Context(), txn.CommitOptions{})
	s.wantError(err, "dry run")
	s.want(oldState, oldFiles)
}

func TestFailedBeginReleasesItsLocks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.begin("b")
	_, err := txn.Begin(t.Context(), s.options(), s.targets("b", "a")...)
	s.wantError(err, "is locked by")
	_, err = txn.Begin(t.Context(), s.options(), s.targets("a", "a")...)
	s.wantError(err, "named twice")
	s.begin("a")
}

func TestChangesMadeMeanwhileSurvive(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"", "journal.record"} {
		for name, want := range map[string][2]string{"a": {"theirs", oldFiles}, "new.tf": {oldState, oldFiles + " new.tf=theirs"}} {
			s := newSite(t)
			tx := s.propose("a")
			if step == "" {
				s.put(name, "theirs")
			}
			_, err := s.commit(at(t.Context(), step, func() { s.put(name, "theirs") }), tx)
			if !errors.Is(err, backend.ErrChanged) {
				t.Errorf("%s changed at %q: %v", name, step, err)
			}
			s.want(want[0], want[1])
		}
	}
	s := newSite(t)
	s.wantError(s.begin("a").Sides[0].Propose(txn.Proposal{Files: []txn.File{{Path: "edited.tf", Base: []byte("older")}}}), "changed meanwhile")
}

func TestReadBackNoticesAnotherWriter(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, err := s.commit(at(t.Context(), "txn.readback", func() { s.put("a", "theirs") }), s.propose("a"))
	s.wantError(err, "written by someone else")
	s.want("theirs", newFiles)
	s.wantStatuses(journal.Superseded)
}

func TestCancelling(t *testing.T) {
	t.Parallel()
	for step, written := range map[string]bool{"journal.copies": false, "txn.file": true, "local.overwrite": true} {
		s := newSite(t)
		ctx, cancel := context.WithCancel(t.Context())
		_, err := s.commit(at(ctx, step, cancel), s.propose("a"))
		cancel()
		if written {
			s.must(err)
			s.want(newState, newFiles)
		} else {
			s.wantUnwritten(err, context.Canceled)
			s.want(oldState, oldFiles)
		}
	}
}

func (s site) wantUnwritten(err, cause error) {
	s.Helper()
	failure, ok := errors.AsType[*txn.CommitError](err)
	if !ok || failure.Written != journal.NothingWritten || !errors.Is(err, cause) {
		s.Errorf("got %#v, want %v and nothing written", err, cause)
	}
}

func TestFullDiskAtEachStep(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"journal.copies", "journal.marker", "journal.record", "txn.file", "txn.write", "local.grow", "local.unspoil"} {
		s := newSite(t)
		_, err := s.commit(s.fullAt(step), s.propose("a"))
		s.wantUnwritten(err, syscall.ENOSPC)
		s.want(oldState, oldFiles)
		if pending, _ := s.options().Journal.Pending(); len(pending) > 0 {
			t.Errorf("%s: left pending", step)
		}
	}
}

func TestFailureAfterTheWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, err := s.commit(s.fullAt("txn.readback"), s.propose("a"))
	s.must(err) // reading again shows that the write landed
	s.wantStatuses(journal.Committed)

	s = newSite(t)
	_, err = s.commit(s.fullAt("journal.finish"), s.propose("a"))
	s.wantError(err, "the whole change was written")
	s.want(newState, newFiles)
	s.wantStatuses(journal.Pending)
	s.begin("a")
	s.wantStatuses(journal.Committed)
}

// tear leaves state a half written.
func (s site) tear() *journal.Record {
	_, err := s.commit(s.fullAt("local.truncate", "local.rollback"), s.propose("a"))
	s.wantError(err, "is half written")
	return s.wantStatuses(journal.Pending)[0]
}

func TestOnlyRepairRestoresATornState(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.tear()
	torn, dry := s.get("a"), s.options()
	_, err := txn.Settle(t.Context(), s.options(), r, false)
	s.wantError(err, "tfsurgeon repair")
	dry.DryRun = true
	forecast, err := txn.Settle(t.Context(), dry, r, true)
	if err != nil || !strings.Contains(forecast.String(), "would be taken back") {
		t.Errorf("dry run: %v, %v", forecast, err)
	}
	s.want(torn, newFiles)
	s.must(s.begin("b").Close())

	s.put("edited.tf", "theirs")
	settlement, err := txn.Settle(t.Context(), s.options(), r, true)
	s.must(err)
	s.want(oldState, "edited.tf=theirs gone.tf=old")
	if text := settlement.String(); !strings.Contains(text, "now aborted: restored") || !strings.Contains(text, "left alone") {
		t.Error(text)
	}
}

func TestRepairNeverOverwritesLaterWork(t *testing.T) {
	t.Parallel()
	later := string(backendtest.State(77, 0))
	for _, theirs := range []string{later, "\x18" + later[1:]} {
		s := newSite(t)
		r := s.tear()
		s.put("a", theirs)
		_, err := txn.Settle(t.Context(), s.options(), r, true)
		s.must(err)
		s.want(theirs, newFiles)
		s.wantStatuses(journal.Superseded)
	}
}

func TestRepairRefusesADamagedBackup(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.tear()
	torn := s.get("a")
	s.must(os.Truncate(s.options().Journal.Path(r, r.States[0].Before), 10))
	_, err := txn.Settle(t.Context(), s.options(), r, true)
	s.wantError(err, "is damaged")
	s.want(torn, newFiles)
}

func BenchmarkCommit(b *testing.B) {
	const size = 200 << 20
	dir := b.TempDir()
	s := site{dir: dir}
	if err := os.WriteFile(s.path("a"), backendtest.State(0, size), 0o600); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for serial := 1; b.Loop(); serial++ {
		b.StopTimer()
		next, err := statefile.Parse(backendtest.State(serial, size))
		if err = errors.Join(err, os.RemoveAll(s.path("home"))); err != nil {
			b.Fatal(err)
		}
		b.StartTimer()
		tx, err := txn.Begin(b.Context(), s.options(), s.targets("a")...)
		if err != nil {
			b.Fatal(err)
		}
		proposeErr := tx.Sides[0].Propose(txn.Proposal{Parsed: next})
		tx.Sides[0].Verdict = verify.Skipped()
		if _, err := tx.Commit(b.Context(), txn.CommitOptions{}); errors.Join(proposeErr, err, tx.Close()) != nil {
			b.Fatal(proposeErr, err)
		}
	}
}
