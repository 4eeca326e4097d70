package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// writeFlags are those of every command that writes.
type writeFlags struct {
	dryRun, yes bool
	lockTimeout time.Duration
	policy      verify.Policy // "" leaves it to the command and the state
	record      string        // a script that takes the change instead of the state
}

func addWriteFlags(cmd *cobra.Command) *writeFlags {
	w, flags := &writeFlags{}, cmd.Flags()
	flags.BoolVar(&w.dryRun, "dry-run", false, "show and verify the change, and write nothing")
	flags.BoolVarP(&w.yes, "yes", "y", false, "write without asking")
	flags.DurationVar(&w.lockTimeout, "lock-timeout", 0, "wait up to `DURATION` for the state's lock")
	flags.Var(&w.policy, "verify", "plan before writing: clean, no-worse (the default in a root module) or off")
	_ = cmd.RegisterFlagCompletionFunc("verify", cobra.FixedCompletions([]string{"clean", "no-worse", "off"}, cobra.ShellCompDirectiveNoFileComp))
	addRecordFlag(cmd, w)
	return w
}

// write is one command's transaction. The command makes proposals on its sides, and may set the fields below.
type write struct {
	*txn.Txn
	f     *factory
	flags *writeFlags

	// intent is what the command means to do to the plan. A --verify flag overrides its policy.
	intent verify.Request
	// verify checks one side; it is Side.Verify unless the command replaces it.
	verify func(context.Context, *txn.Side, *tfrun.Runner, verify.Request) (*verify.Verdict, error)
	// document is a struct whose fields join the JSON result.
	document any
	// notes follow the change on the screen, before the question.
	notes   []string
	reverts string
	// hidden is an attribute that the preview masks, whatever the state says of it.
	hidden statefile.Path
	// condensed counts a file's new lines and the state's changes, which the command has told of itself.
	condensed bool

	verdicts map[*txn.Side]*verify.Verdict
	// record is set once the write has happened.
	record *journal.Record
}

// proposer makes a command's proposals. It prints to w.screen(), so that --json stays one document.
type proposer func(ctx context.Context, w *write) error

// write runs a transaction on the state that the global flags name.
func (f *factory) write(cmd *cobra.Command, flags *writeFlags, propose proposer) error {
	target, err := f.target(cmd.Context())
	if err != nil {
		return err
	}
	return f.writeTo(cmd, flags, []locate.Target{target}, propose)
}

// writeTo runs a transaction on states that are written in the order given: lock,
// propose, show, verify, ask, commit. With no way to ask, it stops before the question.
func (f *factory) writeTo(cmd *cobra.Command, flags *writeFlags, targets []locate.Target, propose proposer) (err error) {
	if flags.record != "" {
		return unwritten(f.record(cmd, flags, targets, propose))
	}
	ctx := cmd.Context()
	opts, err := f.txnOptions(cmd, flags)
	if err != nil {
		return err
	}
	w := &write{f: f, flags: flags, verdicts: map[*txn.Side]*verify.Verdict{}}
	w.verify = func(ctx context.Context, side *txn.Side, runner *tfrun.Runner, request verify.Request) (*verify.Verdict, error) {
		return side.Verify(ctx, runner, request)
	}
	if w.Txn, err = txn.Begin(ctx, opts, targets...); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close(), w.setResult()) }()
	for _, settled := range w.Settled {
		f.warn("%s", settled)
	}
	for _, side := range w.Sides {
		if side.Stored == nil && side.Target.MustExist {
			return unwritten(errNoStateAt(side.Target))
		}
	}
	if err := propose(ctx, w); err != nil {
		return unwritten(err)
	}
	if !w.Changed() {
		w.printNotes()
		fmt.Fprintln(w.screen(), "Nothing to change.")
		return nil
	}
	if err := w.review(ctx); err != nil {
		return unwritten(err)
	}
	if proceed, err := f.approve(ctx, flags); !proceed {
		return err
	}
	return w.commit(ctx)
}

func (f *factory) txnOptions(cmd *cobra.Command, flags *writeFlags) (txn.Options, error) {
	if flags.record != "" { // No transaction may start.
		return txn.Options{}, f.recordInstead(cmd, flags)
	}
	if flags.lockTimeout < 0 {
		return txn.Options{}, usageErrorf("--lock-timeout cannot be negative")
	}
	j, err := f.journal()
	return txn.Options{
		Journal: j, Command: f.commandLine(cmd), Version: f.version, LockTimeout: flags.lockTimeout,
		DryRun: flags.dryRun || !flags.yes && !f.canAsk(), Locate: f.named(cmd.Context()), Relative: f.firstRead,
		Waiting: func(locked *backend.LockedError) {
			f.warn("waiting up to %s for the lock: %v", flags.lockTimeout, locked)
		},
	}, err
}

// state returns a side's stored state, or a fresh one, and keeps its secrets out of errors.
func (w *write) state(side *txn.Side) (*statefile.State, error) {
	state, err := side.State()
	if err == nil {
		w.f.protect(side.Target, state)
	}
	return state, err
}

// edit proposes what change makes of a side's stored state, with the serial raised if it makes anything.
func (w *write) edit(side *txn.Side, change func(*statefile.Editor) error) error {
	if side.Stored == nil {
		return errNoStateAt(side.Target)
	}
	if _, err := w.state(side); err != nil {
		return err
	}
	return side.Edit(change)
}

func (w *write) review(ctx context.Context) error {
	for _, side := range w.Sides {
		if side.Candidate != nil {
			w.f.protect(side.Target, side.Candidate)
		}
		if err := w.show(side); err != nil {
			return err
		}
		for _, caveat := range caveats(side.Target) {
			w.f.warn("%s", caveat)
		}
		if warning, err := side.CheckWorkspaces(ctx); err != nil {
			return err
		} else if warning != "" {
			w.notes = append(w.notes, warning)
		}
	}
	w.printNotes()
	request := w.intent
	if w.flags.policy != "" {
		request.Policy = w.flags.policy
	}
	var failures []error
	for _, side := range w.Sides {
		verdict, err := w.verify(ctx, side, w.f.runner(side.Target), request)
		if err != nil {
			return fmt.Errorf("the change could not be verified (--verify=off skips the plan): %w", err)
		}
		w.f.progress.Stop()
		w.verdicts[side], failures = verdict, append(failures, verdict.Err())
		if len(w.Sides) > 1 {
			fmt.Fprintf(w.screen(), "%s: ", render.Line(w.f.shortPath(side.Target.Store.Location())))
		}
		if err := render.Verdict(w.screen(), w.style(), verdict); err != nil {
			return err
		}
	}
	return errors.Join(failures...)
}

// caveats are the promises that a state's backend does not keep.
func caveats(target locate.Target) []string {
	if store, ok := target.Store.(backend.Caveated); ok {
		return store.Caveats()
	}
	return nil
}

func (w *write) commit(ctx context.Context) (err error) {
	var verdicts []*verify.Verdict
	for _, side := range w.Sides {
		verdicts = append(verdicts, w.verdicts[side])
	}
	if w.record, err = w.Commit(ctx, txn.CommitOptions{Verification: summarize(verdicts), Reverts: w.reverts}); err != nil {
		return err
	}
	fmt.Fprintf(w.screen(), "%s To take it back: tfsurgeon undo %s\n", w.style().Green("Written."), w.record.ID)
	return nil
}

// summarize adds to the journal's summary what a command knows beyond the plan.
func summarize(verdicts []*verify.Verdict) journal.Verification {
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
