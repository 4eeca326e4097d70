package setwrite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Finder gives the states of a write.
type Finder func(context.Context, *session.Session) ([]locate.Target, error)

// Edit is one write through the pipeline.
type Edit struct {
	// Targets is called for the preview, and again for the write.
	Targets Finder
	// Propose fills the write, and may add to the Change. Its report is kept beside any Document.
	Propose func(ctx context.Context, w *pipeline.Write, c *Change) (report any, err error)
}

// On is the Targets of an Edit of one state.
func On(target locate.Target) Finder {
	return func(context.Context, *session.Session) ([]locate.Target, error) { return []locate.Target{target}, nil }
}

// EditState is the Prepare of a change to a member's stored state.
func (r *Run) EditState(ctx context.Context, sess *session.Session, m stateset.Member, propose func(context.Context, *pipeline.Write) (report any, err error)) (Change, error) {
	return r.Edit(ctx, sess, Edit{Targets: On(m.Target), Propose: func(ctx context.Context, w *pipeline.Write, _ *Change) (any, error) {
		if err := m.Check(w.Sides[0].Stored); err != nil {
			return nil, err
		}
		return propose(ctx, w)
	}})
}

// Edit proposes, previews and verifies a write, with no lock. The Change's Write stores those very bytes.
func (r *Run) Edit(ctx context.Context, sess *session.Session, edit Edit) (c Change, err error) {
	var screen strings.Builder
	w, err := r.begin(ctx, sess, edit.Targets, &screen)
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	report, err := edit.Propose(ctx, w, &c)
	if err == nil && w.Changed() {
		err = w.Advised(w.Review(ctx))
		c.describe(w)
		c.Detail = screen.String()
	}
	if r.Document != nil {
		c.Document = r.Document(w)
		c.Report = report
	}
	if err != nil || !w.Changed() {
		return c, err
	}
	parked, err := w.Park(r.shelf)
	if err != nil {
		return c, err
	}
	c.Write = r.writer(edit.Targets, parked, w.Reverts)
	return c, nil
}

// begin starts a write with no lock, whose story goes to screen. With a nil screen it takes the lock, and tells nothing.
func (r *Run) begin(ctx context.Context, sess *session.Session, find Finder, screen io.Writer) (*pipeline.Write, error) {
	targets, err := find(ctx, sess)
	if err != nil {
		return nil, err
	}
	opts := r.Options.Options
	opts.LockLate = screen != nil
	if screen == nil || !r.Verbose {
		screen = io.Discard
	}
	opts.Screen = func() io.Writer { return screen }
	return pipeline.Begin(ctx, sess, opts, targets...)
}

// writer is a function of its own, so that it cannot hold on to the preview's states.
func (r *Run) writer(find Finder, parked *txn.Parked, reverts string) func(context.Context, *session.Session, *Change) error {
	return func(ctx context.Context, sess *session.Session, c *Change) (err error) {
		w, err := r.begin(ctx, sess, find, nil)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, w.Close()) }()
		if err := w.Unpark(parked); err != nil {
			return err
		}
		for _, side := range w.Sides {
			_, _ = w.State(side) // for its secrets; it need not parse
		}
		w.Reverts = reverts
		err = w.Store(ctx)
		if w.Record != nil {
			c.Transactions = append(c.Transactions, w.Record.ID)
		}
		return err
	}
}

// describe adds what a reviewed write does, in words that alike writes to other states share.
func (c *Change) describe(w *pipeline.Write) {
	var verdicts []*verify.Verdict
	for _, side := range w.Sides {
		for _, file := range side.Files {
			c.Kinds = append(c.Kinds, fmt.Sprintf("~ %s a file of the configuration", pipeline.FileAction(file)))
		}
		if side.Candidate != nil {
			c.Kinds = append(c.Kinds, kindsOf(w, side)...)
		} else if side.Changed() && len(side.Files) == 0 {
			c.Kinds = append(c.Kinds, "~ the stored bytes, or their digest")
		}
		verdicts = append(verdicts, side.Verdict)
	}
	for _, note := range w.Notes {
		headline, _, lists := strings.Cut(note, ":\n")
		if lists && w.Condensed {
			note = headline + "."
		}
		for _, side := range w.Sides {
			note = strings.ReplaceAll(note, side.Target.Store.Location(), "the state")
		}
		c.Notes = append(c.Notes, note)
	}
	c.Judge(verdicts...)
}

func kindsOf(w *pipeline.Write, side *txn.Side) (kinds []string) {
	before, err := side.State()
	if err == nil && before.Version() != side.Candidate.Version() {
		kinds = append(kinds, fmt.Sprintf("~ format version %d -> %d", before.Version(), side.Candidate.Version()))
	}
	if !w.Condensed {
		kinds = append(kinds, w.Preview(side).Kinds()...)
	}
	return kinds
}

// Judge sets Level and Verdict from the worst of some verdicts. A nil one counts for nothing.
func (c *Change) Judge(verdicts ...*verify.Verdict) {
	var levels []verify.Level
	for _, verdict := range verdicts {
		if verdict != nil {
			levels = append(levels, verdict.Level)
		}
	}
	if len(levels) == 0 {
		return
	}
	c.Level = verify.Worst(levels...)
	var text strings.Builder
	for _, verdict := range verdicts {
		var own strings.Builder
		switch {
		case verdict == nil:
		case verdict.Level == verify.Verified && c.Level == verify.Verified:
			fmt.Fprintln(&own, planreport.Headline(termtext.Style{}, verdict)) // What was pending before is not this write's.
		case verdict.Level != verify.Verified:
			_ = planreport.Verdict(&own, termtext.Style{}, verdict) // A Builder takes all.
		}
		if !strings.Contains(text.String(), own.String()) {
			text.WriteString(own.String())
		}
	}
	c.Verdict = strings.TrimSpace(text.String())
}
