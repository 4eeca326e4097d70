package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// try is one transaction, from its proposal to its commit, with a scratch copy of its own.
type try struct {
	stage   *stage.Stage
	request Request
	judging judging
	story   ui.Story
	// preface says why the try before this one was not written.
	preface string

	mu     sync.Mutex // held by the job that works on the rest
	job    *ui.Job
	sess   *session.Session
	write  *pipeline.Write
	closed bool
	// conclusion is what the request's Conclude printed.
	conclusion string
}

func newTry(s *stage.Stage, request Request, how judging) *try {
	t := &try{stage: s, request: request, judging: how}
	t.sess = s.Fork(session.Listener{
		Progress: func(e tfrun.Event) { t.job.Say(planreport.Event(e)) },
		Warning:  t.story.Warn,
	}, request.Settings...)
	return t
}

func (t *try) run(ctx context.Context, job *ui.Job, step func(context.Context) (phase, error)) (phase, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.job = job
	if t.closed {
		return failed, context.Canceled
	}
	t.story.Mark()
	reached, err := step(ctx)
	if err != nil {
		t.story.Fail(ctx, t.sess, err)
	}
	return reached, err
}

func (t *try) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	if t.write != nil {
		_ = t.write.Close() // Only store takes a lock, and it reports its own failure to unlock.
	}
	t.sess.Close()
}

func (t *try) prepare(ctx context.Context) (_ phase, err error) {
	if t.preface != "" {
		fmt.Fprintf(&t.story, "%s %s\n\n", ui.Yellow.Render("Stopped:"), termtext.Text(t.preface))
	}
	targets := []locate.Target{t.stage.Target}
	if t.request.Targets != nil {
		if targets, err = t.request.Targets(ctx, t.sess); err != nil {
			return failed, err
		}
	}
	if t.write, err = pipeline.Begin(ctx, t.sess, pipeline.Options{
		Command: "tfsurgeon tui: " + t.request.Command, LockLate: true, Ask: t.job.Consent(t.sess),
		Screen: func() io.Writer { return &t.story }, Style: ui.Colours,
	}, targets...); err != nil {
		return failed, err
	}
	t.judging.applyTo(t.write)
	if err := t.request.Propose(ctx, t.job, t.stage, t.write); err != nil {
		return failed, err
	}
	if !t.write.Changed() {
		if err := t.write.LeaveUnchanged(ctx); err != nil {
			return failed, err
		}
		t.conclude()
		return unchanged, nil
	}
	if err := t.write.Present(ctx); err != nil {
		return failed, err
	}
	return shown, nil
}

// verify follows the verdict with the cause of each change that the plan makes.
func (t *try) verify(ctx context.Context) (phase, error) {
	if t.request.Staged {
		t.sess.Close() // The configuration is often edited while the review is open, so no earlier copy of it will do.
	}
	if err := t.write.Verify(ctx); ctx.Err() != nil {
		return shown, ctx.Err()
	} else if err != nil {
		return failed, fmt.Errorf("the change could not be verified (the policy off, under p, skips the plan): %w", err)
	}
	for _, side := range t.write.Sides {
		if plan := side.Verdict.Plan; plan != nil {
			t.explain(ctx, side, plan)
		}
	}
	if ctx.Err() != nil {
		return shown, ctx.Err()
	}
	if err := t.write.Objection(); errors.As(err, new(*tfrun.Error)) || errors.As(err, new(*tfrun.MissingBinaryError)) {
		return refused, err
	} else if err != nil {
		fmt.Fprintln(&t.story, ui.Red.Render("Refused:"), termtext.Text(t.sess.Describe(ctx, err)))
		return refused, nil
	}
	return allowed, nil
}

func (t *try) explain(ctx context.Context, side *txn.Side, plan *tfplan.Plan) {
	if len(plan.Changes) == 0 {
		return
	}
	report, err := t.write.Explain(ctx, side, plan)
	if err == nil {
		fmt.Fprintln(&t.story)
		err = report.Write(&t.story, ui.Colours)
	}
	if err != nil && ctx.Err() == nil {
		t.sess.Warnf("the plan could not be explained: %s", t.sess.Describe(ctx, err))
	}
}

// question is asked between jobs, once every side has its verdict.
func (t *try) question() string {
	var lines []string
	for _, side := range t.write.Sides {
		what := "the state stays as it is"
		if side.Candidate != nil {
			what = pipeline.HeaderChange(side)
		}
		if len(side.Files) > 0 {
			what += "; " + termtext.Count(len(side.Files), "file")
		}
		lines = append(lines, fmt.Sprintf("%s: %s. %s", termtext.Line(t.sess.ShortPath(side.Target.Store.Location())), termtext.Line(what), standing(side.Verdict)))
	}
	return strings.Join(lines, "\n")
}

// standing repeats the verdict, which may have scrolled out of sight.
func standing(verdict *verify.Verdict) string {
	text := planreport.Headline(ui.Colours, verdict) + "\n" + planreport.Warning(ui.Colours, verdict)
	return strings.TrimSuffix(text, "\n")
}

func (t *try) store(ctx context.Context, host *ui.Host) (phase, error) {
	if err := t.write.Lock(ctx); errors.As(err, new(*backend.LockedError)) {
		return allowed, err // It may be tried again as it is.
	} else if err != nil {
		return failed, err
	}
	for _, settled := range t.write.Settled {
		t.sess.Warnf("%s", settled)
	}
	err := t.write.Store(ctx)
	if t.write.Record != nil && t.request.Staged {
		host.Committed(t.write.Record.ID, t.stage)
	} else if t.write.Record != nil {
		host.Committed(t.write.Record.ID, nil)
	}
	if unlockErr := t.write.Close(); unlockErr != nil && err == nil {
		return failed, fmt.Errorf("%w; the change was written, and `tfsurgeon lock` shows what is left of the lock", unlockErr)
	} else if err != nil {
		return failed, errors.Join(err, unlockErr)
	}
	t.conclude()
	return unchanged, nil
}

// conclude keeps the request's last words apart too, since the review closes after a write.
func (t *try) conclude() {
	if t.request.Conclude == nil {
		return
	}
	start := len(t.story.String())
	t.request.Conclude()
	t.conclusion = strings.TrimSpace(t.story.String()[start:])
}

func (t *try) mayHaveWritten() bool { return t.sess.Written.Extent() == journal.SomethingWritten }
