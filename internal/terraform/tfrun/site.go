package tfrun

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// site is where and how the user's own Terraform runs for a Root: in the root module
// with our environment, or in a Terragrunt unit's working copy with what Terragrunt gives it.
type site struct {
	dir string // absolute, without links
	env map[string]string
	// splitFrom and providersFrom are the Root's.
	splitFrom, providersFrom string

	// The rest is for a unit.
	unit     *terragrunt.Unit
	args     []string
	files    map[string][]byte
	hidden   []string
	mocked   []string
	selected string
}

func plainSite(root Root) (*site, error) {
	dir, err := root.realDir()
	if err != nil {
		return nil, err
	}
	return &site{dir: dir, env: environment(), splitFrom: root.SplitFrom}, nil
}

// environment is this process's own.
func environment() map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	return env
}

// withUnit returns the Root with its Unit, if its directory is one. The caller holds r.mu.
func (r *Runner) withUnit(ctx context.Context) (Root, error) {
	root := r.root
	if root.Unit == nil && r.unit == nil && root.SplitFrom == "" {
		dir, err := root.realDir()
		if err == nil {
			dir, err = terragrunt.Find(dir)
		}
		if err != nil || dir == "" {
			return root, err
		}
		if r.unit, err = terragrunt.Load(ctx, dir, root.Binary); err != nil {
			return root, err
		}
	}
	if root.Unit == nil {
		root.Unit = r.unit
	}
	return root, nil
}

// prepare returns the site of plans, and has Terragrunt bring a unit's up to date once. The caller holds r.mu.
func (r *Runner) prepare(ctx context.Context) (at *site, err error) {
	if r.site == nil {
		r.site, err = r.siteFor(ctx, func(unit *terragrunt.Unit, ctx context.Context) (*terragrunt.Run, error) {
			return unit.PreparePlanWith(ctx, r.offered)
		})
	}
	return r.site, err
}

// stateSite is prepare for a Runner that only runs state commands.
func (r *Runner) stateSite(ctx context.Context) (at *site, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.site != nil {
		return r.site, nil
	}
	if at, err = r.siteFor(ctx, (*terragrunt.Unit).PrepareState); err != nil {
		return nil, err
	}
	if standIn := r.root.StandIn; standIn != nil {
		at.dir = standIn.Dir
		at.env["TF_DATA_DIR"] = standIn.DataDir()
	}
	r.site = at
	return at, nil
}

func (r *Runner) siteFor(ctx context.Context, prepare func(*terragrunt.Unit, context.Context) (*terragrunt.Run, error)) (*site, error) {
	root, err := r.withUnit(ctx)
	if err != nil {
		return nil, err
	}
	if root.Unit == nil {
		return plainSite(root)
	}
	run, err := prepare(root.Unit, ctx)
	if err != nil {
		return nil, err
	}
	at := &site{dir: run.Dir, env: run.Env, unit: root.Unit, args: run.Args, files: run.Files, mocked: run.Mocked, selected: run.Workspace}
	at.splitFrom = root.SplitFrom
	at.providersFrom = root.providersFrom
	// A wrapper that starts Terragrunt in the scratch copy must fail, and not reach the real backend.
	if _, origin := namedBinary(root); origin != "Terragrunt" {
		at.hidden = terragrunt.ConfigNames()
	}
	return at, nil
}

func (at *site) environ() []string { return environOf(at.env) }

func environOf(env map[string]string) (entries []string) {
	for name, value := range env {
		entries = append(entries, name+"="+value)
	}
	return entries
}

// nameOf turns a path relative to Root.Dir into one relative to the site.
func (at *site) nameOf(path string) string {
	if at.unit == nil || filepath.IsAbs(path) {
		return path
	}
	if name, copied := at.unit.NameOf(filepath.Join(at.unit.Dir, path)); copied {
		return name
	}
	return path
}

// Layout says where a root module's files are read, and where they are kept.
type Layout struct {
	// Dir is where Terraform reads the configuration. It is absolute.
	Dir string
	// Unit is nil for a plain root module. Otherwise Dir is its working copy, which must not be written.
	Unit *terragrunt.Unit
	// Selected is the workspace that a unit's working copy is in, once its hooks have run.
	Selected string

	inUnit bool
}

// Layout has Terragrunt prepare a unit's working copy, if that has not been done.
func (r *Runner) Layout(ctx context.Context) (Layout, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at, err := r.prepare(ctx)
	if err != nil {
		return Layout{}, err
	}
	return Layout{Dir: at.dir, Unit: at.unit, Selected: at.selected, inUnit: r.root.InUnit}, nil
}

// ConfigDir is the Dir of the Layout.
func (r *Runner) ConfigDir(ctx context.Context) (string, error) {
	layout, err := r.Layout(ctx)
	return layout.Dir, err
}

// Origin returns the user's file for a path relative to Dir. Its error is a *terragrunt.NoPlaceError.
func (l Layout) Origin(name string) (string, error) {
	if l.Unit == nil {
		return filepath.Join(l.Dir, name), nil
	}
	return l.Unit.Origin(l.Dir, name, l.inUnit)
}

// InitialisedDir is where the user's last init ran, as far as that can be told without running anything.
func (root Root) InitialisedDir() string {
	if root.Unit == nil {
		return root.furnishedDir()
	}
	return root.Unit.LatestCopy()
}

// furnishedDir is Dir, or SplitFrom for as long as Dir has no configuration.
func (root Root) furnishedDir() string {
	if root.SplitFrom == "" {
		return root.Dir
	}
	if names, _ := tffile.List(root.Dir); len(names) > 0 {
		return root.Dir
	}
	return root.SplitFrom
}

// providersDir is the data directory whose providers the scratch copy borrows.
func (at *site) providersDir() string {
	if at.providersFrom != "" {
		return at.providersFrom
	}
	dir := Root{Dir: at.dir, SplitFrom: at.splitFrom}.furnishedDir()
	if dir == at.dir {
		return at.dataDir()
	}
	return dataDir(dir)
}
