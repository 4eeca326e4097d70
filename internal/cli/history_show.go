package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// transactionDocument is a record as --json prints it, apart from the journal's own format.
type transactionDocument struct {
	ID       string             `json:"id"`
	Time     time.Time          `json:"time"`
	User     string             `json:"user"`
	Command  string             `json:"command"`
	Status   journal.Status     `json:"status"`
	Verified bool               `json:"verified"`
	Undoes   string             `json:"undoes,omitempty"`
	Run      string             `json:"run,omitempty"`
	UndoneBy string             `json:"undone_by,omitempty"`
	Note     string             `json:"note,omitempty"`
	States   []recordedDocument `json:"states"`
	Files    []fileDocument     `json:"files"`
}

type recordedDocument struct {
	Location     string           `json:"location"`
	SerialBefore *uint64          `json:"serial_before,omitempty"`
	SerialAfter  *uint64          `json:"serial_after,omitempty"`
	Backup       string           `json:"backup,omitempty"`
	Changes      *preview.Preview `json:"changes,omitempty"`
}

func newTransactionDocument(j *journal.Journal, r *journal.Record, undoneBy string) transactionDocument {
	document := transactionDocument{
		ID: r.ID, Time: r.Time, User: r.User, Command: r.Command, Status: r.Status,
		Verified: r.Verification.Verified, Undoes: r.Reverts, UndoneBy: undoneBy, Note: r.Note, Run: r.Run,
	}
	for _, state := range r.States {
		entry := recordedDocument{Location: state.Location}
		if state.Before != nil {
			entry.SerialBefore = &state.SerialBefore
			entry.Backup = j.Path(r, state.Before)
		}
		if state.After != nil {
			entry.SerialAfter = &state.SerialAfter
		}
		document.States = append(document.States, entry)
	}
	for _, file := range r.Files {
		document.Files = append(document.Files, fileDocument{file.Path, recordedAction(file)})
	}
	return document
}

func recordedAction(file journal.File) string {
	switch {
	case file.Before == nil:
		return "create"
	case file.After == nil:
		return "delete"
	}
	return "update"
}

func showTransaction(ctx context.Context, f *factory, j *journal.Journal, id string) error {
	r, err := j.Find(id)
	if err != nil {
		return err
	}
	records, _ := j.List(r.States[0].Location) // An unreadable neighbour must not hide this one.
	document := newTransactionDocument(j, r, txn.UndoneBy(records)[r.ID])
	for i, state := range r.States {
		if document.States[i].Changes, err = history.RecordedChange(ctx, f.Session, j, r, state); err != nil {
			f.Warnf("%v", err)
		}
	}
	if f.flags.json {
		return f.result(document)
	}
	if err := history.PrintRecord(f.out, j, r, document.UndoneBy); err != nil {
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

type versionWriteDocument struct {
	ID      string           `json:"id"`
	Time    time.Time        `json:"time"`
	Changes *preview.Preview `json:"changes,omitempty"`
}

// showVersion shows the write that made a version, as a transaction if it was one.
func showVersion(ctx context.Context, f *factory, j *journal.Journal, id string) error {
	target, err := f.Target(ctx)
	if err != nil {
		return err
	}
	found, err := history.FindVersionWrite(ctx, f.Session, target, id)
	if err != nil {
		return err
	}
	if found.Transaction != nil {
		return showTransaction(ctx, f, j, found.Transaction.ID)
	}
	changes, err := found.Change(f.Session)
	if err != nil {
		return err
	}
	if f.flags.json {
		return f.result(versionWriteDocument{ID: found.Version.ID, Time: found.Version.Time, Changes: changes})
	}
	fmt.Fprintf(f.out, "%s, stored at %s: %s.\n", termtext.Line(found.After.Name), found.Version.Time.Local().Format(time.RFC3339), changes.Summary())
	return changes.Text(f.out, f.style(), preview.Full)
}
