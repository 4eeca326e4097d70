package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/rescue"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// rescuer is one run of the rescue command.
type rescuer struct {
	f     *factory
	flags *writeFlags

	logFile, unlock, since, base string
	otherStates                  otherstates.Choices
	allowUnread                  []string
	untaint, fromNothing         bool
	merge                        mergeOptions

	request rescue.Request
	errored *rescue.Errored
	others  *otherstates.Others
	// underLock is what was stored while the apply's lock still stood, or nil.
	underLock []byte
	// applyLocked means that an apply's lock was found on this state, and leftLockFile that it was a local one.
	applyLocked, leftLockFile bool
	plan                      *rescue.Plan
	report                    rescueReport
}

func newRescueCommand(f *factory) *cobra.Command {
	r := &rescuer{f: f}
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
		RunE: func(cmd *cobra.Command, _ []string) error { return r.run(cmd) },
	}
	r.flags = addWriteFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&r.logFile, "log", "", "take IDs from the apply's output in `FILE`, plain or JSON; - is standard input")
	flags.StringVar(&r.unlock, "unlock", "", "release the lock with this `ID`, whose holder you know to have ended")
	flags.StringVar(&r.since, "since", "", "take the apply to have begun at `TIME`, in RFC 3339, and not when its lock was taken")
	addOtherStatesFlags(cmd, &r.otherStates)
	flags.StringArrayVar(&r.request.Checked, "checked", nil, "take your word that the doubt listed under `NAME` is settled; repeatable")
	flags.BoolVar(&r.untaint, "untaint", false, "untaint the objects that match their configuration")
	flags.BoolVar(&r.request.ForgetGone, "forget-gone", false, "forget the entries whose objects are gone")
	flags.BoolVar(&r.fromNothing, "from-nothing", false, "go on with no stored state, although a backup has objects")
	flags.BoolVar(&r.merge.ignoreLineage, "ignore-lineage", false, "accept an errored.tfstate of another lineage")
	flags.StringVar(&r.base, "base", "", "merge errored.tfstate against the `STATE` that the apply began from")
	addAllowUnreadFlag(cmd, &r.allowUnread)
	addInUnitFlag(cmd, f)
	r.merge.addFlags(cmd)
	addDiscardFlag(cmd, &r.merge.discards)
	return cmd
}

func (r *rescuer) run(cmd *cobra.Command) error {
	ctx := cmd.Context()
	target, err := r.f.Target(ctx)
	if err != nil {
		return err
	}
	r.report.flags = r.f.SelectingFlags(target)
	// All that can be refused is read while the lock, and the time in it, are still there.
	if err := r.readInputs(ctx, target); err != nil {
		return err
	}
	if err := r.clearLock(ctx, target); err != nil {
		return errors.Join(err, r.f.result(writeDocument{}, r.report))
	}
	var w *write
	err = r.f.writeTo(cmd, r.flags, []locate.Target{target}, func(ctx context.Context, begun *write) error {
		w, begun.document = begun, &r.report
		return r.propose(ctx, w)
	})
	if err != nil {
		return err
	}
	r.report.SafeOnceWritten = r.plan.Safe()
	settled := (w.Record != nil || !w.Changed()) && !r.report.Locked
	r.report.Safe = r.report.SafeOnceWritten && settled
	r.report.conclude(w.Screen(), w.Style, settled)
	err = w.setResult()
	if err != nil {
		return err
	}
	staysLocked := r.report.Locked && r.unlock == ""
	if !r.plan.Safe() || staysLocked {
		return errFindings
	}
	return nil
}

func (r *rescuer) readInputs(ctx context.Context, target locate.Target) (err error) {
	f := r.f
	if r.since != "" {
		if r.request.Since, err = time.Parse(time.RFC3339, r.since); err != nil {
			return usageErrorf("--since takes a time such as 2026-03-01T14:30:00Z")
		} else if r.request.Since.After(time.Now()) {
			return usageErrorf("--since is in the future; check its time zone")
		}
	}
	if _, err := r.merge.chooser(f, f.Secrets(target)); err != nil {
		return err
	}
	if r.base != "" {
		if r.merge.base, err = f.readNamed(ctx, r.base); err != nil {
			return fmt.Errorf("--base: %w", err)
		} else if r.merge.base.state == nil {
			return errors.New("--base: there was no state before that transaction")
		}
	}
	if r.logFile != "" {
		data, err := f.readInput(ctx, r.logFile, textenc.MaxState)
		if err == nil {
			r.request.Log, err = applylog.Parse(data)
		}
		if err != nil {
			return fmt.Errorf("--log: %w", err)
		}
	}
	if target.RootDir != "" {
		if r.errored, err = rescue.FindErrored(ctx, target); err != nil {
			return err
		} else if r.errored != nil {
			f.Protect(target, r.errored.State)
		}
	}
	if r.errored == nil && (r.base != "" || len(r.merge.keep) > 0 || r.merge.ours || r.merge.theirs) {
		f.Warnf("there is no errored.tfstate here, so nothing is merged")
	}
	r.otherStates.Ask = f.asker(r.flags)
	r.others, err = otherstates.Read(ctx, f.Session, target, r.otherStates)
	if err != nil {
		return err
	}
	r.request.Claim.Others = r.others.Managed
	r.report.Others = r.others
	r.request.Claim.Adopt = adopt.Options{ShowSensitive: f.ShowSensitive, AllowUnread: r.allowUnread, ConfirmUnread: propose.AskAboutUnread(f.asker(r.flags))}
	if r.asks() {
		r.request.Claim.Ask = f.askForMatch
	}
	r.request.Claim.Progress = f.showMatching
	r.request.Untaint = func(ctx context.Context, t rescue.Tainted) (bool, error) {
		if r.untaint || !r.asks() {
			return r.untaint, nil
		}
		return f.confirm(ctx, termtext.Line(t.Address)+" is tainted, and matches its configuration. A provisioner may not have finished. Keep it rather than destroy it?")
	}
	return nil
}

// keepingSince adds the apply's time to the command that a refusal prints, since the lock that held it is gone.
func (r *rescuer) keepingSince(err error) error {
	refused, ok := errors.AsType[*consent.RefusedError](err)
	if ok && r.since == "" && !r.request.Since.IsZero() {
		refused.Choice.Answers = append(refused.Choice.Answers, hint.Since.To(r.request.Since.UTC().Format(time.RFC3339)))
	}
	return err
}

func (r *rescuer) asks() bool { return !r.flags.yes && r.f.canAsk() }

func (r *rescuer) propose(ctx context.Context, w *write) error {
	side := w.Sides[0]
	runner := r.f.Runner(side.Target)
	stored, err := w.State(side)
	if err != nil {
		return err
	}
	if err := r.checkNotLost(ctx, side); err != nil {
		return err
	}
	proposal, start := txn.Proposal{}, stored
	if r.errored != nil {
		if start, proposal.Exception, err = r.takeErrored(ctx, w, stored); err != nil {
			return err
		}
		proposal.Files = r.errored.SetAside()
	}
	r.request.Claim.State = start
	r.request.Stored = stored
	r.request.Before = sync.OnceValue(func() *statefile.State { return r.stateBeforeApply(ctx, w, stored) })
	plan, err := rescue.Prepare(ctx, runner, r.request)
	if err != nil {
		return err
	}
	if plan.Adoption != nil {
		proposal.State = plan.Adoption.State
		if proposal.Parsed, err = statefile.Parse(proposal.State); err != nil {
			return err
		}
		r.f.Protect(side.Target, proposal.Parsed)
		dir, err := filepath.Abs(runner.Root().Dir)
		if err != nil {
			return err
		}
		for _, file := range plan.Adoption.Files {
			proposal.Files = append(proposal.Files, txn.File{Path: filepath.Join(dir, file.Path), Content: file.Content, Mode: file.Mode, Secret: file.Secret, Base: file.Base})
		}
		propose.Adopting(side, plan.Adoption.Objects, adopt.Options{AllowUnverified: w.AllowUnverified})
	} else if plan.State != stored {
		serial, err := start.NextSerial()
		if err != nil {
			return err
		}
		if proposal.Parsed, err = rescue.WithSerial(plan.State, serial); err != nil {
			return err
		}
	}
	r.plan = plan
	side.Module = &side.Target
	r.report.fill(r.f, plan)
	r.report.print(w.Screen(), w.Style)
	if len(plan.Claims.InferredTypes()) > 0 {
		r.others.Print(w.Screen())
	}
	err = r.others.Permit(ctx, plan.Claims.InferredTypes())
	if err != nil {
		return r.keepingSince(err)
	}
	return side.Propose(proposal)
}
