package statecopy

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// This file lets a set's migration be repeated after it has written some backend blocks, and before init has run there.

// switching is a root module whose block leads to its destination, while init's record leads elsewhere.
type switching struct{ from, to backend.Workspaces }

// switchingOf is nil unless that is why a member's state cannot be told.
func (m *mapping) switchingOf(leaf stateset.Leaf) *switching {
	if !errors.As(leaf.Err, new(*locate.UndecidedError)) {
		return nil
	}
	workingDir, err := tffile.WorkingDir(m.opts.Dir)
	if err != nil {
		return nil
	}
	destination, err := m.destinationOf(leaf.Path, backend.DefaultWorkspace)
	if err != nil {
		return nil
	}
	backends := locate.OtherBackends(tffile.Within(workingDir, leaf.State), destination, m.opts)
	if len(backends) != 2 || backends[0].Err != nil || backends[1].Err != nil || !backends[0].Used {
		return nil
	}
	declared, err := backends[1].Workspaces.Store(backend.DefaultWorkspace)
	if err != nil || declared.Location() != destination.Store.Location() {
		return nil
	}
	return &switching{from: backends[0].Workspaces, to: backends[1].Workspaces}
}

// isComplete reports that each state of the old backend has been retired for its copy or, unless it must be retired, equals that.
func (s *switching) isComplete(ctx context.Context, mustRetire bool) bool {
	names, err := s.from.List(ctx)
	if err != nil {
		return false
	}
	_, wasPinned := s.from.(backend.Pinned)
	for _, name := range names {
		becameDefault := wasPinned && s.hasMoved(ctx, name, backend.DefaultWorkspace, mustRetire)
		if !becameDefault && !s.hasMoved(ctx, name, name, mustRetire) {
			return false
		}
	}
	return true
}

// hasMoved is true as well of a workspace with no state.
func (s *switching) hasMoved(ctx context.Context, from, to string, mustRetire bool) bool {
	source, sourceErr := end{Target: locate.Target{Workspaces: s.from}}.content(ctx, from)
	copied, copiedErr := end{Target: locate.Target{Workspaces: s.to}}.content(ctx, to)
	if sourceErr != nil || copiedErr != nil {
		return false
	}
	isRetired := source.movedTo != "" && copied.usable()
	isCopied := source == copied && !mustRetire
	return source.Size == 0 || isRetired || isCopied
}

// destinationOf opens the place below the destination for one workspace of a path.
func (m *mapping) destinationOf(spotPath, workspace string) (locate.Target, error) {
	opts := m.opts
	opts.Create = true
	opts.Workspace = ""
	if m.container == nil {
		opts.State = filepath.Join(m.dir, stateset.FileOf(backend.Spot{Path: spotPath, Workspace: workspace}))
		return locate.Resolve(opts)
	}
	stored, err := m.container.Below(spotPath)
	if err != nil {
		return locate.Target{}, err
	}
	opts.State = m.container.URL(stored)
	opts.Workspace = workspace
	return locate.Resolve(opts)
}

// hasArrived reports a root module whose backend is its destination.
func (m *mapping) hasArrived(leaf stateset.Leaf) bool {
	destination, err := m.destinationOf(leaf.Path, leaf.Workspace)
	return err == nil && destination.Store.Location() == leaf.Target.Store.Location()
}

// withoutLeftModules drops a root module that has been switched while its old files are still in the set.
// They have the same destination, and their own rows show whether the copies are there.
func withoutLeftModules(rows []*mapped) []*mapped {
	bare := map[string]bool{}
	for _, row := range rows {
		if row.Err == nil && row.leaf.Target.RootDir == "" {
			bare[row.leaf.Path] = true
		}
	}
	return slices.DeleteFunc(rows, func(row *mapped) bool { return row.arrived && bare[row.leaf.Path] })
}
