// Package pipeline takes every write through the same steps: begin, propose, present, verify and store.
// Commands, scripts and the TUI differ only in what they propose, and in how they ask.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options apply to one Write.
type Options struct {
	// Command is what the journal and the lock say of the write. It must hold no secret.
	Command     string
	DryRun      bool
	LockTimeout time.Duration
	// LockLate reads without a lock, which the front end takes with Lock before it stores. Unlike a dry run, it needs consent.
	LockLate bool
	// Policy is the user's own choice; "" leaves it to the command and the state.
	Policy verify.Policy
	// AllowUnverified and AllowOutputChanges are the user's word, as the flags of those names give it.
	AllowUnverified, AllowOutputChanges bool
	Refresh                             verify.Refresh
	// ReuseSource takes a state that a migration left behind into use again.
	ReuseSource bool
	// Run is that of txn.Options.
	Run string
	// Screen returns where the write tells its story, in Style.
	Screen func() io.Writer
	Style  termtext.Style
	// Ask gets consent for what the question "write this?" does not cover.
	Ask consent.Asker
}

// Write is one transaction: propose on its sides, then Present, Verify and Store. A proposer may set the fields below.
type Write struct {
	*txn.Txn
	Options
	Session *session.Session

	// Names, if they are set, stand for the sides in place of their locations.
	Names map[*txn.Side]string
	// Notes follow the change on the screen.
	Notes   []string
	Reverts string
	// Hidden are attributes that the preview masks, whatever the state says of them.
	Hidden []statefile.Path
	// Condensed counts a file's new lines and the state's changes, which the proposer has told of itself.
	Condensed bool

	// Advise may replace, with anything but "", the usual advice on a verdict of Failed.
	Advise func(*verify.Verdict) string
	// Record is set once the write has happened.
	Record *journal.Record
}

// Runner is a front end's way through one write: it begins it on the targets, lets propose fill it, and shows, verifies, asks and stores.
type Runner func(ctx context.Context, targets []locate.Target, propose func(context.Context, *Write) error) error

// TxnOptions are the options of a transaction on the Session's journal.
func TxnOptions(ctx context.Context, sess *session.Session, opts Options) (txn.Options, error) {
	j, err := sess.Journal()
	return txn.Options{
		Journal: j, Command: opts.Command, Version: sess.Version, LockTimeout: opts.LockTimeout,
		DryRun: opts.DryRun || opts.LockLate, Tally: &sess.Written, Locate: sess.Named(ctx), Relative: sess.FirstRead(),
		ReuseSource: opts.ReuseSource, Run: opts.Run,
		Waiting: func(locked *backend.LockedError) {
			sess.Warnf("waiting up to %s for the lock: %s", opts.LockTimeout, locked.Held())
		},
	}, err
}

// Begin starts a Write on states that are written in the order given. The caller must Close it.
func Begin(ctx context.Context, sess *session.Session, opts Options, targets ...locate.Target) (*Write, error) {
	txnOptions, err := TxnOptions(ctx, sess, opts)
	if err != nil {
		return nil, err
	}
	owned := make([]locate.Target, len(targets))
	for i, target := range targets {
		owned[i] = sess.WithOwner(ctx, target)
	}
	w := &Write{Options: opts, Session: sess}
	if w.Txn, err = txn.Begin(ctx, txnOptions, owned...); err != nil {
		return nil, err
	}
	for _, settled := range w.Settled {
		sess.Warnf("%s", settled)
	}
	return w, nil
}

// Present prints the proposals, and all that must be known of them.
func (w *Write) Present(ctx context.Context) error {
	for _, side := range w.Sides {
		if side.Candidate != nil {
			w.Session.Protect(side.Target, side.Candidate)
		}
		if err := w.Show(side); err != nil {
			return err
		}
		w.noteWarnings(side)
		for _, caveat := range backend.CaveatsOf(side.Target.Store) {
			w.Session.Warnf("%s", caveat)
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

// Verify judges each side, and prints its verdict. An error means that one was not reached; see Objection.
func (w *Write) Verify(ctx context.Context) error {
	how := txn.VerifyOptions{
		Policy: w.Policy, Refresh: w.Refresh, AllowUnverified: w.AllowUnverified, AllowOutputChanges: w.AllowOutputChanges,
		Runner: w.Session.Runner, Protect: w.Session.Protect,
	}
	for _, side := range w.Sides {
		side.Verdict = nil
	}
	for _, side := range w.Sides {
		if err := side.Verify(ctx, how); err != nil {
			return w.about(side, err)
		}
		if name := w.Name(side); name != "" {
			fmt.Fprintf(w.Screen(), "%s: ", name)
		}
		if err := planreport.Verdict(w.Screen(), w.Style, side.Verdict); err != nil {
			return err
		}
	}
	return nil
}

// Review presents and verifies the proposals. It is nil if they may be stored.
func (w *Write) Review(ctx context.Context) error {
	if err := w.Present(ctx); err != nil {
		return err
	}
	if err := w.Verify(ctx); err != nil {
		return fmt.Errorf("the change could not be verified (--verify=off skips the plan): %w", err)
	}
	return w.Objection()
}

// Name tells a side from the others, for a terminal. It is "" for a command's only side.
func (w *Write) Name(side *txn.Side) string {
	if w.Names == nil && len(w.Sides) == 1 {
		return ""
	}
	return termtext.Line(cmp.Or(w.Names[side], w.Session.ShortPath(side.Target.Store.Location())))
}

func (w *Write) about(side *txn.Side, err error) error {
	if name := w.Name(side); name != "" && err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

// LeaveUnchanged ends a Write that has nothing to store. Blocks that were there already must still do their work.
func (w *Write) LeaveUnchanged(ctx context.Context) error {
	w.PrintNotes()
	if w.Sides[0].Purpose.Averts != nil {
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

// Objection is nil unless a verdict forbids the write.
func (w *Write) Objection() error {
	var objections []error
	for _, side := range w.Sides {
		if side.Verdict != nil {
			objections = append(objections, w.about(side, side.Verdict.Err()))
		}
	}
	return errors.Join(objections...)
}

// Store commits the proposals, if every side that changes has a verdict that allows it.
func (w *Write) Store(ctx context.Context) (err error) {
	w.Record, err = w.Commit(ctx, txn.CommitOptions{Reverts: w.Reverts})
	if err == nil && w.Record != nil {
		if err := w.noteOldSecrets(); err != nil {
			w.Session.Warnf("later commands may print a copy of the secret that was replaced: %v", err)
		}
	}
	return err
}
