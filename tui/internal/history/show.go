package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// transaction is the screen of one entry.
type transaction struct {
	entry
	host  *ui.Host
	job   *ui.Job
	pager ui.Pager
}

func show(host *ui.Host, e entry) {
	t := &transaction{entry: e, host: host}
	current := host.Stage()
	host.Open(t)
	t.job = host.Start("Comparing", func(ctx context.Context, job *ui.Job) (func(), error) {
		sess := current.Session.Fork(job.Listener())
		defer sess.Close()
		sess.Protect(current.Target, current.Base)
		text, err := e.describe(ctx, sess)
		return func() { t.pager.SetText(text) }, err
	})
}

// describe puts the change first, since that is what one comes for.
func (e entry) describe(ctx context.Context, sess *session.Session) (string, error) {
	j, err := sess.Journal()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	warn := func(err error) {
		fmt.Fprintln(&out, ui.Yellow.Render("Warning:"), termtext.Text(sess.Describe(ctx, err)))
	}
	for _, state := range e.States {
		changes, err := history.RecordedChange(ctx, sess, j, e.Record, state)
		if err != nil {
			warn(err)
			continue
		}
		fmt.Fprintf(&out, "%s %s.\n", ui.Bold.Render(termtext.Line(sess.ShortPath(state.Location))+":"), changes.Summary())
		if !changes.Empty() {
			if err := changes.Text(&out, ui.Colours, preview.Full); err != nil {
				return "", err
			}
		}
	}
	for _, file := range e.Files {
		if err := showFile(&out, sess, j, e.Record, file); err != nil {
			warn(err)
		}
	}
	text := abridge(out.String(), e.ID)
	out.Reset()
	err = history.PrintRecord(&out, j, e.Record, e.undoneBy)
	return text + "\n" + out.String(), err
}

func showFile(out io.Writer, sess *session.Session, j *journal.Journal, r *journal.Record, file journal.File) error {
	before, beforeErr := j.Load(r, file.Before)
	after, afterErr := j.Load(r, file.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return fmt.Errorf("the change to %s cannot be shown: %w", file.Path, err)
	}
	w := pipeline.Write{Session: sess, Options: pipeline.Options{Style: ui.Colours}}
	w.ShowFile(out, txn.FileChange{File: txn.File{Path: file.Path, Content: after, Secret: file.Secret}, Before: before})
	return nil
}

// abridge keeps the pager, which wraps on the program's goroutine, quick.
func abridge(text, id string) string {
	const longest = 512 << 10
	if len(text) <= longest {
		return text
	}
	return text[:strings.LastIndexByte(text[:longest], '\n')+1] + ui.Yellow.Render("The rest is too long to show. `tfsurgeon history "+id+"` prints it.") + "\n"
}

func (t *transaction) Title() string                 { return "Transaction " + termtext.Line(t.ID) }
func (t *transaction) Keys() []key.Binding           { return append(t.undoKeys(t.host), ui.Back) }
func (t *transaction) View(width, height int) string { return t.pager.View(width, height) }
func (t *transaction) Close()                        { t.job.Cancel() }

var backKey = ui.Key("back", "esc", "h", "left")

func (t *transaction) Update(msg tea.Msg) tea.Cmd {
	if ui.Pressed(msg, backKey) {
		t.host.Close(t)
	} else if !t.pager.Update(msg) {
		t.undoOn(t.host, msg)
	}
	return nil
}
