package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// sibling is another state that shares a side's configuration: a workspace of its
// root module, or of another unit or root module. Either its state or the error of reading it is set.
type sibling struct {
	place  verify.Place
	target locate.Target
	state  *statefile.State
	err    error
	// sharer is the zero value for a workspace of the same root module.
	sharer repository.Sharer
}

// siblings reads those that manage something, once for each proposal.
func (s *Side) siblings(ctx context.Context) ([]sibling, error) {
	if s.siblingsRead != nil {
		return *s.siblingsRead, nil
	}
	own := s.module()
	if own.Workspaces == nil || own.RootDir == "" {
		return nil, nil
	}
	if _, err := os.Stat(own.RootDir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil // It is about to be made.
	}
	found, err := workspacesOf(ctx, own, verify.Place{})
	if err != nil {
		return nil, fmt.Errorf("cannot tell which other workspaces share this configuration: %w", err)
	}
	found = slices.DeleteFunc(found, func(other sibling) bool { return other.target.Workspace == own.Workspace })
	elsewhere, err := s.sharers(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot tell what else shares this module: %w", err)
	}
	found = append(found, elsewhere...)
	s.siblingsRead = &found
	return found, nil
}

// WorkspaceManaging finds another workspace of the side's root module that manages a resource which matches. It gives "" if there is none.
func (s *Side) WorkspaceManaging(ctx context.Context, matches func(statefile.Addr) bool) (workspace string, addr statefile.Addr, err error) {
	if s.Target.Workspaces == nil {
		return "", addr, nil
	}
	all, err := workspacesOf(ctx, s.Target, verify.Place{})
	for _, other := range all {
		if other.target.Workspace == s.Target.Workspace {
			continue
		}
		if other.err != nil {
			return "", addr, fmt.Errorf("%s shares this configuration, and cannot be read: %w", other.place.Name(), other.err)
		}
		for _, o := range other.state.Objects() {
			if o.Addr().Mode == statefile.Managed && matches(o.Addr()) {
				return other.target.Workspace, o.Addr(), nil
			}
		}
	}
	return "", addr, err
}

// workspacesOf reads a root module's workspaces. place names it, if it is another than the side's.
func workspacesOf(ctx context.Context, module locate.Target, place verify.Place) (found []sibling, err error) {
	names := []string{module.Workspace}
	// The backend's other workspaces are then those of other units.
	pinned := module.Unit != nil && module.Unit.Env()["TF_WORKSPACE"] != ""
	if !pinned {
		names, err = module.Workspaces.List(ctx)
		if err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		place.Workspace = name
		other := sibling{place: place, target: module}
		other.target.Workspace = name
		other.target.Store, err = module.Workspaces.Store(name)
		if err != nil {
			return nil, err
		}
		other.state, other.err = readState(ctx, other.target.Store)
		empty := other.err == nil && len(other.state.Objects()) == 0
		if !empty && !errors.Is(other.err, backend.ErrNoState) {
			found = append(found, other)
		}
	}
	return found, nil
}

// sharers reads the states of the other units and root modules that read a proposed file.
func (s *Side) sharers(ctx context.Context) (found []sibling, err error) {
	own := s.module()
	files := s.sharedFiles()
	if len(files) == 0 {
		return nil, nil
	}
	sharers, err := repository.Sharers(ctx, repository.Home{Dir: own.RootDir, Unit: own.Unit, Binary: s.opts.Locate.Terraform}, files)
	if err != nil {
		return nil, err
	}
	return s.statesOf(ctx, sharers), nil
}

// statesOf reads the states of other units and root modules.
func (s *Side) statesOf(ctx context.Context, sharers []repository.Sharer) (found []sibling) {
	for _, sharer := range sharers {
		name, _ := filepath.Rel(s.module().RootDir, sharer.Dir) // Both are absolute.
		place := verify.Place{RootModule: name}
		statesOf := s.statesOfModule
		if sharer.Terragrunt {
			place = verify.Place{Unit: name}
			statesOf = s.statesOfUnit
		}
		states, err := statesOf(ctx, sharer, place)
		if err != nil {
			states = append(states, sibling{place: place, err: err})
		}
		for _, state := range states {
			state.sharer = sharer
			found = append(found, state)
		}
	}
	return found
}

// sharedFiles are the proposed configuration files, but for those that a unit keeps beside its source.
func (s *Side) sharedFiles() (paths []string) {
	unit := s.module().Unit
	for _, file := range s.Files {
		ownOnly := unit != nil && filepath.Dir(file.Path) == unit.Dir && unit.ModuleDir() != unit.Dir
		if tffile.IsConfig(filepath.Base(file.Path)) && !ownOnly {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (s *Side) optionsElsewhere(ctx context.Context) locate.Options {
	opts := s.opts.Locate
	opts.Context = ctx
	opts.Workspace = ""
	return opts
}

func (s *Side) statesOfUnit(ctx context.Context, sharer repository.Sharer, place verify.Place) ([]sibling, error) {
	if sharer.Err != nil {
		return nil, sharer.Err
	}
	opts := s.optionsElsewhere(ctx)
	if sharer.Unit.HasHooks() {
		// All its workspaces are read, so it does not matter which one a hook selects.
		opts.Workspace = cmp.Or(sharer.Unit.Env()["TF_WORKSPACE"], backend.DefaultWorkspace)
	}
	target, err := locate.OfUnit(sharer.Unit, opts)
	if err != nil {
		return nil, err
	}
	return workspacesOf(ctx, target, place)
}

// statesOfModule finds none for a child module. It returns those that it can read along with any error.
func (s *Side) statesOfModule(ctx context.Context, sharer repository.Sharer, place verify.Place) (found []sibling, failure error) {
	seen := map[string]bool{s.location(): true}
	for _, other := range locate.OtherBackends(sharer.Dir, s.module(), s.optionsElsewhere(ctx)) {
		if sharer.IsUsed && !other.Used {
			continue // Its backend block is for the units whose source it is.
		}
		if other.Err != nil {
			failure = cmp.Or(failure, other.Err)
			continue
		}
		states, err := workspacesOf(ctx, locate.Target{RootDir: sharer.Dir, Workspaces: other.Workspaces}, place)
		failure = cmp.Or(failure, err)
		for _, state := range states {
			location := state.target.Store.Location()
			if !seen[location] {
				seen[location] = true
				found = append(found, state)
			}
		}
	}
	return found, failure
}

func readState(ctx context.Context, store backend.Store) (*statefile.State, error) {
	data, err := store.Read(ctx)
	if err != nil {
		return nil, err
	}
	return statefile.Parse(data)
}
