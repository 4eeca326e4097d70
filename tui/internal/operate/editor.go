package operate

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/interrupt"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/write/extedit"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// rewriting is the text of one attribute or object, edited until it is staged or given up.
type rewriting struct {
	*operator
	file *extedit.File
	step func(saved []byte) (_ stage.Step, notes []string, _ error)
}

func (o *operator) rewrite(sel ui.Selection) {
	if o.refuseKeyless(sel) || o.refuseStoredType(sel) {
		return
	}
	s := o.host.Stage()
	r := &rewriting{operator: o}
	o.host.Block("Editing", func(ctx context.Context, job *ui.Job) (func(), error) {
		if _, err := s.Draft(); err != nil {
			return nil, err
		}
		open := r.openObject
		if len(sel.Path) > 0 {
			open = r.openValue
		}
		if err := open(s, sel); err != nil {
			return nil, err
		}
		return r.edit(ctx, job, s)
	})
}

func (r *rewriting) openObject(s *stage.Stage, sel ui.Selection) error {
	ref := sel.Object.Ref()
	r.step = func(saved []byte) (stage.Step, []string, error) {
		patch, notes, err := op.NewPatch(s.Working, ref, saved, s.Secrets)
		return newStep("edit "+ref.String(), patch), notes, err
	}
	text, err := op.Rewrite{Address: ref.Addr.String(), Deposed: ref.Deposed}.Original(s.Working)
	if err == nil {
		r.file, err = extedit.NewFile(s.Target, text)
	}
	return err
}

func (r *rewriting) openValue(s *stage.Stage, sel ui.Selection) error {
	file, err := extedit.NewValueFile(s.Target, sel.Object, sel.Path)
	r.file, r.step = file.File, func(saved []byte) (stage.Step, []string, error) {
		return setStep(sel.Object.Ref(), sel.Path, file.Literal(saved)), nil, nil
	}
	return err
}

func (r *rewriting) edit(ctx context.Context, job *ui.Job, s *stage.Stage) (func(), error) {
	saved, err := r.file.Edit(ctx, func(editor *exec.Cmd) error { return r.runInTerminal(ctx, job, editor) })
	then := r.unchanged
	if err == nil && saved != nil {
		then, err = r.stageText(s, saved)
	}
	switch {
	case err == nil:
		return then, r.file.Remove()
	case !r.file.Changed():
		return nil, errors.Join(err, r.file.Remove())
	}
	if r.file.Path != "" {
		r.host.Kept(r.file.Path) // After a signal, no dialog is left to say so.
	}
	reason := s.Session.Describe(ctx, err)
	return func() { r.refused(s, reason) }, nil
}

func (r *rewriting) unchanged() { r.host.Notify("Nothing was changed.") }

func (r *rewriting) stageText(s *stage.Stage, saved []byte) (then func(), err error) {
	step, notes, err := r.step(saved)
	if err != nil {
		return nil, err
	}
	next, err := s.Add(step)
	if errors.Is(err, stage.ErrNoEffect) {
		return r.unchanged, nil
	}
	return func() {
		r.host.SetStage(next)
		r.staged("")
		if len(notes) > 0 {
			r.host.Tell("Note", termtext.Text(strings.Join(notes, "\n")))
		}
	}, err
}

// refused leaves the file where it is, unless the user says otherwise.
func (r *rewriting) refused(s *stage.Stage, reason string) {
	kept := "Your text may hold secrets. It is kept, until you discard it, in\n" + termtext.Line(r.file.Path)
	if r.file.Path == "" {
		kept = "The state is encrypted, so your text is lost unless you edit it again."
	}
	r.host.Offer("Not staged", problem(reason)+"\n"+kept,
		ui.Answer{Binding: ui.Key("edit again", "e", "E"), Run: func() {
			r.host.Block("Editing", func(ctx context.Context, job *ui.Job) (func(), error) { return r.edit(ctx, job, s) })
		}},
		ui.Answer{Binding: ui.Key("discard", "d"), Run: func() {
			r.host.Block("Discarding", func(context.Context, *ui.Job) (func(), error) { return nil, r.file.Remove() })
		}})
}

// runInTerminal has the program lend its terminal to the editor, and waits for that to end.
func (r *rewriting) runInTerminal(ctx context.Context, job *ui.Job, editor *exec.Cmd) error {
	defer interrupt.LeaveToChild(ctx)()
	loan := &terminalLoan{editor: editor}
	done := make(chan error, 1)
	job.Post(func() { r.host.Run(tea.Exec(loan, func(err error) tea.Msg { done <- err; return nil })) })
	select {
	case err := <-done:
		return err
	case <-ctx.Done(): // The editor may never start. One that has is given the time to save.
		loan.running.Lock()
		defer loan.running.Unlock()
		return ctx.Err()
	}
}

type terminalLoan struct {
	editor  *exec.Cmd
	running sync.Mutex
}

func (l *terminalLoan) SetStdin(in io.Reader)   { l.editor.Stdin = in }
func (l *terminalLoan) SetStdout(out io.Writer) { l.editor.Stdout = out }
func (l *terminalLoan) SetStderr(out io.Writer) { l.editor.Stderr = out }

func (l *terminalLoan) Run() error {
	l.running.Lock()
	defer l.running.Unlock()
	return l.editor.Run()
}
