package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/rescue"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
)

// rescueFlags are those of the rescue command.
type rescueFlags struct {
	rescue.Options
	write          *writeFlags
	merge          mergeFlags
	logFile, since string
	allowUnread    []string
}

func newRescueCommand(f *factory) *cobra.Command {
	r := &rescueFlags{}
	cmd := &cobra.Command{
		Use:     "rescue",
		GroupID: groupChange,
		Short:   "Recover from an interrupted apply",
		Long: `Find what an interrupted apply left: its lock, errored.tfstate, objects that it
made and never recorded, tainted objects, and entries whose objects are gone.
Show one recovery plan, write it as one transaction, and say whether applying
again is safe.

A lock is released only if its holder is provably dead, or --unlock names it.
It says "safe" only with evidence. Otherwise it lists what to check, and exits 2.`,
		Example: `  tfsurgeon rescue --dry-run
  tfsurgeon rescue --log apply.log --unlock 7c1f0a52-9d3e-4b8a-a1c4-52e0f6b7d913`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return r.run(cmd, f) },
	}
	r.write = addWriteFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&r.logFile, "log", "", "take IDs from the apply's output in `FILE`, plain or JSON; - is standard input")
	flags.StringVar(&r.Unlock, "unlock", "", "release the lock with this `ID`, whose holder you know to have ended")
	flags.StringVar(&r.since, "since", "", "take the apply to have begun at `TIME`, in RFC 3339, and not when its lock was taken")
	addOtherStatesFlags(cmd, &r.Others)
	flags.StringArrayVar(&r.Checked, "checked", nil, "take your word that the doubt listed under `NAME` is settled; repeatable")
	flags.BoolVar(&r.Untaint, "untaint", false, "untaint the objects that match their configuration")
	flags.BoolVar(&r.ForgetGone, "forget-gone", false, "forget the entries whose objects are gone")
	flags.BoolVar(&r.FromNothing, "from-nothing", false, "go on with no stored state, although a backup has objects")
	flags.BoolVar(&r.merge.IgnoreLineage, "ignore-lineage", false, "accept an errored.tfstate of another lineage")
	flags.StringVar(&r.merge.base, "base", "", "merge errored.tfstate against the `STATE` that the apply began from")
	verb.DeclareAllowUnread(cmd.Flags(), &r.allowUnread)
	addInUnitFlag(cmd, f)
	r.merge.add(cmd)
	return cmd
}

func (r *rescueFlags) run(cmd *cobra.Command, f *factory) error {
	ctx := cmd.Context()
	writing, err := f.writeOptions(cmd, r.write)
	if err != nil {
		return err
	}
	opts, err := r.options(cmd, f, writing.Ask)
	if err != nil {
		return err
	}
	run, err := rescue.Open(ctx, f.Session, writing, opts)
	if err != nil {
		return err
	}
	if err := run.ClearLock(ctx); err != nil {
		return errors.Join(err, f.result(writeDocument{}, run.Report))
	}
	var ended *write
	err = f.writeTo(cmd, r.write, []locate.Target{run.Target}, func(ctx context.Context, w *write) error {
		ended = w
		w.document = &run.Report
		return run.Propose(ctx, w.Write)
	})
	if err != nil {
		return err
	}
	needsPerson := run.Conclude()
	if err := ended.setResult(); err != nil {
		return err
	}
	if needsPerson {
		return errFindings
	}
	return nil
}

func (r *rescueFlags) options(cmd *cobra.Command, f *factory, ask consent.Asker) (opts rescue.Options, err error) {
	opts = r.Options
	if r.since != "" {
		opts.Since, err = rescue.ParseSince(r.since)
		if err != nil {
			return opts, cmdline.Errorf("--since %v", err)
		}
	}
	opts.Merge, err = r.merge.options(cmd, f)
	if err != nil {
		return opts, err
	}
	if r.logFile != "" {
		data, err := f.readInput(cmd.Context(), r.logFile, textenc.MaxState)
		if err == nil {
			opts.Log, err = applylog.Parse(data)
		}
		if err != nil {
			return opts, fmt.Errorf("--log: %w", err)
		}
	}
	opts.Matching.Adopt = engine.Options{ShowSensitive: f.ShowSensitive, AllowUnread: r.allowUnread, ConfirmUnread: propose.AskAboutUnread(ask)}
	opts.Matching.Progress = f.showMatching
	if ask != nil {
		opts.Matching.Ask = f.askForMatch
	}
	return opts, nil
}
