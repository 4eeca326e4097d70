package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// mergeOptions adjust proposeMerge. The zero value looks for a base, and asks about conflicts on a terminal.
type mergeOptions struct {
	mergeAnswers
	base                  namedState // has no state unless the user gave one
	twoWay, ignoreLineage bool
	discards              loss.Discards
	// keptByGit means that both sides are in git's history, so that the merge drops the only copy of nothing.
	keptByGit bool
}

func newMergeCommand(f *factory) *cobra.Command {
	var opts mergeOptions
	var base string
	var git bool
	cmd := &cobra.Command{
		Use:     "merge {OTHER | --git [BASE OURS THEIRS]}",
		GroupID: groupChange,
		Short:   "Join a forked state into this one",
		Long: `Join OTHER ("theirs") into the state ("ours"), object by object. OTHER is only read.
It and --base name a state as diff does.

With a base, which is a state that both descend from, each side's additions,
changes, moves and removals are kept. Without one the merge is a union, in which
nothing counts as removed. Conflicts need an answer, which --yes does not give.
It exits 2 if one is left unsettled. Overwriting a secret or a generated value
needs an answer too, or --discard.

With --git and three files it is git's merge driver, and leaves a conflict
between markers. With --git alone it finishes such a merge.`,
		Example: `  tfsurgeon merge errored.tfstate
  tfsurgeon merge theirs.tfstate --base before.tfstate --keep aws_instance.web=theirs
  git config merge.tfstate.driver 'tfsurgeon merge --git %O %A %B'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if git && len(args) == 0 {
				return nil
			}
			if git {
				return arguments(3, 3)(cmd, args)
			}
			return arguments(1, 1)(cmd, args)
		},
	}
	flags := addWriteFlags(cmd)
	opts.addFlags(cmd)
	cmd.Flags().StringVar(&base, "base", "", "merge against the `STATE` that both sides descend from, instead of one that history proves")
	cmd.Flags().BoolVar(&opts.twoWay, "two-way", false, "use no base, so that nothing counts as removed")
	cmd.Flags().BoolVar(&opts.ignoreLineage, "ignore-lineage", false, "accept a state of another lineage")
	cmd.Flags().BoolVar(&git, "git", false, "act as git's merge driver, and write OURS without asking; with no files, finish the merge that it left")
	addDiscardFlag(cmd, &opts.discards)
	exclusive(cmd, "base", "two-way")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx, hasBase := cmd.Context(), cmd.Flags().Changed("base")
		switch {
		case git && hasBase, git && len(args) > 0 && f.State != "":
			return usageErrorf("--git takes its states as arguments, not from --base or --state")
		case git && len(args) == 0:
			return f.write(cmd, flags, opts.finishGitMerge)
		case git:
			return f.runGitDriver(cmd, flags, opts, args)
		}
		// Before the lock: either may be a pipe from a command that needs it.
		other, err := f.readNamed(ctx, args[0])
		if err == nil && hasBase {
			opts.base, err = f.readNamed(ctx, base)
		}
		if err == nil && (other.state == nil || hasBase && opts.base.state == nil) {
			err = errors.New("there was no state before that transaction")
		}
		if err != nil {
			return err
		}
		return f.write(cmd, flags, func(ctx context.Context, w *write) error {
			if err := opts.checkBase(w.Sides[0], other); err != nil {
				return err
			}
			return opts.propose(ctx, w, other)
		})
	}
	return cmd
}

// checkBase refuses a base that is newer than a side, as when the arguments are swapped.
func (opts mergeOptions) checkBase(side *txn.Side, other namedState) error {
	if side.Stored == nil || salvage.Unmark(side.Stored) != nil {
		return nil
	}
	ours, err := side.State()
	if err != nil {
		return err
	}
	for _, fork := range []namedState{{name: "the state", state: ours}, other} {
		if base := opts.base.state; base != nil && base.Lineage() == fork.state.Lineage() && base.Serial() > fork.state.Serial() {
			return fmt.Errorf("%s (serial %d) cannot descend from the base (serial %d); name an older base, or use --two-way", fork.name, fork.state.Serial(), base.Serial())
		}
	}
	return nil
}

func (opts mergeOptions) propose(ctx context.Context, w *write, other namedState) error {
	side := w.Sides[0]
	report, err := w.proposeMerge(ctx, side, other, opts)
	if report != nil {
		w.document = report
	}
	if errors.Is(err, diff.ErrLineage) {
		return fmt.Errorf("%w\nThey may describe different infrastructure. To merge them all the same, add --ignore-lineage", err)
	}
	if err != nil || opts.keptByGit {
		return err
	}
	return w.ConsentToLose(ctx, "This merge", opts.discards.Unnamed(report.unagreed))
}

// proposeMerge proposes the merge of other into a side, and adds what must be said of it to the notes.
// If conflicts stay unsettled it shows them, proposes nothing, and returns the report with an error of exit code 2.
func (w *write) proposeMerge(ctx context.Context, side *txn.Side, other namedState, opts mergeOptions) (*mergeReport, error) {
	if side.Stored == nil {
		return nil, fmt.Errorf("there is no state at %s to merge into; `tfsurgeon push` stores a first one", side.Target.Store.Location())
	}
	ours, conflicted, err := w.ourState(side, other)
	if err != nil {
		return nil, err
	}
	w.f.Protect(side.Target, other.state)
	chooser, err := opts.chooser(w.f, w.f.Secrets(side.Target))
	if err != nil {
		return nil, err
	}
	base := opts.base
	if base.state == nil && !opts.twoWay {
		base = w.commonAncestor(ctx, namedState{"the state itself", side.Target, ours}, other)
	}
	result, err := diff.Merge(ours, other.state, diff.MergeOptions{
		Base: base.state, IgnoreLineage: opts.ignoreLineage,
		Choose: func(c diff.Conflict) diff.Side { return chooser.choose(ctx, c) },
	})
	if err := errors.Join(err, chooser.err); err != nil {
		return nil, err
	}
	report := newMergeReport(base.name, result, chooser.policy)
	if result.State == nil {
		fmt.Fprintln(w.Screen(), termtext.Line(report.basis()))
		open, err := report.printUnsettled(w.Screen(), w.Style)
		return report, errors.Join(chooser.checkUsed(), err, opts.unsettled(open))
	}
	if err := chooser.checkUsed(); err != nil {
		return report, err
	}
	w.Notes = append(w.Notes, report.notes()...)
	if base.state == other.state {
		w.Notes = append(w.Notes, "The state descends from it. To bring back what has been removed since, add --two-way.")
	}
	if result.State == ours && !conflicted {
		return report, nil
	}
	provenBase := opts.base.state == nil && base.state != nil
	report.unagreed = chooser.unagreed(loss.Between(ours, result.State, chooser.policy), provenBase)
	if conflicted {
		w.Condensed = true // The marked file cannot be compared, so every object would count as added.
	}
	side.Purpose.Recorded = true
	return report, side.Propose(txn.Proposal{Parsed: result.State, Exception: fmt.Sprintf("a merge with a state of serial %d ends above both", other.state.Serial())})
}
