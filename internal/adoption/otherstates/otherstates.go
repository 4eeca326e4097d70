package otherstates

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Choices are the user's choices about the states whose objects must be left alone.
type Choices struct {
	// Also are locations to read beside those that are found.
	Also []string
	// States are patterns for a set of such states. Only digests of those are kept, unless they have KeepLineage.
	States      []string
	KeepLineage string
	// AllowUnread are the folders in and below which a root module's state may stay unread.
	AllowUnread []string
	// Ask is for a state that cannot be read.
	Ask consent.Asker
}

// Others is what the other states hold, and which of them could not be read.
type Others struct {
	Managed *cloudlist.Managed `json:"-"`
	// States has every workspace that was looked at, with a state or without. Of a set it has only those with KeepLineage.
	States []Other `json:"-"`

	// Repository is the folder that was searched for root modules, or "" if this one is in no repository.
	Repository string `json:"repository"`
	// Read names the states that were read.
	Read []string `json:"read"`
	// Stateless names the folders that configure a provider, and have neither a backend nor a state.
	Stateless []string       `json:"stateless"`
	Unread    []UnreadModule `json:"unread"`

	choices Choices
	// seen holds the locations that were read, and ownLocations those of this root module's workspaces.
	seen, ownLocations map[string]bool
	// inSet holds those of seen that the set gave, which are not read again.
	inSet map[string]bool
}

func newOthers(own locate.Target, choices Choices) *Others {
	return &Others{
		Managed: &cloudlist.Managed{}, Read: []string{}, Stateless: []string{}, Unread: []UnreadModule{}, choices: choices, inSet: map[string]bool{},
		seen: map[string]bool{own.Store.Location(): true}, ownLocations: map[string]bool{own.Store.Location(): true},
	}
}

// Read reads own's other workspaces, the states in choices.Also and choices.States, and those of the repository's other
// root modules. Only the last may fail without an error: see Others.Permit.
func Read(ctx context.Context, sess *session.Session, own locate.Target, choices Choices) (*Others, error) {
	others := newOthers(own, choices)
	home := own
	if own.RootDir == "" { // A bare state is planned with this directory, whose own states are its siblings.
		var err error
		home, err = sess.Locate(ctx, locate.Options{})
		if err != nil {
			return nil, fmt.Errorf("cannot find this root module's own states: %w", err)
		}
	}
	workspaces, err := others.readWorkspaces(ctx, sess, home, "", own.Store.Location())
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
		dir, err := readAlso(ctx, sess, others, location)
		if err != nil {
			return nil, fmt.Errorf("--also: %w", err)
		}
		named[dir] = true
	}
	if len(choices.States) > 0 {
		if err := readSet(ctx, sess, others); err != nil {
			return nil, fmt.Errorf("--states: %w", err)
		}
	}
	if home.RootDir == "" {
		return others, nil
	}
	return others, readRepository(ctx, sess, others, home, named)
}

// readAlso returns the location's root module, or "".
func readAlso(ctx context.Context, sess *session.Session, others *Others, location string) (dir string, err error) {
	if location == "" {
		return "", errors.New("the location is empty")
	}
	target, err := sess.Locate(ctx, locate.Options{State: location})
	if err != nil {
		return "", err
	}
	workspaces, err := others.readWorkspaces(ctx, sess, target, locate.Redact(location), "")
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

// Other is one workspace of a root module, with or without a state.
type Other struct {
	// Name is how a message calls it, as in "workspace prod of ../network".
	Name      string
	Workspace string
	// SameModule means that it is another workspace of this root module.
	SameModule bool
	// State is nil for a workspace that has stored none.
	State *statefile.State

	location string
	// inSet means that it has a state, which was read with the set.
	inSet bool
}

func (o Other) hasState() bool { return o.State != nil || o.inSet }

func (o *Others) add(workspace Other) {
	if o.seen[workspace.location] {
		return
	}
	o.seen[workspace.location] = true
	o.States = append(o.States, workspace)
	if workspace.State != nil {
		o.Managed.Add(workspace.Name, workspace.State)
		o.Read = append(o.Read, workspace.Name)
	}
}

// readWorkspaces reads each workspace of target's backend, but not the one stored at skip.
// owner names the root module, and is "" for this one. With an error it returns what it has read so far.
func (o *Others) readWorkspaces(ctx context.Context, sess *session.Session, target locate.Target, owner, skip string) ([]Other, error) {
	if target.Workspaces == nil {
		state, err := readIfStored(ctx, sess, target, "", sess.ShortPath(target.Store.Location()))
		return []Other{state}, err
	}
	names, err := target.Workspaces.List(ctx)
	if err != nil && owner != "" {
		return nil, fmt.Errorf("cannot list the workspaces of %s: %w", owner, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the workspaces: %w", err)
	}
	var states []Other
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
		if location := target.Store.Location(); o.inSet[location] {
			states = append(states, Other{Name: name, Workspace: workspace, location: location, inSet: true})
			continue
		}
		state, err := readIfStored(ctx, sess, target, workspace, name)
		if err != nil {
			return states, err
		}
		states = append(states, state)
	}
	return states, nil
}

func readIfStored(ctx context.Context, sess *session.Session, target locate.Target, workspace, name string) (Other, error) {
	state, err := sess.ReadState(ctx, target)
	if err != nil && !errors.Is(err, backend.ErrNoState) {
		return Other{}, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return Other{Name: name, Workspace: workspace, State: state, location: target.Store.Location()}, nil
}
