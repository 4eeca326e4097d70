package locate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// WithOwner gives a state that was named by its path or URL the root module and workspace whose state it is, if one
// is at hand: the working directory, or a directory above the file. Any other target is returned as it is.
func WithOwner(target Target, opts Options) Target {
	if target.RootDir != "" {
		return target
	}
	for _, dir := range possibleOwners(target, opts) {
		owner := ownerOfKind(dir, cmp.Or(target.Type, localType), opts)
		workspaces := owner.NativeWorkspaces()
		if workspaces == nil {
			continue
		}
		for _, name := range workspaceNames(workspaces, opts) {
			store, err := workspaces.Store(name)
			if err != nil || !sameLocation(store.Location(), target.Store.Location()) {
				continue
			}
			target.RootDir = owner.RootDir
			target.Unit = owner.Unit
			target.Workspace = name
			target.Workspaces = workspaces
			if target.Version != "" {
				return target
			}
			opts.unit = owner.Unit
			return withKeys(owner.InitialisedDir(), target, opts)
		}
	}
	return target
}

// mostLevelsUp reaches a root module from the state of one of its workspaces, with a folder to spare.
const mostLevelsUp = 4

func possibleOwners(target Target, opts Options) (dirs []string) {
	if dir, err := tffile.WorkingDir(opts.Dir); err == nil {
		dirs = append(dirs, dir)
	}
	path := target.Store.Location()
	if !filepath.IsAbs(path) {
		return dirs
	}
	for range mostLevelsUp {
		path = filepath.Dir(path)
		if !slices.Contains(dirs, path) {
			dirs = append(dirs, path)
		}
	}
	return dirs
}

// ownerOfKind has no Workspaces unless dir is a root module or a unit whose backend is of the given type.
func ownerOfKind(dir, backendType string, opts Options) Target {
	unitDir, err := terragrunt.Find(dir)
	if err != nil {
		return Target{}
	}
	if unitDir == "" {
		return Target{RootDir: dir, Workspaces: workspacesOfKind(dir, backendType, opts)}
	}
	unit, err := resolveUnit(unitDir, opts)
	if err != nil || !isSameKind(unit.Type, backendType) {
		return Target{}
	}
	return unit
}

// workspacesOfKind opens dir's backend only if that is of the given type, so that no other is contacted.
// It is nil if dir is no such root module.
func workspacesOfKind(dir, backendType string, opts Options) backend.Workspaces {
	config, err := readConfig(dir)
	if err != nil || config.files == 0 {
		return nil
	}
	record, err := opts.record(dir)
	if err != nil {
		return nil
	}
	chosen, err := chooseBackend(dir, config, record)
	if err != nil && record == nil {
		chosen = config.tofu.choice() // It needs no init to be planned, and the location decides.
	}
	if !isSameKind(chosen.backendType, backendType) {
		return nil
	}
	if backendType == localType {
		if err := chosen.followStateArgument(backend.DefaultWorkspace, os.Getenv, nil); err != nil {
			return nil
		}
		return localPaths(dir, chosen.config)
	}
	driver, _ := Driver(chosen.backendType) // The state was named by a URL of this kind.
	settings := backend.NewSettings(chosen.config)
	settings.Dir = dir
	workspaces, err := open(driver, settings, opts)
	if err != nil {
		return nil
	}
	return workspaces
}

// workspaceNames gives at least the default one, since a role that may read a state need not be able to list others.
func workspaceNames(workspaces backend.Workspaces, opts Options) []string {
	names, err := workspaces.List(opts.context())
	if err != nil {
		return []string{backend.DefaultWorkspace}
	}
	return names
}

func sameLocation(a, b string) bool {
	if a == b {
		return true
	}
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
