package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func (e entry) show(host *ui.Host) {
	p := &page{host: host, keys: e.keys, press: e.press}
	if e.Record != nil {
		p.open("Transaction "+e.Record.ID, func(ctx context.Context, sess *session.Session, _ locate.Target) (string, error) {
			return e.describe(ctx, sess)
		})
		return
	}
	p.open(e.Entry.Label(), func(ctx context.Context, sess *session.Session, target locate.Target) (string, error) {
		changes, err := e.Entry.Preview(ctx, sess, target)
		if err != nil {
			return "", err
		}
		var out strings.Builder
		fmt.Fprintln(&out, stamp(e.Entry), changes.Summary()+".")
		err = changes.Text(&out, ui.Colours, preview.Full)
		return abridge(out.String(), compareCopies), err
	})
}

const compareCopies = "`tfsurgeon diff` compares two copies."

// stamp starts the page of a copy.
func stamp(e *timeline.Entry) string {
	return ui.Bold.Render("Serial " + e.SerialText() + ", " + e.TimeText() + ":")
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
	for _, state := range e.Record.States {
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
	for _, file := range e.Record.Files {
		if err := showFile(&out, sess, j, e.Record, file); err != nil {
			warn(err)
		}
	}
	text := abridge(out.String(), "`tfsurgeon history "+e.Record.ID+"` prints it.")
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
func abridge(text, otherWay string) string {
	const longest = 512 << 10
	if len(text) <= longest {
		return text
	}
	return text[:strings.LastIndexByte(text[:longest], '\n')+1] + ui.Yellow.Render("The rest is too long to show. "+otherWay) + "\n"
}
