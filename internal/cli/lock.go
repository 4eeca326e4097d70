package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/locks"
)

func newLockCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lock",
		GroupID: groupLook,
		Short:   "Show who holds the state's lock",
		Long: `Show the lock's holder, operation, age and ID, without running a plan, and
whether the holder is provably alive, provably dead, or unknown.

It exits 3 if the state is locked. It leaves no lock behind.`,
		Example: `  tfsurgeon lock
  tfsurgeon lock --json | jq -r '.locks[0].id'
  tfsurgeon lock --states 'live/**'`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.NamesSet() {
				return lockSet(cmd.Context(), f)
			}
			found, err := f.findLocks(cmd.Context())
			if err != nil {
				return err
			}
			if err := errors.Join(f.result(found.Report()), found.Print(f.screen())); err != nil {
				return err
			}
			if found.Held() {
				return errkind.Transient.Mark(errFindings)
			}
			return nil
		},
	}
	addSetFlags(cmd, f)
	addRowFlags(cmd, f)
	return cmd
}

func (f *factory) findLocks(ctx context.Context) (locks.Found, error) {
	target, err := f.Target(ctx)
	if err != nil {
		return locks.Found{}, err
	}
	return locks.Find(ctx, f.Session, target)
}
