package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
)

func newRepairCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "repair",
		GroupID: groupChange,
		Short:   "Cure a damaged state, and settle an interrupted transaction",
		Long: `Settle this state's unfinished transactions, then apply doctor's cures in one
transaction. --yes takes every cure that loses no stored object or value. One
that might needs an answer on a terminal, or --restore, --salvage or --choose.
Where that drops a generated value, or a backup lacks what the damaged file
still holds, name it with --discard.

If every copy is gone, --restore also takes a saved plan, or what 'terraform show
-json' printed of the state or of a plan. A file that seems to be of another
state needs --allow-other-state, and one that lacks what a newer copy holds
needs --discard.

It exits 2 if errors remain, or an interrupted move has left an object in two states.`,
		Example: `  tfsurgeon repair --dry-run
  tfsurgeon repair --yes
  tfsurgeon repair --states 'live/**'
  tfsurgeon repair --restore terraform.tfstate.backup
  tfsurgeon repair --restore tfplan
  tfsurgeon repair --choose git-conflict=theirs`,
		Args: arguments(0, 0),
	}
	flags := addWriteFlags(cmd)
	r := &repairCommand{f: f}
	r.answers.addFlags(cmd)
	_ = cmd.RegisterFlagCompletionFunc("choose", f.completeChoices)
	addSchemasFlag(cmd, &r.schemas)
	addSetWriteFlags(cmd, f, flags, "restore", "salvage", "choose", "discard")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return r.run(cmd, flags) }
	return cmd
}

// repairCommand is one run of the command.
type repairCommand struct {
	f       *factory
	answers repairAnswers
	report  repairDocument
	schemas bool
}

func (r *repairCommand) run(cmd *cobra.Command, flags *writeFlags) error {
	f := r.f
	ctx := cmd.Context()
	if f.NamesSet() {
		return r.runSet(cmd, flags)
	}
	if err := r.answers.load(ctx, f); err != nil {
		return err
	}
	target, err := f.Target(ctx)
	if err != nil {
		return err
	}
	if stop, err := r.cureDigest(cmd, flags, target); stop || err != nil {
		return cmp.Or(r.setResult(), err)
	}
	r.report.Settled, err = f.settleUnfinished(cmd, flags, target)
	open := slices.IndexFunc(r.report.Settled, func(s settledDocument) bool { return len(s.InBothStates) > 0 })
	if open >= 0 {
		fmt.Fprintln(f.screen(), termtext.Text(r.report.Settled[open].advice))
		return cmp.Or(err, r.setResult(), errFindings)
	}
	// What there is to cure shows only once that is settled.
	if err := cmp.Or(err, r.setResult()); err != nil || (len(r.report.Settled) > 0 && flags.dryRun) {
		return err
	}
	// A root module reads zero bytes as no state, and the lock creates the file, so look first.
	_, err = os.Stat(target.Store.Location())
	exists := err == nil
	err = f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) error {
		w.document = &r.report
		w.wroteAhead = r.wroteAhead()
		return r.propose(ctx, w, exists)
	})
	if err == nil && r.report.HasErrors() {
		fmt.Fprintln(f.screen(), "Errors remain; see above.")
		return errFindings
	}
	return err
}

// wroteAhead reports a cure that came before the transaction, and stays whatever becomes of that.
func (r *repairCommand) wroteAhead() bool { return r.f.Written.Extent() != journal.NothingWritten }

func (r *repairCommand) propose(ctx context.Context, w *write, fileExists bool) error {
	if r.answers.remains != nil {
		rebuilt, err := repair.Rebuild(ctx, w.Write, inputName(r.answers.restorePath), r.answers.remains)
		if err != nil {
			return err
		}
		r.answers.restore = rebuilt
	}
	if r.answers.restore != nil {
		if err := r.answers.checkRestore(w.Sides[0].Stored); err != nil {
			return err
		}
	}
	opts := repair.Options{
		Decide:    func(finding doctor.Finding) (string, error) { return r.answers.decide(ctx, r.f, finding) },
		Overruled: r.answers.overrules, Restore: r.answers.restore, FetchSchemas: r.schemas, FileExists: fileExists,
	}
	cures, err := repair.FindCures(ctx, w.Write, opts)
	if errors.Is(err, backend.ErrNoState) && len(r.report.Settled) > 0 {
		return nil
	} else if err != nil {
		return err
	}
	r.answers.warnUnused(r.f)
	r.report.Report = cures.Report
	r.report.Print(w.Screen(), w.Style, func(finding doctor.Finding, option string) string {
		return r.optionCommand(ctx, w, opts, choice(finding, option))
	})
	switch {
	case len(r.report.Cures) > 0:
		if err := repair.ProposeCures(ctx, w.Write, cures); err != nil {
			return err
		}
		return r.consent(ctx, w, cures)
	case r.report.HasErrors():
		fmt.Fprintln(w.Screen(), r.f.WhatWasWritten())
		return errFindings
	case r.wroteAhead():
		fmt.Fprint(w.Screen(), "In the state itself: ")
	case len(r.report.Remaining) == 0:
		fmt.Fprintln(w.Screen(), "No transaction is unfinished.")
	}
	return nil
}

// consent asks about whatever the proposed cures risk, and the user has not yet agreed to.
func (r *repairCommand) consent(ctx context.Context, w *write, cures *repair.Result) error {
	var unchosen []loss.Loss
	if !r.answers.asked {
		unchosen = repair.UnchosenLosses(w.Write, cures)
	}
	if r.answers.restore == nil {
		return w.ConsentToLose(ctx, "This repair", r.answers.discards.Unnamed(unchosen))
	}
	source := r.answers.source(ctx, r.f, w.Sides[0].Target)
	return repair.ConsentToRestore(ctx, w.Write, cures, source, unchosen, r.answers.discards)
}
