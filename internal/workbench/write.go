package workbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Verifier checks one side of a Write.
type Verifier func(context.Context, *txn.Side, *tfrun.Runner, verify.Request) (*verify.Verdict, error)

// WriteOptions apply to one Write.
type WriteOptions struct {
	// Command is what the journal and the lock say of the write. It must hold no secret.
	Command     string
	DryRun      bool
	LockTimeout time.Duration
	// Policy is the user's own choice; "" leaves it to the command and the state.
	Policy verify.Policy
	// Screen returns where the write tells its story, in Style.
	Screen func() io.Writer
	Style  render.Style
	// Ask gets consent for what the question "write this?" does not cover.
	Ask consent.Asker
}

// Write is one transaction: propose on its sides, then Present, Verify and Store. A proposer may set the fields below.
type Write struct {
	*txn.Txn
	WriteOptions
	Bench *Bench

	// Intent is what the write means to do to the plan. Policy overrides its policy.
	Intent verify.Request
	// Verifier replaces Side.Verify.
	Verifier Verifier
	// Notes follow the change on the screen.
	Notes   []string
	Reverts string
	// Hidden is an attribute that the preview masks, whatever the state says of it.
	Hidden statefile.Path
	// Condensed counts a file's new lines and the state's changes, which the proposer has told of itself.
	Condensed bool

	Verdicts map[*txn.Side]*verify.Verdict
	// Record is set once the write has happened.
	Record *journal.Record
}

// TxnOptions are the options of a transaction on the Bench's journal.
func (b *Bench) TxnOptions(ctx context.Context, opts WriteOptions) (txn.Options, error) {
	j, err := b.Journal()
	return txn.Options{
		Journal: j, Command: opts.Command, Version: b.Version, LockTimeout: opts.LockTimeout,
		DryRun: opts.DryRun, Locate: b.Named(ctx), Relative: b.firstRead(),
		Waiting: func(locked *backend.LockedError) {
			b.Warnf("waiting up to %s for the lock: %s", opts.LockTimeout, locked.Held())
		},
	}, err
}

// Begin starts a Write on states that are written in the order given. The caller must Close it.
func (b *Bench) Begin(ctx context.Context, opts WriteOptions, targets ...locate.Target) (*Write, error) {
	txnOptions, err := b.TxnOptions(ctx, opts)
	if err != nil {
		return nil, err
	}
	w := &Write{WriteOptions: opts, Bench: b, Verdicts: map[*txn.Side]*verify.Verdict{}}
	w.Verifier = func(ctx context.Context, side *txn.Side, runner *tfrun.Runner, request verify.Request) (*verify.Verdict, error) {
		return side.Verify(ctx, runner, request)
	}
	if w.Txn, err = txn.Begin(ctx, txnOptions, targets...); err != nil {
		return nil, err
	}
	for _, settled := range w.Settled {
		b.Warnf("%s", settled)
	}
	return w, nil
}

// Present prints the proposals, and all that must be known of them.
func (w *Write) Present(ctx context.Context) error {
	for _, side := range w.Sides {
		if side.Candidate != nil {
			w.Bench.Protect(side.Target, side.Candidate)
		}
		if err := w.Show(side); err != nil {
			return err
		}
		w.noteWarnings(side)
		for _, caveat := range Caveats(side.Target) {
			w.Bench.Warnf("%s", caveat)
		}
		if warning, err := side.CheckWorkspaces(ctx); err != nil {
			return err
		} else if warning != "" {
			w.Notes = append(w.Notes, warning)
		}
	}
	w.PrintNotes()
	return nil
}

// Verify plans each side, and prints and keeps its verdict. An error means that one was not reached; see Objection.
func (w *Write) Verify(ctx context.Context) error {
	request := w.Intent
	request.Policy = cmp.Or(w.Policy, request.Policy)
	clear(w.Verdicts)
	for _, side := range w.Sides {
		verdict, err := w.Verifier(ctx, side, w.Bench.Runner(side.Target), request)
		if err != nil {
			return err
		}
		w.Verdicts[side] = verdict
		if len(w.Sides) > 1 {
			fmt.Fprintf(w.Screen(), "%s: ", render.Line(w.Bench.ShortPath(side.Target.Store.Location())))
		}
		if err := render.Verdict(w.Screen(), w.Style, verdict); err != nil {
			return err
		}
	}
	return nil
}

// LeaveUnchanged ends a Write that has nothing to store. Blocks that were there already must still do their work.
func (w *Write) LeaveUnchanged(ctx context.Context) error {
	w.PrintNotes()
	if w.Intent.Averts != nil {
		if err := w.Verify(ctx); err != nil {
			return fmt.Errorf("the blocks could not be verified: %w", err)
		}
		if err := w.Objection(); err != nil {
			return err
		}
	}
	fmt.Fprintln(w.Screen(), "Nothing to change.")
	return nil
}

// Objection is nil once every side has a verdict that allows the write.
func (w *Write) Objection() error {
	var objections []error
	for _, side := range w.Sides {
		if w.Verdicts[side] == nil {
			return errors.New("the change has not been verified")
		}
		objections = append(objections, w.Verdicts[side].Err())
	}
	return errors.Join(objections...)
}

// Store commits the proposals, unless there is an Objection.
func (w *Write) Store(ctx context.Context) (err error) {
	if err := w.Objection(); err != nil {
		return err
	}
	var verdicts []*verify.Verdict
	for _, side := range w.Sides {
		verdicts = append(verdicts, w.Verdicts[side])
	}
	w.Record, err = w.Commit(ctx, txn.CommitOptions{Verification: Summarize(verdicts), Reverts: w.Reverts})
	return err
}

// Caveats are the promises that a state's backend does not keep.
func Caveats(target locate.Target) []string {
	if store, ok := target.Store.(backend.Caveated); ok {
		return store.Caveats()
	}
	return nil
}

// Summarize adds to the journal's summary what a command knows beyond the plan.
func Summarize(verdicts []*verify.Verdict) journal.Verification {
	summary := txn.Summarize(verdicts...)
	note := func(text string) { summary.Summary = strings.TrimPrefix(summary.Summary+"; "+text, "; ") }
	for _, verdict := range verdicts {
		if len(verdict.PlannedAlone) > 0 {
			note("a plan left " + render.Some(verdict.PlannedAlone, 5) + " alone, and the rest was not judged")
		}
		if len(verdict.Unverified) > 0 {
			summary.Verified = false
			note("unverified: nothing showed that " + render.Some(verdict.Unverified, 5) + " exists")
		}
	}
	return summary
}
