package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// writeFlags are those of every command that writes.
type writeFlags struct {
	// releaseDeadLocks has no flag: a migration sets it.
	releaseDeadLocks bool

	dryRun, yes bool
	lockTimeout time.Duration
	policy      verify.Policy // "" leaves it to the command and the state
	refresh     verify.Refresh
	record      string // a script that takes the change instead of the state
	verbose     bool   // show each state of a set
	// filtered, unless nil, is a removal that a script must have by address.
	filtered *op.Remove

	allowUnverified, allowOutputChanges bool
	reuseSource                         bool
}

func addWriteFlags(cmd *cobra.Command) *writeFlags {
	w := &writeFlags{}
	flags := cmd.Flags()
	flags.BoolVar(&w.dryRun, "dry-run", false, "show and verify the change, and write nothing")
	flags.BoolVarP(&w.yes, "yes", "y", false, "write without asking")
	flags.DurationVar(&w.lockTimeout, "lock-timeout", 0, "wait up to `DURATION` for the state's lock")
	flags.Var(&w.policy, "verify", "check the write with a plan, by `POLICY`: no-worse (it adds no change; the default in a root module), clean (there is none at all) or off")
	flags.Var(&w.refresh, "refresh", "which `OBJECTS` the plans read: all (the default), or only those affected by an edit of the state")
	flags.BoolVar(&w.allowUnverified, "allow-unverified", false, "write even if no plan can tell whether the change is right")
	flags.BoolVar(&w.allowOutputChanges, "allow-output-changes", false, "write even if an output then takes another value")
	flags.BoolVar(&w.reuseSource, "reuse-source", false, "go back to using a state that a backend migration copied elsewhere")
	_ = cmd.RegisterFlagCompletionFunc("verify", cobra.FixedCompletions([]string{"clean", "no-worse", "off"}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("refresh", cobra.FixedCompletions([]string{"all", "affected"}, cobra.ShellCompDirectiveNoFileComp))
	addRecordFlag(cmd, w)
	return w
}

// write is one command's transaction.
type write struct {
	*pipeline.Write
	f     *factory
	flags *writeFlags
	// document is a struct whose fields join the JSON result.
	document any
	// wayBack says how to take back a write that undo cannot.
	wayBack string
	// wroteAhead says that the command has changed something before this transaction.
	wroteAhead bool
}

// proposer makes a command's proposals. It prints to w.Screen(), so that --json stays one document.
type proposer func(ctx context.Context, w *write) error

// write runs a transaction on the state that the global flags name.
func (f *factory) write(cmd *cobra.Command, flags *writeFlags, propose proposer) error {
	target, err := f.Target(cmd.Context())
	if err != nil {
		return err
	}
	return f.writeTo(cmd, flags, []locate.Target{target}, propose)
}

// runner lets a workflow run its writes as this command's.
func (f *factory) runner(cmd *cobra.Command, flags *writeFlags) pipeline.Runner {
	return func(_ context.Context, targets []locate.Target, propose func(context.Context, *pipeline.Write) error) error {
		return f.writeTo(cmd, flags, targets, func(ctx context.Context, w *write) error { return propose(ctx, w.Write) })
	}
}

// writeTo runs a transaction on states that are written in the order given: lock,
// propose, show, verify, ask, commit. With no way to ask, it stops before the question.
func (f *factory) writeTo(cmd *cobra.Command, flags *writeFlags, targets []locate.Target, propose proposer) (err error) {
	if flags.record != "" {
		return f.record(cmd, flags, targets, propose)
	}
	ctx := cmd.Context()
	opts, err := f.writeOptions(cmd, flags)
	if err != nil {
		return err
	}
	for _, target := range targets {
		registrar, ok := target.Store.(backend.Registrar)
		if ok && target.MustExist && registrar.Unregistered(ctx) {
			return session.NoStateAt(target)
		}
	}
	w, err := f.begin(ctx, flags, opts, targets)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close(), w.setResult()) }()
	for _, side := range w.Sides {
		if side.Stored == nil && side.Target.MustExist {
			return session.NoStateAt(side.Target)
		}
	}
	if err := propose(ctx, w); err != nil {
		return err
	}
	if !w.Changed() {
		return w.Advised(w.LeaveUnchanged(ctx))
	}
	if err := w.Review(ctx); err != nil {
		return w.Advised(err)
	}
	if proceed, err := f.approve(ctx, flags); !proceed {
		return err
	}
	if err := w.Store(ctx); err != nil {
		return err
	}
	if w.wayBack == "" && len(f.Vars)+len(f.VarFiles) > 0 {
		w.wayBack = "To take it back: " + f.Command(w.Sides[0].Target, "undo", w.Record.ID) // Its plans need them too.
	}
	if w.wayBack != "" {
		fmt.Fprintln(w.Screen(), w.Style.Green("Written."), w.wayBack)
	} else {
		printWritten(w.Screen(), w.Style, w.Record.ID)
	}
	return nil
}

func (f *factory) begin(ctx context.Context, flags *writeFlags, opts pipeline.Options, targets []locate.Target) (*write, error) {
	begun, err := pipeline.Begin(ctx, f.Session, opts, targets...)
	if err != nil {
		return nil, err
	}
	return &write{Write: begun, f: f, flags: flags}, nil
}

func printWritten(out io.Writer, style termtext.Style, transaction string) {
	fmt.Fprintf(out, "%s To take it back: tfsurgeon undo %s\n", style.Green("Written."), transaction)
}

func (f *factory) writeOptions(cmd *cobra.Command, flags *writeFlags) (pipeline.Options, error) {
	if flags.lockTimeout < 0 {
		return pipeline.Options{}, cmdline.Errorf("--lock-timeout cannot be negative")
	}
	if flags.refresh == verify.RefreshAffected && flags.policy == verify.Clean {
		return pipeline.Options{}, cmdline.Errorf("--verify=clean must read every object, so it cannot go with --refresh=affected")
	}
	return pipeline.Options{
		Command: f.commandLine(cmd), DryRun: flags.dryRun || (!flags.yes && !f.canAsk()), LockTimeout: flags.lockTimeout,
		Policy: flags.policy, Refresh: flags.refresh, AllowUnverified: flags.allowUnverified, AllowOutputChanges: flags.allowOutputChanges,
		Screen: f.screen, Style: f.screenStyle(), Ask: f.asker(flags), ReuseSource: flags.reuseSource,
	}, nil
}

func (f *factory) txnOptions(cmd *cobra.Command, flags *writeFlags) (txn.Options, error) {
	opts, err := f.writeOptions(cmd, flags)
	if err != nil {
		return txn.Options{}, err
	}
	return pipeline.TxnOptions(cmd.Context(), f.Session, opts)
}
