package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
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
	locksDocument
	Released bool `json:"released"`
}

func (opts unlockOptions) run(ctx context.Context, f *factory, id string) (err error) {
	found, err := f.findLocks(ctx)
	if err != nil {
		return err
	}
	var others []string
	var named []backend.HeldLock
	for _, lock := range found.locks {
		if lock.ID == id {
			named = append(named, lock)
		} else {
			others = append(others, fmt.Sprintf("%q", lock.ID))
		}
	}
	document := unlockDocument{locksDocument: found.document()}
	defer func() { err = errors.Join(err, f.result(document)) }()
	location, otherIDs := document.Location, strings.Join(slices.Compact(others), " and ")
	switch {
	case len(found.locks) == 0:
		return fmt.Errorf("%s is not locked, so nothing was released", location)
	case len(named) == 0:
		return fmt.Errorf("the lock on %s has ID %s, not %q, so nothing was released. See `tfsurgeon lock`", location, otherIDs, id)
	}
	found.locks = named
	if err := found.show(f, f.screen()); err != nil {
		return err
	}
	fmt.Fprintln(f.screen())
	if proceed, err := opts.approve(ctx, f, named); !proceed {
		return err
	}
	if err := found.keeper.Release(ctx, id); errors.Is(err, backend.ErrNoSuchLock) {
		return errkind.Transient.Mark(fmt.Errorf("%w any longer, so nothing was released. See `tfsurgeon lock`", backend.ErrNoSuchLock))
	} else if err != nil {
		return fmt.Errorf("cannot release the lock: %w", err)
	}
	document.Released, document.Locked = true, len(others) > 0
	fmt.Fprintln(f.screen(), "Released.")
	if len(others) > 0 {
		f.Warnf("another lock remains, with ID %s", otherIDs)
	}
	if named[0].Holder.MayBeApply() {
		fmt.Fprintf(f.screen(), "An apply that was cut short may have made objects that the state lacks. To find them: %s\n",
			termtext.Command(append([]string{"tfsurgeon", "rescue"}, f.SelectingFlags(found.target)...)...))
	}
	return nil
}

func (opts unlockOptions) approve(ctx context.Context, f *factory, locks []backend.HeldLock) (bool, error) {
	alive := slices.ContainsFunc(locks, func(lock backend.HeldLock) bool { return lock.Liveness == backend.Alive })
	if alive && !opts.force {
		return false, errkind.Transient.Mark(errors.New("the holder is alive, so nothing was released. Wait for it or stop it; --force tries to take the lock from it"))
	}
	release := releaseLock
	if locks[0].Liveness != backend.Dead {
		release.text = "A holder that is still at work can overwrite later writes. " + release.text
	}
	return f.approveBy(ctx, &opts.writeFlags, release)
}

var releaseLock = lastQuestion{"Release this lock?", "release this lock", "released"}
