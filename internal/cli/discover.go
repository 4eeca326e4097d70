package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/discover"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// discovery holds the flags that discover and adopt --discover share.
type discovery struct {
	types, tags []string
	cloudOwned  bool
	timeout     time.Duration
}

func addDiscoveryFlags(cmd *cobra.Command) *discovery {
	d, flags := &discovery{}, cmd.Flags()
	flags.StringSliceVar(&d.types, "type", nil, "discover only resources of `TYPE`, with * as a wildcard; repeatable")
	flags.StringArrayVar(&d.tags, "tag", nil, "discover only objects with the tag `KEY[=VALUE]`; repeat to require several")
	flags.BoolVar(&d.cloudOwned, "include-cloud-owned", false, "also discover defaults, parts of other objects, and what the cloud manages")
	flags.DurationVar(&d.timeout, "list-timeout", discover.DefaultTimeout, "give up on the open lists when none has answered for `DURATION`")
	return d
}

func newDiscoverCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "discover",
		GroupID: groupLook,
		Short:   "List the objects that exist and that no given state manages",
		Long: `List objects through this root module's providers, and print those that no
workspace of it, and no --also state, manages. The result is an inventory to
edit and pass to adopt --from. Nothing is locked or written.

This needs Terraform 1.14 or later, and finds only the types that a provider can
list. Those that failed are named on standard error.`,
		Example: `  tfsurgeon discover > inventory.csv
  tfsurgeon discover --type 'aws_iam_*' --also ../network
  tfsurgeon discover --tag env=prod --json`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	d := addDiscoveryFlags(cmd)
	also := cmd.Flags().StringArray("also", nil, "leave out what the state at `LOCATION` manages; repeatable")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		target, err := f.Target(cmd.Context())
		if err != nil {
			return err
		}
		state, err := f.ReadState(cmd.Context(), target)
		if err != nil && (!errors.Is(err, backend.ErrNoState) || target.RootDir == "") {
			return err
		}
		found, err := d.run(cmd.Context(), f, target, state, *also)
		if err != nil {
			return err
		}
		if f.flags.json {
			return f.result(found)
		}
		return found.writeInventory(f.out)
	}
	return cmd
}

func newDiscoverSource(f *factory, cmd *cobra.Command) adoptSource {
	cmd.Flags().Bool("discover", false, "adopt what the discover command finds")
	d := addDiscoveryFlags(cmd)
	return adoptSource{
		flag: "discover", options: []string{"also", "type", "tag", "include-cloud-owned", "list-timeout"},
		requests: func(ctx context.Context, w *write, b *batch) ([]adopt.Request, error) {
			state, err := w.State(w.Sides[0])
			if err != nil {
				return nil, err
			}
			found, err := d.run(ctx, f, w.Sides[0].Target, state, b.also)
			if err != nil {
				return nil, err
			}
			b.details = found
			requests := make([]adopt.Request, len(found.Objects))
			for i, o := range found.Objects {
				requests[i] = adopt.Request{Type: o.Type, ID: o.ID, Identity: o.Identity, Provider: o.Provider}
			}
			return requests, nil
		},
	}
}

func (d *discovery) check() error {
	if d.timeout <= 0 {
		return usageErrorf("--list-timeout must be longer than zero")
	}
	for _, tag := range d.tags {
		if key, _, _ := strings.Cut(tag, "="); key == "" {
			return usageErrorf("--tag takes KEY or KEY=VALUE")
		}
	}
	return nil
}

// run lists, subtracts, and reports on standard error. The state may be nil.
func (d *discovery) run(ctx context.Context, f *factory, target locate.Target, state *statefile.State, also []string) (*discovered, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	managed, err := f.managedElsewhere(ctx, target, also)
	if err != nil {
		return nil, err
	}
	opts := discover.Options{Types: d.types, Managed: &discover.Managed{}, Timeout: d.timeout}
	if state != nil && len(state.Objects()) > 0 {
		opts.State = state.Text()
		opts.Managed.Add(target.Store.Location(), state)
		managed.Add(target.Store.Location(), state)
	}
	listing, err := discover.List(ctx, f.Runner(target), opts)
	if err != nil {
		return nil, err
	}
	found := newDiscovered(f, listing, discover.Filter{Managed: managed, Tags: d.tags, CloudOwned: d.cloudOwned})
	found.reportGaps(f)
	if len(listing.Listed) == 0 && len(listing.Objects) == 0 {
		if len(listing.Unlisted) > 0 {
			return nil, fmt.Errorf("no type could be listed; %s: %s", found.Unlisted[0].Type, found.Unlisted[0].Reason)
		}
		return nil, errors.New("no provider of this root module can list objects\nAdd or upgrade one (hashicorp/aws has lists from version 6), or write an inventory for adopt --from")
	}
	found.reportCounts(f)
	return found, nil
}
