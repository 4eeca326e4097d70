package locate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
)

// resolveModule finds a directory's state through its backend and workspace.
func resolveModule(dir string, opts Options) (Target, error) {
	config, err := readConfig(dir)
	if err != nil {
		return Target{}, err
	}
	record, err := readRecord(dataDir(dir))
	if err != nil {
		return Target{}, err
	}
	chosen, err := chooseBackend(dir, config, record)
	if err != nil {
		return Target{}, err
	}
	k, err := kindOf(chosen.backendType)
	if err != nil {
		return Target{}, fmt.Errorf("%s: %w", dir, err)
	}
	target := Target{RootDir: dir, Warnings: chosen.warnings}
	if target.Workspaces, err = k.open(dir, chosen.config); err != nil {
		return Target{}, err
	}
	if target.Workspace, err = chooseWorkspace(dir, opts, target.Workspaces); err != nil {
		return Target{}, err
	}
	if target.Store, err = target.Workspaces.Store(target.Workspace); err != nil {
		return Target{}, err
	}
	if config.files > 0 {
		return target, nil
	}
	// With no configuration there is nothing to plan, and no first state to create.
	if _, err := os.Stat(target.Store.Location()); chosen.backendType == localType && errors.Is(err, fs.ErrNotExist) {
		return Target{}, fmt.Errorf("%s holds no Terraform configuration and no %s; name a root module with -C, or a state with --state%s",
			dir, filepath.Base(target.Store.Location()), statesIn(dir))
	}
	target.RootDir, target.Workspace = "", ""
	return target, nil
}

func chooseWorkspace(dir string, opts Options, workspaces backend.Workspaces) (string, error) {
	name, source := opts.Workspace, "--workspace"
	if name == "" {
		name, source = os.Getenv("TF_WORKSPACE"), "TF_WORKSPACE"
	}
	if name == "" {
		source = filepath.Join(dataDir(dir), "environment")
		selected, err := os.ReadFile(source)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("cannot tell which workspace is selected; give --workspace: %w", err)
		}
		name = strings.TrimSpace(string(selected))
	}
	if name == "" || name == backend.DefaultWorkspace {
		return backend.DefaultWorkspace, nil
	}
	if url.PathEscape(name) != name || name == "." || name == ".." {
		return "", fmt.Errorf("%q, from %s, is not a valid workspace name", name, source)
	}
	if opts.Create {
		return name, nil
	}
	names, err := workspaces.List(context.Background())
	if err == nil && !slices.Contains(names, name) {
		err = fmt.Errorf("workspace %q, from %s, does not exist; %s has: %s", name, source, dir, listed(names))
	}
	return name, err
}
