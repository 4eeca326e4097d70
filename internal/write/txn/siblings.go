package txn

import (
	"context"
	"errors"
	"fmt"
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
// root module, or another Terragrunt unit. Either its state or the error of reading it is set.
type sibling struct {
	place  verify.Place
	target locate.Target
	state  *statefile.State
	err    error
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
	found, err := workspacesOf(ctx, own, "")
	if err != nil {
		return nil, fmt.Errorf("cannot tell which other workspaces share this configuration: %w", err)
	}
	found = slices.DeleteFunc(found, func(other sibling) bool { return other.target.Workspace == own.Workspace })
	units, err := s.otherUnits(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which other units share this module: %w", err)
	}
	found = append(found, units...)
	s.siblingsRead = &found
	return found, nil
}

// workspacesOf reads a root module's workspaces. unit is its name, if it is another Terragrunt unit.
func workspacesOf(ctx context.Context, module locate.Target, unit string) (found []sibling, err error) {
	names := []string{module.Workspace}
	// The backend's other workspaces are then those of other units.
	pinned := module.Unit != nil && module.Unit.Env()["TF_WORKSPACE"] != ""
	if !pinned {
		if names, err = module.Workspaces.List(ctx); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		other := sibling{place: verify.Place{Unit: unit, Workspace: name}, target: module}
		other.target.Workspace = name
		other.state, other.err = readWorkspace(ctx, module.Workspaces, name)
		empty := other.err == nil && len(other.state.Objects()) == 0
		if !empty && !errors.Is(other.err, backend.ErrNoState) {
			found = append(found, other)
		}
	}
	return found, nil
}

func (s *Side) otherUnits(ctx context.Context) (found []sibling, err error) {
	own := s.module().Unit
	if own == nil {
		return nil, nil
	}
	var changed []string
	for _, file := range s.Files {
		dir := filepath.Dir(file.Path)
		ownOnly := dir == own.Dir && own.ModuleDir() != own.Dir
		if tffile.IsConfig(filepath.Base(file.Path)) && !ownOnly {
			changed = append(changed, dir)
		}
	}
	if len(changed) == 0 {
		return nil, nil
	}
	sharers, err := repository.Sharers(ctx, own, changed)
	if err != nil {
		return nil, err
	}
	for _, sharer := range sharers {
		name, _ := filepath.Rel(own.Dir, sharer.Dir) // Both are absolute.
		states, err := s.statesOfUnit(ctx, sharer, name)
		if err != nil {
			states = []sibling{{place: verify.Place{Unit: name}, err: err}}
		}
		found = append(found, states...)
	}
	return found, nil
}

func (s *Side) statesOfUnit(ctx context.Context, sharer repository.Sharer, name string) ([]sibling, error) {
	if sharer.Err != nil {
		return nil, sharer.Err
	}
	opts := s.opts.Locate
	opts.Context = ctx
	opts.Workspace = ""
	target, err := locate.OfUnit(sharer.Unit, opts)
	if err != nil {
		return nil, err
	}
	return workspacesOf(ctx, target, name)
}

func readWorkspace(ctx context.Context, workspaces backend.Workspaces, name string) (*statefile.State, error) {
	store, err := workspaces.Store(name)
	if err != nil {
		return nil, err
	}
	data, err := store.Read(ctx)
	if err != nil {
		return nil, err
	}
	return statefile.Parse(data)
}
