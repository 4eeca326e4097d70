package locate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
)

// resolveModule finds a directory's state through its backend and workspace.
func resolveModule(dir string, opts Options) (Target, error) {
	unitDir, err := terragrunt.Find(dir)
	if err != nil {
		return Target{}, err
	}
	if unitDir != "" {
		return resolveUnit(unitDir, opts)
	}
	config, err := readConfig(dir)
	if err != nil {
		return Target{}, err
	}
	record, err := opts.record(dir)
	if err != nil {
		return Target{}, err
	}
	chosen, err := chooseBackend(dir, config, record)
	if err != nil && opts.asInitialised && record != nil {
		chosen = choice{backendType: record.Type, config: record.Config}
		err = nil
	}
	if err != nil {
		return Target{}, err
	}
	target, err := openModule(dir, chosen, opts)
	if err != nil {
		return Target{}, err
	}
	target.noteDoubts(dir, chosen, record, opts)
	target.GivenToInit = givenToInit(dir, config.tofu, record)
	if config.files > 0 && record == nil {
		if err := checkIsRootModule(target, opts); err != nil {
			return Target{}, err
		}
	}
	if config.files > 0 {
		return target, nil
	}
	// With no configuration there is nothing to plan, and no first state to create.
	if _, err := os.Stat(target.Store.Location()); chosen.backendType == localType && errors.Is(err, fs.ErrNotExist) {
		err := fmt.Errorf("%s holds no Terraform configuration and no %s%s", dir, filepath.Base(target.Store.Location()), statesIn(dir))
		return Target{}, hint.With(err, "Name a root module with %s, or a state with %s.", hint.RootDir, hint.State)
	}
	target.RootDir = ""
	target.Workspace = ""
	return target, nil
}

// checkIsRootModule keeps a first local state out of a module whose states are those of Terragrunt's units.
func checkIsRootModule(target Target, opts Options) error {
	isFirst := target.Type == localType && target.Workspace == backend.DefaultWorkspace && !isPullPush(target) && !occupied(target.Store.Location())
	if !isFirst || target.StateArgument != "" {
		return nil
	}
	units, err := repository.UnitsUsing(opts.context(), target.RootDir, opts.Terraform)
	if err != nil || len(units) == 0 {
		return err
	}
	return fmt.Errorf("%s has no state of its own: it is a module that Terragrunt uses for %s. Name the directory of one of those units instead", target.RootDir, listed(units))
}

func openModule(dir string, chosen choice, opts Options) (Target, error) {
	workspace, source, err := chooseWorkspace(dir, opts)
	if err != nil {
		return Target{}, err
	}
	if err := chosen.followStateArgument(workspace, os.Getenv, nil); err != nil {
		return Target{}, err
	}
	return openWorkspace(dir, chosen, workspace, source, opts)
}

// openWorkspace reaches a module's state natively if it can, and else through the bridge. source is what named the workspace.
func openWorkspace(dir string, chosen choice, workspace, source string, opts Options) (_ Target, err error) {
	target := Target{RootDir: dir, Workspace: workspace, Type: chosen.backendType, Settings: backend.NewSettings(chosen.config)}
	target.Settings.Dir = dir
	target.Settings.Env = chosen.env
	target.Settings.Workspace = workspace
	target.StateArgument = chosen.stateArgument
	if driver, native := Driver(target.Type); native {
		target.Workspaces, err = open(driver, target.Settings, opts)
	} else if target.Type == localType {
		target.Workspaces = localPaths(dir, chosen.config)
	} else {
		opts.protect(target.Settings.Secrets(nil)...)
		err = errUnsupportedType(target.Type)
	}
	// A push to HCP Terraform can keep neither the lineage nor the lock, so an unknown setting is refused.
	if lacksDriver(err) && !isHCP(target.Type) {
		bridged, err := openBridge(dir, target.Type, workspace, opts, err)
		bridged.RootDir = dir
		bridged.Workspace = workspace
		bridged.Type = target.Type
		bridged.Settings = target.Settings
		return bridged, err
	}
	if err != nil {
		return Target{}, fmt.Errorf("the %s backend of %s: %w", target.Type, dir, err)
	}
	if pinned, ok := target.Workspaces.(backend.Pinned); ok && workspace == backend.DefaultWorkspace {
		target.Workspace = pinned.OnlyWorkspace()
	}
	if err := workspaceExists(workspace, source, dir, opts, target.Workspaces); err != nil {
		return Target{}, err
	}
	if target.Store, err = target.Workspaces.Store(workspace); err != nil {
		return target, err
	}
	return withKeys(dir, target, opts), nil
}

func chooseWorkspace(dir string, opts Options) (name, source string, err error) {
	name = opts.Workspace
	if name == "" {
		name = os.Getenv("TF_WORKSPACE")
		source = "TF_WORKSPACE"
	}
	if name == "" {
		source = filepath.Join(dataDir(dir), "environment")
		selected, err := os.ReadFile(source)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", "", hint.With(fmt.Errorf("cannot tell which workspace is selected: %w", err), "Name it with %s.", hint.Workspace)
		}
		name = strings.TrimSpace(string(selected))
	}
	name = cmp.Or(name, backend.DefaultWorkspace)
	return name, source, validWorkspace(name, source)
}

// quoteWorkspace adds where a name comes from. source is "" for one that the user has just given.
func quoteWorkspace(name, source string) string {
	if source == "" {
		return strconv.Quote(name)
	}
	return fmt.Sprintf("%q, from %s,", name, source)
}

func validWorkspace(name, source string) error {
	if !backend.IsWorkspaceName(name) {
		return fmt.Errorf("%s is not a valid workspace name", quoteWorkspace(name, source))
	}
	return nil
}

// workspaceExists keeps a typo from creating a workspace.
func workspaceExists(name, source, owner string, opts Options, workspaces backend.Workspaces) error {
	if name == backend.DefaultWorkspace || opts.Create {
		return nil
	}
	names, err := backend.ListOrFind(opts.context(), workspaces, name)
	if err == nil && !slices.Contains(names, name) {
		err = fmt.Errorf("workspace %s does not exist; %s has: %s", quoteWorkspace(name, source), owner, listed(names))
	}
	return err
}

// lacksDriver reports a backend, or a setting of one, that only Terraform itself can use.
func lacksDriver(err error) bool {
	return errors.Is(err, ErrUnsupported) || errors.As(err, new(*backend.UnimplementedError))
}
