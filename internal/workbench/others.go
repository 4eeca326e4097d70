package workbench

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/discover"
)

// managedElsewhere reads what own's sibling workspaces manage, and every workspace of each location in also.
func (b *Bench) managedElsewhere(ctx context.Context, own locate.Target, also []string) (_ *discover.Managed, err error) {
	others := otherStates{bench: b, managed: &discover.Managed{}, read: map[string]bool{own.Store.Location(): true}}
	home := own
	if own.RootDir == "" { // A bare state is planned with this directory, whose own states are its siblings.
		if home, err = b.Locate(ctx, locate.Options{}); err != nil {
			return nil, fmt.Errorf("cannot find this root module's own states: %w", err)
		}
	}
	if _, err := others.add(ctx, home, ""); err != nil {
		return nil, err
	}
	for _, location := range also {
		if location == "" {
			return nil, errors.New("--also was given an empty location")
		}
		target, err := b.Locate(ctx, locate.Options{State: location})
		if err != nil {
			return nil, fmt.Errorf("--also: %w", err)
		}
		if found, err := others.add(ctx, target, " of "+location); err != nil {
			return nil, fmt.Errorf("--also: %w", err)
		} else if !found {
			return nil, fmt.Errorf("--also: %w at %s", backend.ErrNoState, target.Store.Location())
		}
	}
	return others.managed, nil
}

type otherStates struct {
	bench   *Bench
	managed *discover.Managed
	read    map[string]bool // by location
}

// add reads target's state and those of its other workspaces, and reports whether there was any.
func (o otherStates) add(ctx context.Context, target locate.Target, suffix string) (found bool, err error) {
	if target.Workspaces == nil {
		return o.addOne(ctx, target, o.bench.ShortPath(target.Store.Location()))
	}
	names, err := target.Workspaces.List(ctx)
	if err != nil {
		return false, fmt.Errorf("cannot list the workspaces%s: %w", suffix, err)
	}
	for _, name := range names {
		sibling, label := target, "workspace "+name+suffix
		if sibling.Store, err = target.Workspaces.Store(name); err != nil {
			return false, fmt.Errorf("%s cannot be read: %w", label, err)
		}
		exists, err := o.addOne(ctx, sibling, label)
		if err != nil {
			return false, err
		}
		found = found || exists
	}
	return found, nil
}

func (o otherStates) addOne(ctx context.Context, target locate.Target, label string) (exists bool, err error) {
	if o.read[target.Store.Location()] {
		return true, nil
	}
	state, err := o.bench.ReadState(ctx, target)
	if errors.Is(err, backend.ErrNoState) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("%s cannot be read: %w", label, err)
	}
	o.read[target.Store.Location()] = true
	o.managed.Add(label, state)
	return true, nil
}
