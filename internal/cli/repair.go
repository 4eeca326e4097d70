package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/checkup"
	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func newRepairCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "repair",
		GroupID: groupChange,
		Short:   "Cure a damaged state, and settle an interrupted transaction",
		Long: `Settle this state's unfinished transactions, then apply doctor's cures in one
transaction. --yes takes every cure that loses no stored object. One that might
needs an answer on a terminal, or --restore, --salvage or --choose.

Exits 2 if errors remain.`,
		Example: `  tfsurgeon repair --dry-run
  tfsurgeon repair --yes
  tfsurgeon repair --restore terraform.tfstate.backup
  tfsurgeon repair --choose git-conflict=theirs`,
		Args: arguments(0, 0),
	}
	flags, r := addWriteFlags(cmd), &repair{f: f}
	r.answers.addFlags(cmd)
	cmd.Flags().BoolVar(&r.schemas, "schemas", false, "fetch the providers' schemas if they are not cached, which needs Terraform")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return r.owningUp(r.run(cmd, flags)) }
	return cmd
}

// repair is one run of the command.
type repair struct {
	f       *factory
	answers repairAnswers
	report  repairDocument
	schemas bool
	// done is what was written ahead of the transaction, and stays whatever becomes of that.
	done []string
}

func (r *repair) run(cmd *cobra.Command, flags *writeFlags) error {
	f, ctx := r.f, cmd.Context()
	if err := r.answers.load(ctx, f); err != nil {
		return unwritten(err)
	}
	target, err := f.Target(ctx)
	if err != nil {
		return err
	}
	r.report = repairDocument{Cures: []doctor.Step{}, Remaining: []doctor.Finding{}}
	if stop, err := r.cureDigest(cmd, flags, target); stop || err != nil {
		return err
	}
	if r.report.Settled, err = f.settleUnfinished(cmd, flags, target); len(r.report.Settled) > 0 && !flags.dryRun {
		r.done = append(r.done, "what was unfinished is settled")
	}
	if err != nil {
		return err
	}
	if len(r.report.Settled) > 0 && flags.dryRun {
		return f.result(r.report) // what there is to cure shows only once it is settled
	}
	// A root module reads zero bytes as no state, and the lock creates the file, so look first.
	_, err = os.Stat(target.Store.Location())
	exists := err == nil
	err = f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) error {
		w.document = &r.report
		return r.propose(ctx, w, exists)
	})
	if err == nil && r.report.hasErrors() {
		fmt.Fprintln(f.screen(), "Errors remain; see above.")
		return errFindings
	}
	return err
}

func (r *repair) propose(ctx context.Context, w *write, fileExists bool) error {
	f, side := r.f, w.Sides[0]
	stored, err := w.State(side)
	if err != nil || side.Stored == nil {
		stored = nil
	}
	recovery := doctor.Recovery{Overruled: r.answers.overrules, Backups: sync.OnceValue(func() []salvage.Backup { return f.backups(ctx, side.Target) })}
	recovery.Merge = checkup.GitMerge(ctx, side.Target.Store.Location())
	if r.answers.restore != nil {
		if err := r.answers.checkRestore(side.Stored); err != nil {
			return err
		}
		recovery.Backups = func() []salvage.Backup { return []salvage.Backup{*r.answers.restore} }
	}
	if side.Stored == nil && !fileExists && len(recovery.Backups()) == 0 {
		if len(r.report.Settled) > 0 {
			return nil
		}
		return workbench.NoStateAt(side.Target)
	}
	decide := func(finding doctor.Finding) (string, error) { return r.answers.decide(ctx, f, finding) }
	outcome, serial, err := recovery.Repair(side.Stored, decide, f.doctorChecks(ctx, side.Target, r.schemas)...)
	if err != nil {
		return err
	}
	r.answers.warnUnused(f)
	cured, err := statefile.Parse(outcome.Data)
	if err == nil {
		f.Protect(side.Target, cured)
	}
	outcome.NameValues(f.Secrets(side.Target))
	r.report.fill(outcome, err == nil && (len(outcome.Steps) == 0 || !anyError(doctor.Structure(cured))))
	r.report.print(w.Screen(), w.Style)
	if len(r.report.Cures) == 0 {
		if r.report.hasErrors() {
			fmt.Fprintln(w.Screen(), r.truthful(nothingWritten))
			return errFindings
		}
		if len(r.done) > 0 {
			fmt.Fprint(w.Screen(), "In the state itself: ")
		} else if len(r.report.Remaining) == 0 {
			fmt.Fprintln(w.Screen(), "No transaction is unfinished.")
		}
		return nil
	}
	if stored != nil {
		serial = max(serial, stored.Serial())
	} else {
		serial = max(serial, f.highestSerial(ctx, side.Target, cured.Lineage()))
		w.Condensed = true
	}
	w.Notes = append(w.Notes, repairNotes(side.Stored, stored)...)
	return proposeCured(side, stored, cured, max(serial, cured.Serial()))
}

// proposeCured proposes a state with a serial above the highest that was seen.
func proposeCured(side *txn.Side, stored, cured *statefile.State, highest uint64) error {
	serial, err := txn.SerialAbove(highest)
	if err != nil {
		return err
	}
	if cured.Version() < 4 && serial > math.MaxInt64 {
		return errors.New("the serial is the highest that this format version can hold, and cannot be raised")
	}
	// An Editor would refuse some states that Terraform loads.
	text := cured.Text()
	root := jsonspan.NewCursor(text).Skip()
	order := []string{"version", "terraform_version", "serial", "lineage", "outputs", "resources", "modules"}
	stamped := jsonspan.StyleOf(text).SetField(root.Of(text), "serial", fmt.Append(nil, serial), order)
	proposal := txn.Proposal{State: jsonspan.Splice(text, jsonspan.Patch{Span: root, Text: jsonspan.Rope{stamped}})}
	switch {
	case stored == nil:
		proposal.Exception = "repair of a state that does not parse"
	case stored.Lineage() != cured.Lineage() || stored.Serial() != highest:
		proposal.Exception = "repair of the serial or lineage"
	}
	return side.Propose(proposal)
}
