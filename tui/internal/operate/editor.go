package operate

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/op"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// rewriting is one object's text, edited until it is staged or given up.
type rewriting struct {
	*operator
	ref    statefile.Ref
	source *statefile.State // what the text was taken from
	file   *workbench.EditFile
}

func (o *operator) rewrite(sel ui.Selection) {
	(&rewriting{operator: o, ref: sel.Object.Ref(), source: o.host.Stage().Working}).edit()
}

func (r *rewriting) edit() {
	s := r.host.Stage()
	r.host.Block("Editing", func(ctx context.Context, job *ui.Job) (func(), error) {
		if err := r.createFile(s); err != nil {
			return nil, err
		}
		saved, err := r.file.Edit(ctx, func(editor *exec.Cmd) error { return r.runInTerminal(ctx, job, editor) })
		then := func() { r.host.Notify("Nothing was changed.") }
		if err == nil && saved != nil {
			then, err = r.stageText(s, saved)
		}
		switch {
		case err == nil:
			return then, r.file.Remove()
		case !r.file.Changed():
			return nil, errors.Join(err, r.file.Remove())
		}
		reason := s.Bench.Describe(ctx, err)
		return func() { r.refused(reason) }, nil
	})
}

func (r *rewriting) createFile(s *stage.Stage) error {
	if _, err := s.Draft(); err != nil || r.file != nil {
		return err
	}
	text, err := op.Rewrite{Address: r.ref.Addr.String(), Deposed: r.ref.Deposed}.Original(r.source)
	if err == nil {
		r.file, err = workbench.NewEditFile(text)
	}
	return err
}

func (r *rewriting) stageText(s *stage.Stage, saved []byte) (then func(), err error) {
	patch, notes, err := op.NewPatch(r.source, r.ref, saved, s.Secrets)
	if err != nil {
		return nil, err
	}
	step := newStep("edit "+r.ref.String(), patch)
	next, err := s.Add(step)
	if errors.Is(err, stage.ErrNoEffect) {
		return func() { r.host.Notify("Nothing was changed.") }, nil
	}
	return func() {
		r.host.SetStage(next)
		if r.staged(step, ""); len(notes) > 0 {
			r.host.Tell("Note", render.Text(strings.Join(notes, "\n")))
		}
	}, err
}

// refused leaves the file where it is, unless the user says otherwise.
func (r *rewriting) refused(reason string) {
	r.host.Offer("Not staged", problem(reason)+"\nYour text may hold secrets. It is kept, until you discard it, in\n"+render.Line(r.file.Path),
		ui.Answer{Binding: ui.Key("edit again", "e", "E"), Run: r.edit},
		ui.Answer{Binding: ui.Key("discard", "d"), Run: func() {
			r.host.Block("Discarding", func(context.Context, *ui.Job) (func(), error) { return nil, r.file.Remove() })
		}})
}

// runInTerminal has the program lend its terminal to the editor, and waits for that to end.
func (r *rewriting) runInTerminal(ctx context.Context, job *ui.Job, editor *exec.Cmd) error {
	defer workbench.LeaveInterrupts(ctx)()
	loan, done := &terminalLoan{editor: editor}, make(chan error, 1)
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
