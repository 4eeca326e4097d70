package locate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
)

// ErrNoBackend means that a directory has configuration, but neither a backend nor a state, as a child module has.
var ErrNoBackend = errors.New("it has no backend and no state")

// Module finds the states of the root module or unit in dir: that of opts.Workspace, or with none those of all its
// workspaces. A backend that was never initialised is read where its block says, if the block alone can tell, and is not written.
func Module(dir string, opts Options) ([]Target, error) {
	if isOnlyConfiguration(dir) {
		return nil, ErrNoBackend
	}
	wanted := opts.Workspace
	opts.State = dir
	opts.Workspace = cmp.Or(wanted, backend.DefaultWorkspace)
	opts.Create = true // Not every root module has each workspace.
	first, err := Resolve(opts)
	if errors.As(err, new(*UndecidedError)) {
		if presumed, ok := presume(dir, opts); ok {
			first, err = presumed, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if first.Workspaces == nil || first.StateArgument != "" {
		return []Target{first}, nil
	}
	names, err := first.Workspaces.List(opts.context())
	if err != nil {
		return []Target{first}, fmt.Errorf("its workspaces cannot be listed: %w", err)
	}
	var targets []Target
	for _, name := range names {
		if wanted != "" && name != wanted {
			continue
		}
		target, err := first.inWorkspace(name, opts)
		if err != nil {
			return targets, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func (t Target) inWorkspace(name string, opts Options) (_ Target, err error) {
	if name == opts.Workspace {
		return t, nil
	}
	if isPullPush(t) {
		opts.Workspace = name
		return Resolve(opts)
	}
	t.Workspace = name
	t.Store, err = t.Workspaces.Store(name)
	return t, err
}

// isOnlyConfiguration reports a directory with no sign of being a root module.
func isOnlyConfiguration(dir string) bool {
	paths := localPaths(dir, nil)
	if terragrunt.ConfigOf(dir) != "" || occupied(paths.Path) || occupied(paths.Path+".backup") || occupied(paths.Dir) {
		return false
	}
	config, configErr := readConfig(dir)
	recorded, recordErr := readRecord(dataDir(dir))
	return configErr == nil && recordErr == nil && recorded == nil && config.terraform == nil && config.tofu == nil
}

// presume opens the backend that a plain `terraform init` would set up in a fresh checkout.
func presume(dir string, opts Options) (Target, bool) {
	hasArguments := strings.Contains(os.Getenv("TF_CLI_ARGS")+os.Getenv("TF_CLI_ARGS_init"), "backend-config")
	paths := localPaths(dir, nil)
	if hasArguments || terragrunt.ConfigOf(dir) != "" || occupied(paths.Path) || occupied(paths.Dir) {
		return Target{}, false
	}
	others := OtherBackends(dir, Target{}, opts)
	if len(others) != 2 || !others[1].Presumed || others[1].Err != nil || !others[1].Remote || others[0].Remote {
		return Target{}, false
	}
	declared := others[1]
	store, err := declared.Workspaces.Store(opts.Workspace)
	if err != nil {
		return Target{}, false
	}
	target := Target{
		Store: store, RootDir: dir, Workspace: opts.Workspace, Workspaces: declared.Workspaces, Type: declared.Type, Settings: declared.Settings,
		Stale: &StaleInitError{Dir: dir, Problem: "its backend is not initialised", Cure: "Run `terraform init` there", Unready: true}, Presumed: true,
	}
	return withKeys(dir, target, opts), true
}
