package workbench

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/discover"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/rescue"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// OtherStates are the user's choices about the states whose objects must be left alone.
type OtherStates struct {
	// Also are locations to read beside those that are found.
	Also []string
	// AllowUnread are the folders in and below which a root module's state may stay unread.
	AllowUnread []string
	// Ask is for a state that cannot be read.
	Ask consent.Asker
}

// Others is what the other states hold, and which of them could not be read.
type Others struct {
	Managed *discover.Managed `json:"-"`
	// States has every workspace that was looked at, with a state or without.
	States []rescue.OtherState `json:"-"`

	// Repository is the folder that was searched for root modules, or "" if this one is in no repository.
	Repository string `json:"repository"`
	// Read names the states that were read.
	Read []string `json:"read"`
	// Stateless names the folders that configure a provider, and have neither a backend nor a state.
	Stateless []string       `json:"stateless"`
	Unread    []UnreadModule `json:"unread"`

	choices OtherStates
	// seen holds the locations that were read, and ownLocations those of this root module's workspaces.
	seen, ownLocations map[string]bool
}

// ReadOthers reads own's other workspaces, the states in choices.Also, and those of the repository's other
// root modules. Only the last may fail without an error: see Others.Permit.
func (b *Bench) ReadOthers(ctx context.Context, own locate.Target, choices OtherStates) (*Others, error) {
	others := &Others{
		Managed: &discover.Managed{}, Read: []string{}, Stateless: []string{}, Unread: []UnreadModule{}, choices: choices,
		seen: map[string]bool{own.Store.Location(): true}, ownLocations: map[string]bool{own.Store.Location(): true},
	}
	home := own
	if own.RootDir == "" { // A bare state is planned with this directory, whose own states are its siblings.
		var err error
		home, err = b.Locate(ctx, locate.Options{})
		if err != nil {
			return nil, fmt.Errorf("cannot find this root module's own states: %w", err)
		}
	}
	workspaces, err := b.readWorkspaces(ctx, home, "", own.Store.Location())
	if err != nil {
		return nil, fmt.Errorf("%w\nWithout that state, an object that it manages could be claimed here, and a later destroy would delete it", err)
	}
	for _, workspace := range workspaces {
		workspace.SameModule = own.RootDir != ""
		others.ownLocations[workspace.location] = true
		others.add(workspace)
	}

	named := map[string]bool{}
	for _, location := range choices.Also {
		dir, err := b.readAlso(ctx, others, location)
		if err != nil {
			return nil, fmt.Errorf("--also: %w", err)
		}
		named[dir] = true
	}
	if home.RootDir == "" {
		return others, nil
	}
	return others, b.readRepository(ctx, others, home, named)
}

// readAlso returns the location's root module, or "".
func (b *Bench) readAlso(ctx context.Context, others *Others, location string) (dir string, err error) {
	if location == "" {
		return "", errors.New("the location is empty")
	}
	target, err := b.Locate(ctx, locate.Options{State: location})
	if err != nil {
		return "", err
	}
	workspaces, err := b.readWorkspaces(ctx, target, locate.Redact(location), "")
	if err != nil {
		return "", err
	}
	found := false
	for _, workspace := range workspaces {
		found = found || workspace.State != nil || others.ownLocations[workspace.location]
		others.add(workspace)
	}
	if !found {
		return "", fmt.Errorf("%w at %s", backend.ErrNoState, target.Store.Location())
	}
	return target.RootDir, nil
}

// workspaceState is one workspace of a backend, and where its state is stored.
type workspaceState struct {
	rescue.OtherState
	location string
}

func (o *Others) add(workspace workspaceState) {
	if o.seen[workspace.location] {
		return
	}
	o.seen[workspace.location] = true
	o.States = append(o.States, workspace.OtherState)
	if workspace.State != nil {
		o.Managed.Add(workspace.Name, workspace.State)
		o.Read = append(o.Read, workspace.Name)
	}
}

// readWorkspaces reads each workspace of target's backend, but not the one stored at skip.
// owner names the root module, and is "" for this one. With an error it returns what it has read so far.
func (b *Bench) readWorkspaces(ctx context.Context, target locate.Target, owner, skip string) ([]workspaceState, error) {
	if target.Workspaces == nil {
		state, err := b.readIfStored(ctx, target, "", b.ShortPath(target.Store.Location()))
		return []workspaceState{state}, err
	}
	names, err := target.Workspaces.List(ctx)
	if err != nil && owner != "" {
		return nil, fmt.Errorf("cannot list the workspaces of %s: %w", owner, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the workspaces: %w", err)
	}
	var states []workspaceState
	for _, workspace := range names {
		name := "workspace " + workspace
		if owner != "" && workspace == backend.DefaultWorkspace {
			name = owner
		} else if owner != "" {
			name += " of " + owner
		}
		target.Store, err = target.Workspaces.Store(workspace)
		if err != nil {
			return states, fmt.Errorf("%s cannot be read: %w", name, err)
		}
		if target.Store.Location() == skip {
			continue
		}
		state, err := b.readIfStored(ctx, target, workspace, name)
		if err != nil {
			return states, err
		}
		states = append(states, state)
	}
	return states, nil
}

func (b *Bench) readIfStored(ctx context.Context, target locate.Target, workspace, name string) (workspaceState, error) {
	state, err := b.ReadState(ctx, target)
	if err != nil && !errors.Is(err, backend.ErrNoState) {
		return workspaceState{}, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return workspaceState{rescue.OtherState{Name: name, Workspace: workspace, State: state}, target.Store.Location()}, nil
}
