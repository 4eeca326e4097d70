package workbench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/discover"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Discovery says what to look for. The zero value is everything that is worth adopting.
type Discovery struct {
	// Types may have * as a wildcard, and Tags are each KEY or KEY=VALUE.
	Types, Tags []string
	CloudOwned  bool
	Timeout     time.Duration
}

// Discover lists the objects that neither state, which may be nil, nor its sibling workspaces, nor the states in also manage.
// It warns of what could not be listed.
func (b *Bench) Discover(ctx context.Context, target locate.Target, state *statefile.State, also []string, d Discovery) (*Discovered, error) {
	managed, err := b.managedElsewhere(ctx, target, also)
	if err != nil {
		return nil, err
	}
	opts := discover.Options{Types: d.Types, Managed: &discover.Managed{}, Timeout: d.Timeout}
	if state != nil && len(state.Objects()) > 0 {
		opts.State = state.Text()
		opts.Managed.Add(target.Store.Location(), state)
		managed.Add(target.Store.Location(), state)
	}
	listing, err := discover.List(ctx, b.Runner(target), opts)
	if err != nil {
		return nil, err
	}
	found := newDiscovered(b, listing, discover.Filter{Managed: managed, Tags: d.Tags, CloudOwned: d.CloudOwned})
	found.reportGaps(b)
	if len(found.Listed) == 0 && len(listing.Objects) == 0 {
		if len(listing.Unlisted) > 0 {
			return nil, fmt.Errorf("no type could be listed in full; %s: %s", found.Unlisted[0].Type, found.Unlisted[0].Reason)
		}
		return nil, errors.New("no provider of this root module can list objects\nAdd or upgrade one (hashicorp/aws has lists from version 6), or write an inventory for adopt --from")
	}
	return found, nil
}

// Requests adopt the Objects, in their order, and leave their names to adoption.
func (d *Discovered) Requests() []adopt.Request {
	requests := make([]adopt.Request, len(d.Objects))
	for i, o := range d.Objects {
		requests[i] = adopt.Request{Type: o.Type, ID: o.ID, Identity: o.Identity, Provider: o.Provider}
	}
	return requests
}
