package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// transactionDocument is a record as --json prints it, apart from the journal's own format.
type transactionDocument struct {
	ID       string             `json:"id"`
	Time     time.Time          `json:"time"`
	User     string             `json:"user"`
	Command  string             `json:"command"`
	Status   journal.Status     `json:"status"`
	Verified bool               `json:"verified"`
	Reverts  string             `json:"reverts,omitempty"`
	UndoneBy string             `json:"undone_by,omitempty"`
	Note     string             `json:"note,omitempty"`
	States   []recordedDocument `json:"states"`
	Files    []string           `json:"files,omitempty"`
}

type recordedDocument struct {
	Location     string           `json:"location"`
	SerialBefore uint64           `json:"serial_before"`
	SerialAfter  uint64           `json:"serial_after"`
	Backup       string           `json:"backup,omitempty"`
	Changes      *preview.Preview `json:"changes,omitempty"`
}

func newTransactionDocument(j *journal.Journal, r *journal.Record, undoneBy string) transactionDocument {
	document := transactionDocument{
		ID: r.ID, Time: r.Time, User: r.User, Command: r.Command, Status: r.Status,
		Verified: r.Verification.Verified, Reverts: r.Reverts, UndoneBy: undoneBy, Note: r.Note,
	}
	for _, state := range r.States {
		entry := recordedDocument{Location: state.Location, SerialBefore: state.SerialBefore, SerialAfter: state.SerialAfter}
		if state.Before != nil {
			entry.Backup = j.Path(r, state.Before)
		}
		document.States = append(document.States, entry)
	}
	for _, file := range r.Files {
		document.Files = append(document.Files, file.Path)
	}
	return document
}

func showTransaction(ctx context.Context, f *factory, j *journal.Journal, id string) error {
	r, err := j.Find(id)
	if err != nil {
		return err
	}
	records, _ := j.List(r.States[0].Location) // An unreadable neighbour must not hide this one.
	document := newTransactionDocument(j, r, txn.UndoneBy(records)[r.ID])
	for i, state := range r.States {
		before, beforeErr := recordedState(ctx, f, j, r, state, state.Before)
		after, afterErr := recordedState(ctx, f, j, r, state, state.After)
		if beforeErr != nil || afterErr != nil {
			f.Warnf("the change to %s cannot be shown: %v", state.Location, cmp.Or(beforeErr, afterErr))
			continue
		}
		f.Mark(before)
		f.Mark(after)
		document.States[i].Changes = preview.New(diff.Compare(before, after), f.Secrets(locate.Target{RootDir: state.RootDir}))
	}
	if f.flags.json {
		return f.result(document)
	}
	var table render.Table
	row := func(name, value string) {
		if value != "" {
			table.Row(name+":", value)
		}
	}
	row("Transaction", r.ID)
	row("Command", r.Command)
	row("By", r.User+" at "+r.Time.Local().Format(time.RFC3339))
	row("Status", string(r.Status))
	row("Verified", verifiedBy(r))
	row("Undoes", r.Reverts)
	row("Undone by", document.UndoneBy)
	row("Note", r.Note)
	for _, path := range document.Files {
		row("File", path)
	}
	for _, state := range document.States {
		row("State", fmt.Sprintf("%s, serial %d -> %d", state.Location, state.SerialBefore, state.SerialAfter))
		row("Backup", state.Backup)
	}
	if err := table.Write(f.out); err != nil {
		return err
	}
	for _, state := range document.States {
		if state.Changes != nil && !state.Changes.Empty() {
			fmt.Fprintln(f.out)
			if err := state.Changes.Text(f.out, f.style(), preview.Full); err != nil {
				return err
			}
		}
	}
	return nil
}

// recordedState parses one of a transaction's copies. No copy is an empty state.
func recordedState(ctx context.Context, f *factory, j *journal.Journal, r *journal.Record, state journal.State, stored *journal.Copy) (*statefile.State, error) {
	if stored == nil {
		return statefile.New(), nil
	}
	data, err := txn.LoadState(ctx, j, r, state, stored, f.Terraform)
	if err != nil {
		return nil, err
	}
	return statefile.Parse(data)
}
