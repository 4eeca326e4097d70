package history

import (
	"context"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

var (
	undoKey      = ui.Key("undo", "u")
	keepFilesKey = ui.Key("undo, keep files", "U")
)

func (e entry) undoKeys(host *ui.Host) []key.Binding {
	switch {
	case host.ReadOnly || history.CheckUndoable(e.Record, e.undoneBy) != nil:
		return nil
	case len(e.Files) > 0:
		return []key.Binding{undoKey, keepFilesKey}
	}
	return []key.Binding{undoKey}
}

// undoOn reviews the undo if msg asks for one.
func (e entry) undoOn(host *ui.Host, msg tea.Msg) {
	if !ui.Pressed(msg, undoKey, keepFilesKey) {
		return
	}
	switch err := history.CheckUndoable(e.Record, e.undoneBy); {
	case host.ReadOnly:
		host.Refuse("Nothing is undone under --read-only.")
	case e.Status == journal.Pending && !e.Running:
		host.Refuse("This transaction is unfinished. The doctor (esc, then D) settles it.")
	case err != nil:
		host.Fail(err.Error())
	default:
		review.Open(host, undoRequest(e.Record, ui.Pressed(msg, keepFilesKey)))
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
