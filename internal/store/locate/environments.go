package locate

import (
	"fmt"
	"slices"
)

// Environment is the backend that one of a root module's *.tfbackend files makes of its block.
type Environment struct {
	OtherBackend
	dir string
}

// Environments has one for each such file of the module in dir. own is as for OtherBackends.
func Environments(dir string, own Target, opts Options) (found []Environment) {
	if len(backendFiles(dir)) == 0 {
		return nil
	}
	for _, other := range OtherBackends(dir, own, opts) {
		isKnown := slices.ContainsFunc(found, func(e Environment) bool { return e.File == other.File })
		if other.File != "" && !isKnown {
			found = append(found, Environment{other, dir})
		}
	}
	return found
}

// Includes reports whether a root module's state is one of the environment's.
func (e Environment) Includes(target Target) bool {
	if e.Err != nil {
		return false
	}
	store, err := e.Workspaces.Store(target.Workspace)
	return err == nil && store.Location() == target.Store.Location()
}

// Targets are its states: that of opts.Workspace, or all. They can be neither planned nor written until init has chosen the file.
func (e Environment) Targets(opts Options) (targets []Target, err error) {
	if e.Err != nil {
		return nil, e.Err
	}
	names, err := e.Workspaces.List(opts.context())
	if err != nil {
		return nil, err
	}
	stale := &StaleInitError{
		Dir: e.dir, Problem: "it is not initialised with " + e.File, Unready: true,
		Cure: fmt.Sprintf("Run `terraform init -reconfigure -backend-config=%s` there", e.File),
	}
	for _, name := range names {
		if opts.Workspace != "" && name != opts.Workspace {
			continue
		}
		target := Target{Workspaces: e.Workspaces, Type: e.Type, Settings: e.Settings, Stale: stale, Presumed: true}
		if target.Store, err = e.Workspaces.Store(name); err != nil {
			return targets, err
		}
		target.URL = target.PublicURL()
		targets = append(targets, target)
	}
	return targets, nil
}
