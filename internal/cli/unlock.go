package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/locks"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

type unlockOptions struct {
	writeFlags // only yes and dryRun
	force      bool
}

func newUnlockCommand(f *factory) *cobra.Command {
	var opts unlockOptions
	cmd := &cobra.Command{
		Use:     "unlock ID",
		GroupID: groupChange,
		Short:   "Release a lock that its holder left behind",
		Long: `Release the lock with this ID, and no other. 'tfsurgeon lock' shows the ID, and
gives one to a lock whose info is unreadable.

It asks first. It refuses, and exits 3, if the holder is known to be alive, unless
forced: a holder that is still at work can overwrite what others write meanwhile.`,
		Example: "  tfsurgeon unlock 7c1f0a52-9d3e-4b8a-a1c4-52e0f6b7d913",
		Args:    arguments(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return opts.run(cmd.Context(), f, args[0]) },
	}
	cmd.Flags().BoolVarP(&opts.yes, "yes", "y", false, "release without asking")
	cmd.Flags().BoolVar(&opts.force, "force", false, "release even if the holder is known to be alive")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "show the lock, and release nothing")
	return cmd
}

type unlockDocument struct {
	locks.Report
	Released bool `json:"released"`
}

func (opts unlockOptions) run(ctx context.Context, f *factory, id string) (err error) {
	found, err := f.findLocks(ctx)
	if err != nil {
		return err
	}
	document := unlockDocument{Report: found.Report()}
	defer func() { err = errors.Join(err, f.result(document)) }()
	named, otherIDs, err := found.Only(id)
	if err != nil {
		return err
	}
	if err := named.Print(f.screen()); err != nil {
		return err
	}
	fmt.Fprintln(f.screen())
	if proceed, err := opts.approve(ctx, f, named); !proceed {
		return err
	}
	if err := named.Release(ctx, id); err != nil {
		return err
	}
	document.Released = true
	document.Locked = otherIDs != ""
	fmt.Fprintln(f.screen(), "Released.")
	if otherIDs != "" {
		f.Warnf("another lock remains, with ID %s", otherIDs)
	}
	if named.Locks[0].Holder.MayBeApply() {
		fmt.Fprintf(f.screen(), "An apply that was cut short may have made objects that the state lacks. To find them: %s\n", f.Command(found.Target, "rescue"))
	}
	return nil
}

func (opts unlockOptions) approve(ctx context.Context, f *factory, named locks.Found) (bool, error) {
	if named.HolderIsAlive() && !opts.force {
		return false, errkind.Transient.Mark(errors.New("the holder is alive, so nothing was released. Wait for it or stop it; --force tries to take the lock from it"))
	}
	release := releaseLock
	if named.Locks[0].Liveness != backend.Dead {
		release.text = "A holder that is still at work can overwrite later writes. " + release.text
	}
	return f.approveBy(ctx, &opts.writeFlags, release)
}

var releaseLock = lastQuestion{"Release this lock?", "release this lock", "released"}
