package statecopy

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// mapping puts the states of some trees below one destination.
type mapping struct {
	opts  locate.Options
	trees []*stateset.Tree
	// container is set for a backend. For a folder, named is as the user gave it, and dir in full and without links.
	container  *locate.Container
	named, dir string
}

// mapped is one migration of a set: a bare state, or a root module with its workspaces.
type mapped struct {
	Row
	leaf stateset.Leaf
	// arrived means that the root module's backend is its destination already.
	arrived bool
	// switching is set if only its block leads there, and init has yet to follow.
	switching *switching
}

// isUninitialisedEnvironment reports a state that only a *.tfbackend file leads to. It has no place in the tree.
func (m *mapped) isUninitialisedEnvironment() bool {
	target := m.leaf.Target
	return target.Presumed && target.RootDir == ""
}

func newMapping(ctx context.Context, opts locate.Options, patterns []string, destination string) (*mapping, error) {
	m := &mapping{opts: opts}
	if err := m.setDestination(destination); err != nil {
		return nil, fmt.Errorf("the destination: %w", err)
	}
	for _, pattern := range patterns {
		tree, err := stateset.FindTree(ctx, pattern, opts)
		if err != nil {
			return nil, err
		}
		m.trees = append(m.trees, tree)
	}
	return m, nil
}

func (m *mapping) setDestination(destination string) error {
	withoutQuery, _, _ := strings.Cut(destination, "?")
	if destination == "" || destination == "-" || strings.Contains(withoutQuery, "*") {
		return errors.New("it must be a folder or a prefix, with no wildcard")
	}
	opts := m.opts
	opts.State = destination
	opts.Workspace = ""
	opts.Create = true
	if locate.IsURL(destination) && !strings.HasPrefix(destination, localPrefix) {
		container, err := locate.ContainerOf(opts)
		if err != nil {
			return err
		}
		m.container = &container
		if u, _ := url.Parse(destination); u.Query().Has("workspace") { // It has just been parsed.
			return errors.New("each state keeps its workspace, so the URL cannot name one")
		}
		// A mistake in the URL is said once, and not for each state.
		anyState, err := container.Below(backend.DefaultName)
		if err == nil {
			opts.State = container.URL(anyState)
			_, err = locate.Resolve(opts)
		}
		return err
	}
	dir, err := tffile.WorkingDir(opts.Dir)
	if err != nil {
		return err
	}
	m.named = localPath(destination)
	m.dir = disk.RealPath(tffile.Within(dir, m.named))
	opts.State = filepath.Join(m.named, backend.DefaultName)
	if m.named == destination {
		_, err = locate.Resolve(opts) // It refuses a mistyped URL.
	}
	return err
}

// rows gives each state once. A state that cannot be placed keeps the reason in its Err.
func (m *mapping) rows() ([]*mapped, error) {
	var rows []*mapped
	var inside []string
	for _, leaf := range m.leaves() {
		row := &mapped{leaf: leaf, Row: Row{Err: leaf.Err, Request: Request{Source: leaf.Source, Origin: leaf.Name()}}}
		rows = append(rows, row)
		if row.Err != nil {
			row.switching = m.switchingOf(leaf)
			row.arrived = row.switching != nil
			continue
		}
		var isInside bool
		isInside, row.Err = m.place(row)
		if isInside && !row.arrived {
			inside = append(inside, leaf.Name())
		}
	}
	if len(inside) > 0 {
		return nil, fmt.Errorf("the destination lies inside the pattern, so the copy of %s would be taken for a source. Choose a place that it does not match", inside[0])
	}
	return withoutLeftModules(rows), nil
}

// leaves has one for each root module, whose workspaces share its backend block and so move together.
func (m *mapping) leaves() (leaves []stateset.Leaf) {
	var all []stateset.Leaf
	for _, tree := range m.trees {
		all = append(all, tree.Leaves...)
	}
	seen := map[string]bool{}
	for _, leaf := range all {
		if leaf.Err == nil && leaf.Target.RootDir != "" {
			seen[leaf.Target.Store.Location()] = true // Another pattern may name its state by itself.
		}
	}
	for _, leaf := range all {
		key := "\x00" + leaf.Name()
		switch {
		case leaf.Err != nil:
		case leaf.Target.RootDir != "":
			key = leaf.Target.RootDir
		default:
			key = leaf.Target.Store.Location()
		}
		if !seen[key] {
			seen[key] = true
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// place completes a row's request, and reports whether a pattern matches its destination.
func (m *mapping) place(row *mapped) (isInside bool, err error) {
	spot := row.leaf.Spot
	isModule := row.leaf.Target.RootDir != ""
	if row.isUninitialisedEnvironment() {
		return false, row.leaf.Target.Stale
	}
	if path.Clean(spot.Path) != spot.Path || !filepath.IsLocal(spot.Path) {
		return false, fmt.Errorf("its name, %s, would lead out of its place below the destination", spot.Path)
	}
	r := &row.Request
	if isModule {
		r.Workspace = m.opts.Workspace
		r.AllWorkspaces = r.Workspace == ""
		row.arrived = m.hasArrived(row.leaf)
	}
	if m.container != nil {
		stored, err := m.container.Below(spot.Path)
		if err != nil {
			return false, err
		}
		r.Destination = m.container.URL(stored)
		if !isModule && spot.Workspace != backend.DefaultWorkspace {
			r.ToWorkspace = spot.Workspace
		}
		return slices.ContainsFunc(m.trees, func(t *stateset.Tree) bool { return t.HoldsStored(*m.container, stored.Name) }), nil
	}
	below := filepath.FromSlash(stateset.FileOf(spot))
	file := filepath.Join(m.dir, below)
	r.Destination = filepath.Join(m.named, below)
	if isModule {
		r.Destination = localPrefix + filepath.Join(m.named, filepath.FromSlash(path.Dir(spot.Path)))
	}
	return slices.ContainsFunc(m.trees, func(t *stateset.Tree) bool { return t.HoldsFile(file) }), nil
}
