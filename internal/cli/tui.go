package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui"
)

func newTUICommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tui",
		GroupID: groupChange,
		Short:   "Browse, edit, verify and commit interactively",
		Long: `Browse any state, with no provider. Edits are staged until you verify and commit
them, and no lock is held before that. Press ? for the keys.

With --states, pick among many states, search them all, and move objects from
one to another.`,
		Example: `  tfsurgeon tui
  tfsurgeon tui --state backup.tfstate --read-only
  tfsurgeon tui --states 'live/**'`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	readOnly := cmd.Flags().Bool("read-only", false, "offer nothing that writes")
	addSetFlags(cmd, f)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts := tui.Options{
			Dir: f.Dir, State: f.State, Workspace: f.Workspace, Terraform: f.Terraform, Vars: f.Vars, VarFiles: f.VarFiles,
			States: f.States, Shard: f.Shard.String(),
			ReadOnly: *readOnly, ShowSensitive: f.ShowSensitive, NoColor: f.flags.noColor, Version: f.Version, Input: f.in, Output: f.out.w,
		}
		if f.flags.json {
			opts.Output = f.errOut
		}
		result, err := tui.Run(cmd.Context(), opts)
		if errors.Is(err, tui.ErrNoTerminal) {
			return fmt.Errorf("%w. In a script or a pipe, use list, show, mv and the other commands", err)
		}
		for _, id := range result.Transactions {
			printWritten(f.screen(), f.screenStyle(), id)
		}
		if result.Discarded > 0 {
			fmt.Fprintf(f.screen(), "Discarded %s.\n", termtext.Count(result.Discarded, "staged edit"))
		}
		return errors.Join(err, f.result(struct {
			Written      bool     `json:"written"`
			Transactions []string `json:"transactions"`
			Discarded    int      `json:"discarded"`
		}{len(result.Transactions) > 0, result.Transactions, result.Discarded}))
	}
	return cmd
}
