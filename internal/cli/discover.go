package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/discover"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/inventory"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var errListsIncomplete = errors.New("some objects may not have been seen, and --strict takes all or none\n" +
	"Run this again once those lists work, or choose the others with --type")

// discovery holds the flags that discover and adopt --discover share.
type discovery struct{ discover.Options }

func addDiscoveryFlags(cmd *cobra.Command) *discovery {
	d := &discovery{}
	flags := cmd.Flags()
	flags.StringSliceVar(&d.Types, "type", nil, "discover only resources of this `TYPE`, in which * stands for any text; repeatable")
	flags.StringArrayVar(&d.Tags, "tag", nil, "discover only objects with the tag `KEY[=VALUE]`; repeat to require several")
	flags.BoolVar(&d.CloudOwned, "include-cloud-owned", false, "also discover defaults, parts of other objects, and what the cloud manages")
	flags.DurationVar(&d.Timeout, "list-timeout", cloudlist.DefaultTimeout, "give up on the open lists when none has answered for `DURATION`")
	return d
}

func addOtherStatesFlags(cmd *cobra.Command, others *otherstates.Choices) {
	flags := cmd.Flags()
	flags.StringArrayVar(&others.Also, "also", nil, "leave alone what the state at `LOCATION` manages; repeatable")
	flags.StringArrayVar(&others.States, "states", nil, "leave alone what every state that `GLOB` matches manages, in any workspace; repeatable")
	flags.StringArrayVar(&others.AllowUnread, "allow-unread-state", nil, "go on if a root module in or below `DIR` has a state that cannot be read; repeatable")
}

func newDiscoverCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "discover",
		GroupID: groupLook,
		Short:   "List the objects that exist and that no given state manages",
		Long: `List objects through this root module's providers, and print those that no root
module of this repository, and no state of --also or --states, manages. The
result is an inventory to edit and pass to adopt --from. Nothing is locked or
written.

It finds only the types that a provider offers some way to search, and says which.
It exits 2 if a list failed, or another root module's state is unreadable.`,
		Example: `  tfsurgeon discover > inventory.csv
  tfsurgeon discover --type 'aws_iam_*' --also ../network
  tfsurgeon discover --states 's3://states/**?region=eu-west-1'
  tfsurgeon discover --tag env=prod --json`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	d := addDiscoveryFlags(cmd)
	var others otherstates.Choices
	addOtherStatesFlags(cmd, &others)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		target, err := f.Target(cmd.Context())
		if err != nil {
			return err
		}
		state, err := f.ReadState(cmd.Context(), target)
		if err != nil && (!errors.Is(err, backend.ErrNoState) || target.RootDir == "") {
			return err
		}
		others.Ask = f.asker(&writeFlags{})
		found, err := d.run(cmd.Context(), f, target, state, others)
		if err != nil {
			return err
		}
		if f.flags.json {
			err = f.result(found)
		} else {
			err = writeInventory(f.out, found)
		}
		if err != nil {
			return err
		}
		return found.Incomplete()
	}
	return cmd
}

func newDiscoverSource(f *factory, cmd *cobra.Command) adoptSource {
	cmd.Flags().Bool("discover", false, "adopt what the discover command finds")
	d := addDiscoveryFlags(cmd)
	return adoptSource{
		flag: "discover", options: []string{"also", "states", "allow-unread-state", "type", "tag", "include-cloud-owned", "list-timeout"},
		requests: func(ctx context.Context, w *write, b *batch) ([]engine.Request, error) {
			state, err := w.State(w.Sides[0])
			if err != nil {
				return nil, err
			}
			b.others.Ask = w.Ask
			found, err := d.run(ctx, f, w.Sides[0].Target, state, b.others)
			if err != nil {
				return nil, err
			}
			b.Details = found
			b.options.Listed = found.AsListed
			b.options.ExactIDs = true
			b.incomplete = found.Incomplete()
			if b.strict && len(found.Unlisted) > 0 {
				b.refusal = errListsIncomplete
				return nil, nil
			}
			return found.Requests(), nil
		},
	}
}

func (d *discovery) check() error {
	if d.Timeout <= 0 {
		return cmdline.Errorf("--list-timeout must be above zero")
	}
	for _, tag := range d.Tags {
		if key, _, _ := strings.Cut(tag, "="); key == "" {
			return cmdline.Errorf("--tag takes KEY or KEY=VALUE")
		}
	}
	return nil
}

// run lists, subtracts, and reports on standard error. The state may be nil.
func (d *discovery) run(ctx context.Context, f *factory, target locate.Target, state *statefile.State, others otherstates.Choices) (*discover.Result, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	found, err := discover.Run(ctx, f.Session, target, state, others, d.Options)
	if err != nil {
		return nil, err
	}
	f.progress.Stop()
	found.PrintCounts(f.errOut)
	return found, nil
}

func writeInventory(w io.Writer, d *discover.Result) error {
	rows := make([]inventory.Row, len(d.Objects))
	notes := make([]string, len(d.Objects))
	for i, o := range d.Objects {
		rows[i] = o.Row
		notes[i] = o.Description
		if o.CloudOwned != "" {
			notes[i] = strings.TrimSpace(o.Description + " (" + o.CloudOwned + ")")
		}
	}
	return inventory.Write(w, rows, inventory.Column{Name: "description", Values: notes})
}
