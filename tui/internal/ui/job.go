package ui

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Call is a message that runs on the program's goroutine.
type Call func()

// Crash is a message that ends the program, once the terminal is restored.
type Crash struct{ Err error }

// Work runs on its own goroutine, where it must not touch a screen or the Host. What it returns runs on
// the program's goroutine, if it is not nil, even with an error. The error is then shown, without secrets.
type Work func(ctx context.Context, job *Job) (then func(), err error)

// Job is Work in progress.
type Job struct {
	// Label and Detail are for the status line. A job with no Label is not shown, nor is its error.
	Label, Detail string
	// Blocks means that keys wait until the job has ended.
	Blocks bool
	Cancel context.CancelFunc

	host *Host
}

// Jobs returns those that are running, oldest first.
func (h *Host) Jobs() []*Job { return h.jobs }

// Block is Start for short work whose result the next key depends on.
func (h *Host) Block(label string, work Work) { h.Start(label, work).Blocks = true }

// Start runs work in the background.
func (h *Host) Start(label string, work Work) *Job {
	ctx, cancel := context.WithCancel(h.ctx)
	job := &Job{Label: label, Cancel: cancel, host: h}
	sess := h.Session
	if h.stage != nil {
		sess = h.stage.Session
	}
	h.jobs = append(h.jobs, job)
	h.workers.Go(func() {
		defer cancel()
		defer func() {
			if cause := recover(); cause != nil {
				h.send(Crash{fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())})
			}
		}()
		then, err := work(ctx, job)
		var failure string
		if err != nil && label != "" && !errors.Is(err, context.Canceled) {
			failure = sess.Describe(ctx, err)
		}
		job.Post(func() {
			h.jobs = slices.DeleteFunc(slices.Clone(h.jobs), func(other *Job) bool { return other == job })
			if then != nil {
				then()
			}
			if failure != "" {
				h.Fail(failure)
			}
		})
	})
	return job
}

// Fail shows an error that holds no secret: on the status line if it is short, and otherwise in a dialog.
func (h *Host) Fail(text string) {
	const longestLine = 76
	if len(text) <= longestLine && !strings.Contains(text, "\n") {
		h.Refuse(text)
		return
	}
	h.Tell("Error", termtext.Text(text))
}

// Post runs call on the program's goroutine. Only the job's Work may use it.
func (j *Job) Post(call func()) { j.host.send(Call(call)) }

// Say sets the job's Detail, from its Work.
func (j *Job) Say(detail string) { j.Post(func() { j.Detail = detail }) }

// Listener shows Terraform's progress as the job's Detail, and warnings on the status line.
func (j *Job) Listener() session.Listener {
	return session.Listener{
		Progress: func(e tfrun.Event) { j.Say(planreport.Event(e)) },
		Warning:  func(text string) { j.Post(func() { j.host.Refuse(text) }) },
	}
}

// Ask is Choose from a job's Work, which waits for the answer. It is -1 for none.
func (j *Job) Ask(ctx context.Context, title, text string, choices []string) (int, error) {
	answer := make(chan int, 1)
	dialog := newChoice(j.host, title, text, choices, func(i int) { answer <- i })
	j.Post(func() { j.host.Open(dialog) })
	select {
	case i := <-answer:
		return i, nil
	case <-ctx.Done():
		j.Post(func() { j.host.Close(dialog) })
		return -1, ctx.Err()
	}
}
