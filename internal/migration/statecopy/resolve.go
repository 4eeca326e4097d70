package statecopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// localPrefix names the local backend's files in a directory, whatever its configuration says.
const localPrefix = "local:"

// end is a source or a destination, at one of its workspaces.
type end struct {
	locate.Target
	workspace string // "" for a file
	named     bool   // its URL names the workspace
	// absolute means that the user, or a backend block, gave its local path in full.
	absolute bool
}

// Resolve finds the states that a request names, and pairs them. It creates nothing.
func Resolve(ctx context.Context, opts Options, r Request) (*Migration, error) {
	if r.Source == "" || r.Destination == "" || r.Source == "-" || r.Destination == "-" {
		return nil, errors.New("the source and the destination must each be a file, a directory or a URL; store standard input with `tfsurgeon push -`")
	}
	if err := CheckProtectionNames(opts.DropProtections); err != nil {
		return nil, err
	}
	m := &Migration{opts: opts, allWorkspaces: r.AllWorkspaces}
	m.opts.Locate.Context = ctx
	m.opts.Txn.ReleasedDeadLock = func(warning string) { m.warn(warning) }
	var err error
	m.source, err = m.find(r.Source, r.Workspace, false)
	if undecided, ok := errors.AsType[*locate.UndecidedError](err); ok {
		return nil, undecidedSource(undecided.Problem)
	} else if err != nil {
		return nil, fmt.Errorf("the source: %w", err)
	}
	if m.destination, err = m.find(r.Destination, r.ToWorkspace, true); err != nil {
		return nil, hint.Renamed(fmt.Errorf("the destination: %w", err), map[hint.Setting]hint.Setting{hint.Workspace: hint.ToWorkspace})
	}
	if location := m.destination.Store.Location(); terragrunt.InCache(location) {
		return nil, fmt.Errorf("the destination: %s is in Terragrunt's cache, where it is lost when that is deleted", location)
	}
	m.warn(slices.Concat(m.source.Warnings, m.destination.Warnings)...)
	m.destination.named = m.destination.named || r.ToWorkspace != ""
	names := []string{m.source.workspace}
	if r.AllWorkspaces {
		if r.Workspace != "" || m.source.named || m.destination.named {
			return nil, errors.New("a migration of all workspaces keeps every workspace's name, so neither side can name one")
		}
		if names, err = m.source.list(ctx); err != nil {
			return nil, fmt.Errorf("cannot list the source's workspaces: %w", err)
		}
	}
	if err := m.carryProtections(ctx, r, names); err != nil {
		return nil, err
	}
	m.tellReader(ctx)
	if err := m.pair(ctx, names); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(m.Steps, func(s *Step) bool { return s.Source.Store.Location() == s.Destination.Store.Location() }) {
		if m.source.RootDir == "" || m.destination.RootDir == m.source.RootDir {
			return nil, fmt.Errorf("the source and the destination are both %s", m.Steps[0].Source.Store.Location())
		}
		m.InPlace = !slices.ContainsFunc(m.Steps, func(s *Step) bool { return s.Source.Store.Location() != s.Destination.Store.Location() })
	}
	if m.InPlace {
		if err := m.confirmInPlace(ctx); err != nil {
			return nil, err
		}
		m.Carried = nil
		m.Dropped = nil
		m.SwitchedOff = nil
		if opts.RetireSource {
			return m, m.findFormerSources()
		}
		m.Steps = nil
	}
	return m, nil
}

// undecidedSource does not lead with init, which would start a migration of its own.
func undecidedSource(problem string) error {
	return fmt.Errorf("the source: %s.\nIf its backend block has been changed already, put the old one back, or name the old backend as the source: "+
		"a URL, a file, or local:DIR. That also tells whether an earlier migration is complete. Otherwise run `terraform init`", problem)
}

// confirmInPlace tells a finished migration from a backend block that was changed too early.
func (m *Migration) confirmInPlace(ctx context.Context) error {
	for _, step := range m.Steps {
		found, err := read(ctx, step.Source)
		if err != nil || found.content.Objects+found.content.Outputs > 0 || found.content.Problem == statefile.Encrypted {
			return err
		}
	}
	return fmt.Errorf("the root module uses %s already, and manages nothing there. Name the old backend as the source: a URL, a file, or local:DIR",
		m.Steps[0].Source.Store.Location())
}

func (m *Migration) find(location, workspace string, create bool) (end, error) {
	opts := m.opts.Locate
	opts.State = location
	opts.Workspace = workspace
	opts.Create = create
	if dir, ok := localDirectory(opts.Dir, location); ok {
		e, err := findLocal(dir, opts)
		e.absolute = filepath.IsAbs(localPath(location))
		return e, err
	}
	target, err := locate.Resolve(opts)
	if err != nil {
		return end{}, err
	}
	e := end{Target: target, workspace: target.Workspace, absolute: filepath.IsAbs(location)}
	if target.Settings != nil {
		e.absolute = target.Type == "local" && filepath.IsAbs(target.Settings.Text("path"))
	}
	if u, err := url.Parse(target.URL); err == nil && u.Query().Has("workspace") {
		e.workspace = u.Query().Get("workspace")
		e.named = true
	}
	if target.Workspaces != nil {
		e.workspace = cmp.Or(e.workspace, workspace, backend.DefaultWorkspace)
	}
	return e, nil
}

// localDirectory recognises local:DIR, and a directory that neither Terraform nor Terragrunt knows.
func localDirectory(workingDir, location string) (dir string, ok bool) {
	explicit := strings.HasPrefix(location, localPrefix)
	dir = localPath(location)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(workingDir, dir)
	}
	if explicit {
		return dir, true
	}
	if terragrunt.ConfigOf(dir) != "" || terragrunt.IsStack(dir) {
		return dir, false
	}
	entries, err := os.ReadDir(dir)
	return dir, err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return tffile.IsConfig(entry.Name()) || entry.Name() == ".terraform"
	})
}

// localPath is a location without the prefix of local:DIR.
func localPath(location string) string {
	if dir, explicit := strings.CutPrefix(location, localPrefix); explicit {
		return strings.TrimPrefix(dir, "//")
	}
	return location
}

func findLocal(dir string, opts locate.Options) (e end, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return e, err
	}
	e.workspace = cmp.Or(opts.Workspace, backend.DefaultWorkspace)
	if !backend.IsWorkspaceName(e.workspace) {
		return e, fmt.Errorf("%q is not a valid workspace name", e.workspace)
	}
	e.Workspaces = local.Workspaces{Path: filepath.Join(dir, local.DefaultPath), Dir: filepath.Join(dir, local.DefaultWorkspaceDir)}
	e.Store, err = e.Workspaces.Store(e.workspace)
	return e, err
}

func (e end) list(ctx context.Context) ([]string, error) {
	if e.Workspaces == nil {
		return []string{e.workspace}, nil
	}
	return e.Workspaces.List(ctx)
}

// content describes one of the end's workspaces, and takes no lock. A file counts as the default workspace.
func (e end) content(ctx context.Context, workspace string) (_ Content, err error) {
	if e.Workspaces != nil {
		if e.Store, err = e.Workspaces.Store(workspace); err != nil {
			return Content{}, err
		}
	} else if workspace != backend.DefaultWorkspace {
		return Content{}, nil
	}
	found, err := read(ctx, e.Target)
	return found.content, err
}

// hasWorkspaces is false of a file, and of a backend that keeps a single state.
func (e end) hasWorkspaces() bool {
	if e.Workspaces == nil {
		return false
	}
	_, err := e.Workspaces.Store("other")
	return err == nil
}

// at returns the same end at another workspace.
func (m *Migration) at(e end, workspace string, create bool) (_ end, err error) {
	switch {
	case workspace == e.workspace:
		return e, nil
	case e.RootDir != "": // Whether it takes the bridge is decided for each workspace.
		return m.find(e.RootDir, workspace, create)
	}
	if u, err := url.Parse(e.URL); err == nil && e.URL != "" { // The journal reopens the state by it.
		query := u.Query()
		query.Set("workspace", workspace)
		u.RawQuery = query.Encode()
		e.URL = u.String()
	}
	e.workspace = workspace
	e.Store, err = e.Workspaces.Store(workspace)
	return e, err
}

func (m *Migration) pair(ctx context.Context, names []string) error {
	var filled []string
	follows := !m.destination.named && m.destination.hasWorkspaces()
	for _, name := range names {
		isSkipped, err := m.skipsDefault(ctx, name)
		if err != nil {
			return err
		}
		if isSkipped {
			continue
		}
		source, err := m.at(m.source, name, false)
		if err != nil {
			return fmt.Errorf("the source: %w", err)
		}
		destination := m.destination
		if follows && name != "" {
			if destination, err = m.at(destination, m.counterpart(name), true); err != nil {
				return fmt.Errorf("the destination: %w", err)
			}
		} else if len(names) > 1 {
			if _, err := source.Store.Read(ctx); errors.Is(err, backend.ErrNoState) {
				continue
			} else if err != nil {
				return err
			}
			filled = append(filled, name)
		}
		step := &Step{Source: source.Target, Destination: destination.Target, Workspace: name, ToWorkspace: destination.workspace}
		if err := step.keepEncryption(ctx, m.opts.Locate); err != nil {
			return err
		}
		m.Steps = append(m.Steps, step)
	}
	switch {
	case len(filled) > 1:
		err := fmt.Errorf("%s holds a single state, and the source has %d workspaces (%s). Choose a destination that has workspaces, such as local:DIR",
			m.destination.Store.Location(), len(filled), strings.Join(filled, ", "))
		return hint.With(err, "Or choose one workspace with %s.", hint.Workspace)
	case len(m.Steps) == 0:
		return errNoState(m.source.Target)
	}
	return nil
}

func errNoState(source locate.Target) error {
	return fmt.Errorf("%w at %s, so there is nothing to migrate", backend.ErrNoState, source.Store.Location())
}
