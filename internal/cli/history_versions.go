package cli

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/push"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

type versionDocument struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Size    int64     `json:"bytes"`
	Current bool      `json:"current"`
}

func listVersions(f *factory, versions []backend.Version, total int) error {
	if len(versions) == 0 {
		return nil
	}
	var table termtext.Table
	table.PaintedRow(f.style().Bold, "KEPT BY THE STORE", "TIME", "BYTES", "CURRENT")
	for _, v := range versions {
		current := "no"
		if v.Current {
			current = "yes"
		}
		table.Row(history.VersionPrefix+v.ID, v.Time.Local().Format(time.DateTime), strconv.FormatInt(v.Size, 10), current)
	}
	fmt.Fprintln(f.out)
	err := table.Write(f.out)
	if total > len(versions) {
		fmt.Fprintf(f.errOut, "To see all of them, add --versions %d.\n", total)
	}
	return err
}

func newRestoreCommand(f *factory) *cobra.Command {
	var pushed txn.Push
	var discards loss.Discards
	cmd := &cobra.Command{
		Use:   "restore VERSION",
		Short: "Store one of the store's own versions again",
		Long: `Store an earlier version's content as a new write, under the stored lineage and
the next serial. It also brings back a state that was deleted or damaged.

Losing an object or a secret that was stored since needs an answer at the
terminal, or --discard.`,
		Example: `  tfsurgeon diff version:1712345678901234
  tfsurgeon history restore version:1712345678901234`,
		Args: arguments(1, 1),
	}
	flags := addWriteFlags(cmd)
	cmd.Flags().BoolVar(&pushed.IgnoreLineage, "ignore-lineage", false, "accept a version of another lineage")
	addDiscardFlag(cmd, &discards)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts := f.Named(cmd.Context())
		opts.Create = true // Having a version proves that the location is no typo.
		target, err := f.Locate(cmd.Context(), opts)
		if err != nil {
			return err
		}
		if pushed.File, err = history.ReadVersion(cmd.Context(), f.Session, target, args[0]); err != nil {
			return err
		}
		return f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) error {
			return push.Version(ctx, w.Write, pushed, discards)
		})
	}
	return cmd
}
