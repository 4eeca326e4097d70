package history

import (
	"context"
	"errors"
	"fmt"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/restore"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

var (
	undoKey      = ui.Key("undo", "u")
	keepFilesKey = ui.Key("undo, keep files", "U")
)

// keys are those that write.
func (e entry) keys(host *ui.Host) (keys []key.Binding) {
	if host.ReadOnly {
		return nil
	}
	if e.checkUndoable() == nil {
		keys = append(keys, undoKey)
		if e.Record != nil && len(e.Record.Files) > 0 {
			keys = append(keys, keepFilesKey)
		}
	}
	if e.isRestorable() {
		keys = append(keys, restoreKey)
	}
	return keys
}

func (e entry) press(host *ui.Host, msg tea.Msg) {
	switch {
	case ui.Pressed(msg, undoKey, keepFilesKey):
		e.undo(host, ui.Pressed(msg, keepFilesKey))
	case ui.Pressed(msg, restoreKey) && e.isRestorable():
		reviewRestore(host, restore.Request{From: e.Entry.Name})
	case ui.Pressed(msg, restoreKey):
		host.Refuse("This is no earlier copy of the state.")
	}
}

func (e entry) isRestorable() bool {
	kept := e.Entry
	return kept != nil && kept.Name != "" && kept.Problem == "" && !kept.Current && !kept.Deleted
}

func (e entry) checkUndoable() error {
	switch {
	case e.Record != nil:
		return history.CheckUndoable(e.Record, e.undoneBy)
	case e.Entry.Version == "":
		return errors.New("only a transaction or a version can be undone; R restores a copy")
	}
	return nil
}

func (e entry) undo(host *ui.Host, keepFiles bool) {
	switch err := e.checkUndoable(); {
	case host.ReadOnly:
		host.Refuse("Nothing is undone under --read-only.")
	case e.Record != nil && e.Record.Status == journal.Pending && !e.Record.Running:
		host.Refuse("This transaction is unfinished. The doctor (esc, then D) settles it.")
	case err != nil:
		host.Fail(err.Error())
	case e.Record != nil:
		review.Open(host, undoRequest(e.Record, keepFiles))
	default:
		review.Open(host, undoVersionRequest(e.Entry))
	}
}

func undoVersionRequest(version *timeline.Entry) review.Request {
	return review.Request{
		Title: "Undo", Command: "undo " + termtext.Line(version.Name),
		Propose: func(ctx context.Context, _ *ui.Job, s *stage.Stage, w *pipeline.Write) error {
			w.Session.Protect(s.Target, s.Base)
			found, err := history.FindVersionWrite(ctx, w.Session, s.Target, version.Version)
			if err != nil {
				return err
			}
			if found.Transaction != nil {
				return fmt.Errorf("transaction %s wrote this version. Undo that, with its files and its other states", found.Transaction.ID)
			}
			return restore.Undo(ctx, w, found, nil)
		},
	}
}

func undoRequest(r *journal.Record, keepFiles bool) review.Request {
	command := "undo " + r.ID
	if keepFiles {
		command += " --keep-files"
	}
	return review.Request{
		Title: "Undo", Command: command,
		Targets: func(ctx context.Context, sess *session.Session) ([]locate.Target, error) {
			return txn.UndoTargets(r, sess.Named(ctx))
		},
		Propose: func(ctx context.Context, _ *ui.Job, _ *stage.Stage, w *pipeline.Write) error {
			// Someone may have undone it since the list was read.
			records, _ := w.Journal().List(r.States[0].Location) // those that can be read
			if err := history.CheckUndoable(r, txn.UndoneBy(records)[r.ID]); err != nil {
				return err
			}
			return w.Undo(ctx, r, keepFiles, nil)
		},
	}
}
