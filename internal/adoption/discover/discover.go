// Package discover finds the objects that exist and that no state manages.
package discover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options says what to look for. The zero value is everything that is worth adopting.
type Options struct {
	// Types may have * as a wildcard, and Tags are each KEY or KEY=VALUE.
	Types, Tags []string
	CloudOwned  bool
	Timeout     time.Duration
}

// Run lists the objects that neither state, which may be nil, nor any other state manages.
// It warns of what could not be listed.
func Run(ctx context.Context, sess *session.Session, target locate.Target, state *statefile.State, choices otherstates.Choices, d Options) (*Result, error) {
	others, err := otherstates.Read(ctx, sess, target, choices)
	if err != nil {
		return nil, err
	}
	opts := cloudlist.Options{Types: d.Types, Managed: &cloudlist.Managed{}, Timeout: d.Timeout, CloudOwned: d.CloudOwned, AskStacks: true}
	if state != nil && len(state.Objects()) > 0 {
		opts.State = state.Text()
		opts.Managed.Add(target.Store.Location(), state)
		others.Managed.Add(target.Store.Location(), state)
	}
	listing, err := cloudlist.List(ctx, sess.Runner(target), opts)
	if err != nil {
		return nil, err
	}
	found := newResult(sess, listing, cloudlist.Filter{Managed: others.Managed, Tags: d.Tags, CloudOwned: d.CloudOwned})
	found.Others = others
	for _, refusal := range listing.NoCalls {
		sess.Warnf("fewer types are searched for %s, since AWS cannot be asked directly: %s", refusal.Provider, sess.Scrub(refusal.Reason))
	}
	for _, refusal := range listing.NoStacks {
		sess.Warnf("some objects of %s may belong to a CloudFormation stack, since the stacks cannot be read: %s", refusal.Provider, sess.Scrub(refusal.Reason))
	}
	found.reportGaps(sess)
	if len(found.Listed)+len(found.Partly) == 0 && len(listing.Objects) == 0 {
		if len(found.Unlisted) > 0 {
			return nil, &FailedListsError{Lists: found.Unlisted, All: true}
		}
		return nil, errors.New("no provider of this root module can list objects\nAdd or upgrade one (hashicorp/aws has lists from version 6), or write an inventory for adopt --from")
	}
	var types []string
	for _, o := range found.Objects {
		types = append(types, o.Type)
	}
	err = others.Permit(ctx, slices.Compact(types))
	if err != nil {
		return nil, err
	}
	return found, nil
}

// FailedListsError says that objects may have been missed.
type FailedListsError struct {
	Lists []cloudlist.Unlisted
	// All means that no list worked.
	All bool
}

func (e *FailedListsError) Error() string {
	if e.All {
		return fmt.Sprintf("no type could be listed in full; %s: %s", e.Lists[0].Type, e.Lists[0].Reason)
	}
	var types []string
	for _, list := range e.Lists {
		types = append(types, list.Type)
	}
	return fmt.Sprintf("objects may have been missed, because these lists failed: %s\nRun this again once they work, or leave them out with --type",
		termtext.Some(slices.Compact(types), 10))
}

// Incomplete returns a *FailedListsError if a list failed.
func (d *Result) Incomplete() error {
	failed := slices.DeleteFunc(slices.Clone(d.Unlisted), func(list cloudlist.Unlisted) bool { return !list.Failed })
	if len(failed) == 0 {
		return nil
	}
	return &FailedListsError{Lists: failed}
}

type listedKey struct{ resourceType, provider, id, identity string }

// AsListed is for engine.Options.Listed.
func (d *Result) AsListed(request engine.Request) engine.Listed {
	return d.listed[listedKey{request.Type, request.Provider, request.ID, string(request.Identity)}]
}

// Requests adopt the Objects, in their order, and leave their names to adoption.
func (d *Result) Requests() []engine.Request {
	requests := make([]engine.Request, len(d.Objects))
	for i, o := range d.Objects {
		requests[i] = engine.Request{Type: o.Type, ID: o.ID, Identity: o.Identity, Provider: o.Provider}
	}
	return requests
}
