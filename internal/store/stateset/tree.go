package stateset

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Tree is what one pattern names, with each state's place below the pattern's fixed base.
type Tree struct {
	Leaves     []Leaf
	PassedOver int

	glob glob
	// dir is the base on disk, without links. It is "" for a container.
	dir       string
	container locate.Container
}

// Leaf is a member of a Tree. Its Spot's path starts at the base.
type Leaf struct {
	Member
	backend.Spot
	// Source names it for locate.Resolve, with any credentials that the pattern has.
	Source string
}

// FindTree is Find for one pattern.
func FindTree(ctx context.Context, pattern string, opts locate.Options) (*Tree, error) {
	if locate.IsURL(pattern) {
		return treeInBackend(ctx, pattern, opts)
	}
	set, err := Find(ctx, []string{pattern}, opts, func(int, int) {})
	if err != nil {
		return nil, err
	}
	dir, err := tffile.WorkingDir(opts.Dir)
	if err != nil {
		return nil, err
	}
	g, err := globOnDisk(dir, pattern)
	if err != nil {
		return nil, err
	}
	g.rest = cmp.Or(g.rest, "**")
	tree := &Tree{PassedOver: set.PassedOver, glob: g, dir: disk.RealPath(tffile.Within(dir, g.base))}
	for _, m := range set.Members {
		below, err := filepath.Rel(g.base, m.State)
		if err != nil {
			return nil, err
		}
		tree.Leaves = append(tree.Leaves, Leaf{Member: m, Spot: spotOnDisk(m, filepath.ToSlash(below)), Source: m.State})
	}
	return tree, nil
}

// workspaceFile is the local backend's place for a workspace.
var workspaceFile = lazy.Regexp(`^(.*\.tfstate)\.d/([^/]+)/terraform\.tfstate$`)

func spotOnDisk(m Member, below string) backend.Spot {
	isFile := m.OnDisk && m.Target.RootDir == ""
	if !isFile {
		return backend.Spot{Path: path.Join(below, backend.DefaultName), Workspace: cmp.Or(m.Target.Workspace, backend.DefaultWorkspace)}
	}
	if below == "." {
		below = filepath.Base(m.State)
	}
	if match := workspaceFile().FindStringSubmatch(below); match != nil && backend.IsWorkspaceName(match[2]) {
		return backend.Spot{Path: match[1], Workspace: match[2]}
	}
	return backend.Spot{Path: below, Workspace: backend.DefaultWorkspace}
}

// FileOf is where a Spot lies below a folder, with slashes. It is the reverse of how a Tree reads one.
func FileOf(spot backend.Spot) string {
	if spot.Workspace == backend.DefaultWorkspace {
		return spot.Path
	}
	return path.Join(spot.Path+".d", spot.Workspace, backend.DefaultName)
}

func treeInBackend(ctx context.Context, pattern string, opts locate.Options) (*Tree, error) {
	opts.State = pattern
	opts.Context = ctx
	container, err := locate.ContainerOf(opts)
	if err != nil {
		return nil, err
	}
	g, err := globIn(container)
	if err != nil {
		return nil, err
	}
	if g.rest == "" || !container.CanList() {
		return nil, errors.New("a set in a backend needs a prefix that can be listed: end it with / or a wildcard")
	}
	set, err := Find(ctx, []string{pattern}, opts, func(int, int) {})
	if err != nil {
		return nil, err
	}
	tree := &Tree{PassedOver: set.PassedOver, glob: g, container: container}
	// A base may itself lie among the workspaces, as env:/prod/team does.
	base := container.SpotOf(backend.Stored{Name: path.Join(g.base, backend.DefaultName)})
	prefix := strings.TrimSuffix(base.Path, backend.DefaultName)
	for _, m := range set.Members {
		spot := container.SpotOf(m.stored)
		spot.Path = strings.TrimPrefix(spot.Path, prefix)
		tree.Leaves = append(tree.Leaves, Leaf{Member: m, Spot: spot, Source: container.URL(m.stored)})
	}
	return tree, nil
}

// HoldsFile reports whether the pattern would match a state that was stored at a path.
func (t *Tree) HoldsFile(file string) bool {
	if t.dir == "" {
		return false
	}
	below, err := filepath.Rel(t.dir, file)
	if err != nil || !filepath.IsLocal(below) {
		return false
	}
	return t.glob.matches(filepath.ToSlash(below))
}

// HoldsStored reports whether the pattern would match a name in a container.
func (t *Tree) HoldsStored(container locate.Container, name string) bool {
	return t.dir == "" && t.glob.matchesStored(name) && t.container.Is(container)
}
