package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

const day = 24 * time.Hour

type pruneDocument struct {
	Deleted int `json:"deleted"`
}

func newPruneCommand(f *factory) *cobra.Command {
	var keep journal.Retention
	var flags writeFlags
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete old transactions and their backups",
		Long: `Delete finished transactions, on all states, with their backups. They can then
no longer be undone. One that either rule keeps is kept.`,
		Example: `  tfsurgeon history prune
  tfsurgeon history prune --keep 5 --keep-for 168h --yes`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.prune(cmd.Context(), keep, &flags) },
	}
	cmd.Flags().IntVar(&keep.Newest, "keep", 20, "keep each state's newest `N` transactions")
	cmd.Flags().DurationVar(&keep.Age, "keep-for", 30*day, "keep all transactions younger than `DURATION`")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show the rules and the count, and delete nothing")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "delete without asking")
	return cmd
}

func period(d time.Duration) string {
	if d > 0 && d%day == 0 {
		return termtext.Count(int(d/day), "day")
	}
	return d.String()
}

func (f *factory) prune(ctx context.Context, keep journal.Retention, flags *writeFlags) error {
	if keep.Newest < 0 || keep.Age < 0 {
		return cmdline.Errorf("--keep and --keep-for cannot be negative")
	}
	j, err := f.Journal()
	if err != nil {
		return err
	}
	expired, err := j.Expired(keep)
	fmt.Fprintf(f.screen(), "This keeps each state's newest %s and all from the last %s, which leaves %d to delete.\n",
		termtext.Count(keep.Newest, "transaction"), period(keep.Age), len(expired))
	if len(expired) == 0 && !flags.yes { // With --yes, the copies that a crash left are still swept.
		return errors.Join(err, f.result(pruneDocument{}))
	}
	if proceed, err := f.approveBy(ctx, flags, lastQuestion{"Delete them?", "delete them", "deleted"}); !proceed {
		return errors.Join(err, f.result(pruneDocument{}))
	}
	pruned, err := j.Prune(keep)
	fmt.Fprintf(f.screen(), "Deleted %s.\n", termtext.Count(len(pruned), "transaction"))
	return errors.Join(err, f.result(pruneDocument{len(pruned)}))
}
