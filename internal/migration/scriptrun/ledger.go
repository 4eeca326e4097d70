package scriptrun

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Ledger is a run's hold on the history. Its zero value stands for no history.
type Ledger struct {
	records     *script.Records
	locked      *script.LockedHistory // nil in a dry run too
	interrupted *Intent
}

// OpenLedger locks and reads the history, which may be nil. A dry run takes no lock.
func OpenLedger(ctx context.Context, history *script.History, opts txn.Options) (l Ledger, err error) {
	switch {
	case history == nil:
	case opts.DryRun:
		l.records, err = history.Read(ctx)
	default:
		info := backend.NewLockInfo("tfsurgeon")
		info.Info = opts.Command
		info.Version = opts.Version
		if l.locked, err = history.Lock(ctx, info, opts.LockTimeout, opts.Waiting); err == nil {
			l.records = l.locked.Records
		}
	}
	return l, err
}

// Close releases the lock.
func (l *Ledger) Close(ctx context.Context) error {
	if l.locked == nil {
		return nil
	}
	return l.locked.Unlock(ctx)
}

// Due drops the scripts that another job has applied since they were chosen. If they were named, that is an error.
func (l *Ledger) Due(settings *script.Settings, scripts []*script.Script, named bool, warn func(string)) (due []*script.Script, err error) {
	for _, s := range scripts {
		if slices.ContainsFunc(due, func(other *script.Script) bool { return filepath.Clean(other.File) == filepath.Clean(s.File) }) {
			err = errors.Join(err, inFile(s, errors.New("it is named twice")))
		} else if record, applied := l.applied(s.Key); !applied {
			due = append(due, s)
		} else if named {
			err = errors.Join(err, inFile(s, fmt.Errorf("it was already applied, at %s; to run it again, give it a new name", record.AppliedAt.Format(time.RFC3339))))
		}
	}
	if err != nil || len(due) == 0 || l.records == nil || l.records.Intent() == nil {
		return due, err
	}
	return due, l.findInterrupted(settings, due, warn)
}

// Renamed has a note for each script that seems to have been applied under another name.
func (l *Ledger) Renamed(scripts []*script.Script) (notes []string) {
	if l.records == nil {
		return nil
	}
	for _, s := range scripts {
		if former := l.records.FormerName(s); former != "" {
			notes = append(notes, fmt.Sprintf("%s looks like %s, which has been applied, under a new name. If so, this applies it again; to prevent that, restore its name.", s.Key, former))
		}
	}
	return notes
}

func (l *Ledger) applied(name string) (script.Record, bool) {
	if l.records == nil {
		return script.Record{}, false
	}
	return l.records.Applied(name)
}

// findInterrupted makes sure that an interrupted run is completed before anything else.
func (l *Ledger) findInterrupted(settings *script.Settings, due []*script.Script, warn func(string)) error {
	var intent Intent
	if err := json.Unmarshal(l.records.Intent(), &intent); err != nil {
		return fmt.Errorf("the history's note of an interrupted run cannot be read: %w", err)
	}
	if !slices.ContainsFunc(intent.Files, func(name string) bool { _, applied := l.applied(name); return !applied }) {
		return nil
	}
	if intent.leads(due) {
		l.interrupted = &intent
		return nil
	}
	pending, err := settings.Pending(l.records)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(intent.Files, func(name string) bool { return !slices.Contains(pending, filepath.Clean(name)) }) {
		warn(fmt.Sprintf("a run of %s was interrupted, and cannot be completed, as those files are no longer all pending", termtext.Some(intent.Files, 5)))
		return nil
	}
	return fmt.Errorf("an earlier run was interrupted; complete it first with: %s", termtext.Command(append([]string{"tfsurgeon", "run"}, intent.Files...)...))
}

func (i *Intent) leads(scripts []*script.Script) bool {
	return len(i.Files) <= len(Next(scripts)) && slices.EqualFunc(i.Files, scripts[:len(i.Files)], func(name string, s *script.Script) bool {
		return filepath.Clean(name) == filepath.Clean(s.Key)
	})
}

// Next is the package's Next, except that an interrupted run that has begun to write is completed by itself.
func (l *Ledger) Next(ctx context.Context, r *Run, scripts []*script.Script) []*script.Script {
	if intent := l.Interrupted(scripts); intent != nil {
		if its := scripts[:len(intent.Files)]; !r.untouched(ctx, its, intent) {
			return its
		}
		l.interrupted = nil
	}
	return Next(scripts)
}

// Interrupted returns the intent of an earlier run that the scripts start with, or nil.
func (l *Ledger) Interrupted(scripts []*script.Script) *Intent {
	if l.interrupted != nil && l.interrupted.leads(scripts) {
		return l.interrupted
	}
	return nil
}

// Commit stores the group's intent in the history, and then has store write its states.
func (l *Ledger) Commit(ctx context.Context, g *Group, store func(context.Context) error) error {
	if l.locked == nil {
		return store(ctx)
	}
	earlier := l.locked.Records.Intent()
	intent, err := json.Marshal(g.Intent())
	if err == nil {
		err = l.locked.SetIntent(ctx, intent)
	}
	if err != nil {
		return err
	}
	err = store(ctx)
	if failure, ok := errors.AsType[*txn.CommitError](err); ok && (failure.Record == nil || failure.Record.Status == journal.Aborted) {
		err = errors.Join(err, l.locked.SetIntent(context.WithoutCancel(ctx), earlier))
	}
	return err
}

// Record enters the scripts as applied, and removes their intent.
func (l *Ledger) Record(ctx context.Context, at time.Time, scripts []*script.Script) error {
	if l.locked == nil {
		return nil
	}
	if err := l.locked.Record(ctx, at, scripts...); err != nil {
		return err
	}
	_ = l.locked.SetIntent(ctx, nil) // One whose scripts are all recorded is ignored.
	return nil
}
