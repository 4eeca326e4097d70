package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/merge"
)

func newMergeCommand(f *factory) *cobra.Command {
	var m mergeFlags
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
	m.add(cmd)
	cmd.Flags().StringVar(&m.base, "base", "", "merge against the `STATE` that both sides descend from, instead of one that history proves")
	cmd.Flags().BoolVar(&m.TwoWay, "two-way", false, "use no base, so that nothing counts as removed")
	cmd.Flags().BoolVar(&m.IgnoreLineage, "ignore-lineage", false, "accept a state of another lineage")
	cmd.Flags().BoolVar(&git, "git", false, "act as git's merge driver, and write OURS without asking; with no files, finish the merge that it left")
	cmdline.Exclusive(cmd.Flags(), "base", "two-way")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		isDriver := git && len(args) > 0
		if (git && cmd.Flags().Changed("base")) || (isDriver && f.State != "") {
			return cmdline.Errorf("--git takes its states as arguments, not from --base or --state")
		}
		opts, err := m.options(cmd, f)
		switch {
		case err != nil:
			return err
		case isDriver:
			return f.runGitDriver(cmd, flags, opts, merge.GitFiles{Base: args[0], Ours: args[1], Theirs: args[2]})
		case git:
			return f.write(cmd, flags, func(ctx context.Context, w *write) (err error) {
				w.document, err = merge.FinishGit(ctx, w.Write, opts)
				return err
			})
		}
		// Before the lock: it may be a pipe from a command that needs it.
		other, err := history.ReadExisting(cmd.Context(), f.Session, args[0])
		if err != nil {
			return err
		}
		return f.write(cmd, flags, func(ctx context.Context, w *write) (err error) {
			w.document, err = merge.Propose(ctx, w.Write, other, opts)
			return err
		})
	}
	return cmd
}
