// Package history reads the past of a state: its transactions, its backups and the versions that its store keeps.
package history

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// RecordColumns are the headings of RecordCells.
func RecordColumns() []string {
	return []string{"ID", "TIME", "SERIAL", "STATUS", "VERDICT", "COMMAND"}
}

// RecordCells describe a transaction's part in one of its states, as a row. They are not escaped.
func RecordCells(r *journal.Record, state journal.State, undoneBy string) []string {
	status := string(r.Status)
	if undoneBy != "" {
		status = "undone"
	}
	return []string{r.ID, r.Time.Local().Format(time.DateTime), fmt.Sprintf("%d -> %d", state.SerialBefore, state.SerialAfter), status, planreport.Level(RecordedLevel(r)), r.Command}
}

// RecordedLevel is a transaction's verdict.
func RecordedLevel(r *journal.Record) verify.Level {
	if r.Verification.Verified {
		return verify.Verified
	}
	return cmp.Or(verify.Level(r.Verification.Verdict), verify.NotVerified)
}

// PrintRecord prints what the journal knows of a transaction, and where its backups are.
func PrintRecord(out io.Writer, j *journal.Journal, r *journal.Record, undoneBy string) error {
	var table termtext.Table
	row := func(name, value string) {
		if value != "" {
			table.Row(name+":", value)
		}
	}
	row("Transaction", r.ID)
	row("Command", r.Command)
	row("By", r.User+" at "+r.Time.Local().Format(time.RFC3339))
	row("Status", string(r.Status))
	row("Verdict", planreport.Level(RecordedLevel(r)))
	row("Part of", r.Run)
	row("Undoes", r.Reverts)
	row("Undone by", undoneBy)
	row("Note", r.Note)
	for _, file := range r.Files {
		row("File", file.Path)
	}
	for _, state := range r.States {
		row("State", fmt.Sprintf("%s, serial %d -> %d", state.Location, state.SerialBefore, state.SerialAfter))
		if state.Digest != nil {
			row("Digest", fmt.Sprintf("%q -> %q", state.Digest.Before, state.Digest.After))
		}
		if state.Before != nil {
			row("Backup", j.Path(r, state.Before))
		}
	}
	return table.Write(out)
}

// RecordedChange is what a transaction did to one of its states, masked.
func RecordedChange(ctx context.Context, sess *session.Session, j *journal.Journal, r *journal.Record, state journal.State) (*preview.Preview, error) {
	before, beforeErr := RecordedState(ctx, sess, j, r, state, state.Before)
	after, afterErr := RecordedState(ctx, sess, j, r, state, state.After)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, fmt.Errorf("the change to %s cannot be shown: %w", state.Location, err)
	}
	target := locate.Target{RootDir: state.RootDir}
	sess.Protect(target, before)
	sess.Protect(target, after)
	return preview.New(diff.Compare(before, after), sess.Secrets(target)), nil
}

// RecordedState parses one of a transaction's copies. No copy is an empty state.
func RecordedState(ctx context.Context, sess *session.Session, j *journal.Journal, r *journal.Record, state journal.State, stored *journal.Copy) (*statefile.State, error) {
	if stored == nil {
		return statefile.New(), nil
	}
	opts := sess.LocateOptions(ctx, locate.Options{})
	data, err := txn.LoadState(ctx, j, r, state, stored, opts)
	if err == nil && envelope.Is(data) {
		data, err = txn.LoadState(ctx, j, r, withOwner(state, opts), stored, opts)
	}
	if err != nil {
		return nil, err
	}
	return statefile.Parse(data)
}

// withOwner gives a state that was recorded by its URL or file the root module that has its keys, if one is at hand.
func withOwner(state journal.State, opts locate.Options) journal.State {
	target, err := locate.Reopen(state.Place(), opts)
	if err != nil {
		return state
	}
	owner := locate.WithOwner(target, opts)
	if owner.Encrypted() {
		state.RootDir = owner.RootDir
		state.Workspace = owner.Workspace
	}
	return state
}

// CheckUndoable says why a transaction has nothing to undo. Whether the state still allows it shows only in Write.Undo.
func CheckUndoable(r *journal.Record, undoneBy string) error {
	switch {
	case undoneBy != "":
		return fmt.Errorf("transaction %s has been undone already, by %s", r.ID, undoneBy)
	case r.Status != journal.Committed && r.Status != journal.Superseded:
		return fmt.Errorf("transaction %s is %s, so there is nothing to undo", r.ID, r.Status)
	}
	return nil
}
