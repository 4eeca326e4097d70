package setwrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Undo takes back another run.
type Undo struct {
	// ID is that run's, or its start.
	ID        string
	KeepFiles bool
	Discards  loss.Discards
	// Flags end the command that undoes one transaction.
	Flags []string
}

// chain is the transactions of a run that build on each other, newest first, as a migration's retirement does on its copy.
type chain []*journal.Record

// UndoParts gives a Part for each state that the run wrote. One that stands undone needs nothing.
func (r *Run) UndoParts(ctx context.Context, undo Undo) ([]*Part, error) {
	r.settle(ctx, undo.ID)
	all, err := r.journal.List("")
	if err != nil {
		r.session.Warnf("a transaction that cannot be read is not undone: %v", err)
	}
	records, err := journal.InRun(all, undo.ID)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(record *journal.Record) bool { return record.Status == journal.Aborted })
	if len(records) == 0 {
		return nil, fmt.Errorf("%s wrote nothing, so there is nothing to undo", undo.ID)
	}
	undone := txn.UndoneBy(all)
	var parts []*Part
	for _, whole := range chainsOf(records) {
		first := whole[len(whole)-1].States[0]
		inEffect := slices.DeleteFunc(slices.Clone(whole), func(record *journal.Record) bool { return undone[record.ID] != "" })
		newest := slices.Concat(inEffect, whole)[0]
		member := stateset.Member{State: r.session.ShortPath(first.Location), IsState: true, Target: locate.Target{RootDir: first.RootDir}}
		if first.After != nil {
			member.Size = first.After.Size
		}
		parts = append(parts, &Part{
			Member: member, Words: append([]string{"undo", newest.ID}, undo.Flags...), WordsNameState: true,
			Prepare: func(ctx context.Context, sess *session.Session) (Change, error) {
				change, err := r.undoChain(ctx, sess, undo, inEffect)
				change.States = whole.workspaces(sess)
				return change, err
			},
		})
	}
	slices.SortFunc(parts, func(a, b *Part) int { return strings.Compare(a.Member.State, b.Member.State) })
	return parts, nil
}

// workspaces names the states that a backend block has joined into one chain. It is nil for a chain of one state.
func (c chain) workspaces(sess *session.Session) (names []string) {
	for _, record := range c {
		if len(record.Files) == 0 {
			names = append(names, sess.ShortPath(record.States[0].Location))
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) < 2 {
		return nil
	}
	return names
}

// chainsOf joins the records that share a state, or a root module whose files the run changed.
func chainsOf(records []*journal.Record) []chain {
	reconfigured := map[string]bool{}
	for _, record := range records {
		if dir := record.States[0].RootDir; dir != "" && len(record.Files) > 0 {
			reconfigured[dir] = true
		}
	}
	var chains []chain
	positions := map[string]int{}
	for _, record := range records {
		var keys []string
		for _, state := range record.States {
			keys = append(keys, state.Location)
			if reconfigured[state.RootDir] {
				keys = append(keys, state.RootDir)
			}
		}
		position := len(chains)
		for _, key := range keys {
			if known, ok := positions[key]; ok {
				position = known
			}
		}
		if position == len(chains) {
			chains = append(chains, nil)
		}
		chains[position] = append(chains[position], record)
		for _, key := range keys {
			positions[key] = position
		}
	}
	return chains
}

// undoChain previews the undo of the newest transaction. Those before it can be proposed and planned only once that is written.
func (r *Run) undoChain(ctx context.Context, sess *session.Session, undo Undo, records chain) (Change, error) {
	if len(records) == 0 {
		return Change{}, nil
	}
	if err := r.checkChain(ctx, sess, records); err != nil {
		return Change{}, err
	}
	change, err := r.Edit(ctx, sess, undo.edit(records[0]))
	if err != nil || len(records) == 1 {
		return change, err
	}
	change.Kinds = append(change.Kinds, "- then undo the run's earlier writes there, such as a copy or a backend block")
	newest := change.Write
	newestLevel := cmp.Or(change.Level, verify.NotVerified)
	if change.Level == verify.Expected {
		change.Notes = append(change.Notes, change.Verdict)
	}
	change.Level = verify.NotVerified
	change.Verdict = planreport.Level(change.Level) + " yet: each earlier write is judged when its turn comes, and stays if its verdict forbids the undo."
	change.Write = func(ctx context.Context, sess *session.Session, c *Change) error {
		if err := r.checkChain(ctx, sess, records); err != nil {
			return err
		}
		c.Level = newestLevel
		if newest != nil {
			if err := newest(ctx, sess, c); err != nil {
				return err
			}
		}
		for _, record := range records[1:] {
			if err := r.undoAtOnce(ctx, sess, undo.edit(record), c); err != nil {
				return fmt.Errorf("transaction %s is not undone: %w", record.ID, err)
			}
		}
		return nil
	}
	return change, nil
}

func (r *Run) undoAtOnce(ctx context.Context, outer *session.Session, edit Edit, c *Change) error {
	sess := outer.Fork(session.Listener{Warning: func(text string) { outer.Warnf("%s", text) }}) // The last undo may have changed the configuration.
	defer sess.Close()
	next, err := r.Edit(ctx, sess, edit)
	if err == nil && next.Write != nil {
		err = next.Write(ctx, sess, c)
		c.Level = verify.Worst(c.Level, next.Level)
		if next.Level == verify.Expected {
			c.Next = append(c.Next, next.Verdict)
		}
	}
	outer.Written.Add(sess.Written.Extent())
	if err != nil {
		return scrubbed{err, sess.Scrub(err.Error())}
	}
	return nil
}

// scrubbed is an error that outlives the Session which knew its secrets.
type scrubbed struct {
	cause error
	text  string
}

func (e scrubbed) Error() string { return e.text }
func (e scrubbed) Unwrap() error { return e.cause }

// checkChain refuses to begin what could not be ended. Else a root module could be led back to its old state, and the copy in use be left.
func (r *Run) checkChain(ctx context.Context, sess *session.Session, records chain) error {
	opts, err := pipeline.TxnOptions(ctx, sess, r.Options.Options)
	if err != nil {
		return err
	}
	rewritten := map[string]bool{}
	for i, record := range records {
		if record.Status == journal.Pending {
			return fmt.Errorf("transaction %s is unfinished. Run `tfsurgeon repair` on that state first", record.ID)
		}
		if err := history.CheckUndoable(record, ""); err != nil {
			return err
		}
		for _, state := range record.States {
			if state.After == nil || rewritten[state.Location] {
				continue
			}
			rewritten[state.Location] = true
			if i == 0 {
				continue // Its own undo judges that.
			}
			holds, err := txn.HoldsWritten(ctx, opts, record, state)
			if migrated, ok := errors.AsType[*txn.MigratedOnError](err); ok {
				migrated.Later = r.lastWriterOf(state.Location, record)
				return errkind.Undone.Mark(migrated)
			}
			if err != nil {
				return err
			}
			if !holds {
				return errkind.Undone.Mark(&inUseError{record: record, written: state})
			}
		}
	}
	return nil
}

// lastWriterOf names the run, or else the transaction, that last wrote a state. It is "" if none did after since.
func (r *Run) lastWriterOf(location string, since *journal.Record) string {
	records, _ := r.journal.List("") // UndoParts has warned of those that cannot be read.
	for _, record := range records {
		if record.ID == since.ID {
			break
		}
		wrote := slices.ContainsFunc(record.States, func(state journal.State) bool { return state.Location == location && state.After != nil })
		if wrote && record.Status == journal.Committed {
			return cmp.Or(record.Run, record.ID)
		}
	}
	return ""
}

// inUseError is a copy that has gone on. Undoing the newest transaction alone would do the very harm that it prevents.
type inUseError struct {
	record  *journal.Record
	written journal.State
}

func (e *inUseError) Error() string {
	back := shell.Command("tfsurgeon", "migrate", e.written.Place().Address(), e.record.States[0].Place().Address(), "--overwrite")
	return fmt.Sprintf("%s has been written since transaction %s, so it is in use.\nTo go back, migrate the other way: %s", e.written.Location, e.record.ID, back)
}

func (u Undo) edit(record *journal.Record) Edit {
	return Edit{
		Targets: func(ctx context.Context, sess *session.Session) ([]locate.Target, error) {
			return txn.UndoTargets(record, sess.Named(ctx))
		},
		Propose: func(ctx context.Context, w *pipeline.Write, _ *Change) (any, error) {
			return nil, w.Undo(ctx, record, u.KeepFiles, u.Discards)
		},
	}
}
