package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const versionPrefix = history.VersionPrefix

type versionDocument struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Size    int64     `json:"bytes"`
	Current bool      `json:"current"`
}

// versions only warns of a failure: listing them often takes a right that using the state does not.
func (f *factory) versions(ctx context.Context, target locate.Target) []backend.Version {
	historian, ok := target.Store.(backend.Historian)
	if !ok {
		return nil
	}
	versions, err := historian.Versions(ctx)
	if err != nil {
		f.Warnf("the store's own versions cannot be listed: %s", f.Describe(ctx, err))
	}
	return versions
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
		table.Row(versionPrefix+v.ID, v.Time.Local().Format(time.DateTime), strconv.FormatInt(v.Size, 10), current)
	}
	fmt.Fprintln(f.out)
	err := table.Write(f.out)
	if total > len(versions) {
		fmt.Fprintf(f.errOut, "To see all of them, add --versions %d.\n", total)
	}
	return err
}

// readVersion reads one of the store's own versions, named with or without its prefix.
func (f *factory) readVersion(ctx context.Context, target locate.Target, name string) (*statefile.State, error) {
	id := strings.TrimPrefix(name, versionPrefix)
	if id == "" { // A store would take that for its current version.
		return nil, usageErrorf("a version needs its ID, as `tfsurgeon history` lists it")
	}
	historian, ok := target.Store.(backend.Historian)
	if !ok {
		return nil, fmt.Errorf("%s has no versions of its own to read; `tfsurgeon history` lists the journal's transactions, which `tfsurgeon undo` takes back", target.Store.Location())
	}
	data, err := historian.ReadVersion(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("cannot read version %q (`tfsurgeon history` lists them): %w", id, err)
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("version %q: %w", id, err)
	}
	f.Protect(target, state)
	return state, nil
}

func newRestoreCommand(f *factory) *cobra.Command {
	var push txn.Push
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
	cmd.Flags().BoolVar(&push.IgnoreLineage, "ignore-lineage", false, "accept a version of another lineage")
	addDiscardFlag(cmd, &discards)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts := f.Named(cmd.Context())
		opts.Create = true // Having a version proves that the location is no typo.
		target, err := f.Locate(cmd.Context(), opts)
		if err != nil {
			return err
		}
		if push.File, err = f.readVersion(cmd.Context(), target, args[0]); err != nil {
			return err
		}
		return f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) error {
			side := w.Sides[0]
			if stored, err := w.State(side); err == nil && side.Stored != nil {
				push.ReplaceSerial = new(stored.Serial())
			}
			side.Purpose.Restores = &verify.Restore{Whole: true}
			notes, err := side.ProposePush(push)
			if is[*txn.PushRefusal](err) { // With the serial given, only the lineage can be objected to.
				return fmt.Errorf("that version's lineage, %q, is not the stored state's. To restore it all the same, add --ignore-lineage", push.File.Lineage())
			}
			if err != nil {
				return err
			}
			w.Notes = append(w.Notes, notes...)
			return w.ConsentToLose(ctx, "Restoring this version", discards.Unnamed(w.Losses(side, side.Candidate)))
		})
	}
	return cmd
}
