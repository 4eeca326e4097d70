// Package locate decides which state a command means.
package locate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Options are the user's choices. TF_WORKSPACE and TF_DATA_DIR come from the environment.
type Options struct {
	Dir       string    // the working directory; "" is the current one
	State     string    // a file, "-", a root module's directory, a URL or version:ID; "" is Dir
	Workspace string    // overrides TF_WORKSPACE and the directory's own choice
	Stdin     io.Reader // read for "-"
	Create    bool      // an explicit destination: the file or workspace need not exist
	// Terraform is the binary that --terraform names, for the bridge.
	Terraform string
	// Vars and VarFiles are those of the plans. An OpenTofu backend block may refer to them.
	Vars, VarFiles []string
	// StandIns are filled by Initialise, and take the place of those root modules' own init.
	StandIns StandIns
	// CloseLater, unless nil, takes what a Target needs for as long as it is used.
	CloseLater func(io.Closer)
	// Context ends any request that finding the state takes. It may be nil.
	Context context.Context
	// Protect, unless nil, is given each credential as soon as it is seen.
	Protect func(secret string)

	// asInitialised takes the backend that init recorded, even if the block now names another.
	asInitialised bool
	// unit, unless nil, is the Terragrunt unit whose state is being found.
	unit *terragrunt.Unit
}

func (o Options) context() context.Context {
	if o.Context == nil {
		return context.Background()
	}
	return o.Context
}

func (o Options) protect(secrets ...string) {
	for _, secret := range secrets {
		if o.Protect != nil && secret != "" {
			o.Protect(secret)
		}
	}
}

// Target is a state, and the root module that it belongs to.
type Target struct {
	Store     backend.Store
	RootDir   string // absolute, without links; "" for a bare state
	Workspace string // "" for a bare state
	// Unit is set if RootDir is a Terragrunt unit.
	Unit *terragrunt.Unit
	// SplitFrom is the root module whose blocks RootDir is about to get, or "". RootDir then need not exist.
	SplitFrom string
	// SplitTool is the Terraform or OpenTofu of a unit that RootDir is about to become, or "".
	SplitTool string
	// PresumesWorkspace means that nobody named the workspace, so that a unit's hook may select another.
	PresumesWorkspace bool
	// hookBackends are the files with a backend block that the hooks of a unit had written when its state was chosen.
	hookBackends map[string][]byte
	// StateArgument names the arguments whose -state overrides the local backend's path, or is "".
	StateArgument string
	// Workspaces reaches the backend's other states. It is nil for a file.
	Workspaces backend.Workspaces
	// Warnings are doubts about the choice, which the user must be shown.
	Warnings []string
	// Stale, unless nil, forbids a write: the backend block may no longer lead to this state.
	Stale *StaleInitError
	// Presumed means that only a backend block that was never initialised leads here. Stale is then set.
	Presumed bool
	// Type is the backend's, as a block names it. It and Settings are empty for a file.
	Type     string
	Settings *backend.Settings
	// GivenToInit names the settings that init is known to take from -backend-config.
	GivenToInit []string
	// URL is the one that named the state, with its workspace and without credentials.
	URL string
	// MustExist is true of a URL that is no explicit destination, where a typo must not create a state.
	MustExist bool
	// Version is the ID of the store's own version that Store reads in place of the state, or "". It cannot be written.
	Version string
}

// Resolve finds the state that opts name. It creates nothing.
func Resolve(opts Options) (Target, error) {
	dir, err := tffile.WorkingDir(opts.Dir)
	if err != nil {
		return Target{}, err
	}
	if info, err := os.Stat(dir); err != nil {
		return Target{}, fmt.Errorf("cannot work in that directory: %w", err)
	} else if !info.IsDir() {
		return Target{}, hint.With(fmt.Errorf("%s is not a directory", dir), "Name a state file with %s.", hint.State)
	}
	if IsURL(opts.State) {
		return openURL(dir, opts)
	}
	if namesVersion(dir, opts.State) {
		return resolveVersion(opts)
	}
	if opts.State == "-" {
		return bare(stdinStore(opts.Stdin), opts)
	}
	path := tffile.Within(dir, opts.State)
	info, err := os.Stat(path)
	switch {
	case err != nil && mistypedURL(opts.State): // Not quoted, as it may hold credentials.
		return Target{}, errors.New("that location looks like a URL, but does not begin with SCHEME://. If it is a file's name, begin it with ./")
	case errors.Is(err, fs.ErrNotExist) && (terragrunt.InCache(path) || terragrunt.InStack(path)):
		return Target{}, fmt.Errorf("%s does not exist, and Terragrunt deletes what is put there. Name a unit's own directory; a stack's units are made by `terragrunt stack generate`", path)
	case errors.Is(err, fs.ErrNotExist) && (!opts.Create || os.IsPathSeparator(opts.State[len(opts.State)-1])):
		return Target{}, fmt.Errorf("%s does not exist%s", path, statesIn(filepath.Dir(path)))
	case errors.Is(err, fs.ErrNotExist):
		return bare(local.New(path), opts)
	case err != nil:
		return Target{}, err
	case info.IsDir():
		if path, err = tffile.WorkingDir(path); err != nil {
			return Target{}, err
		}
		return resolveModule(path, opts)
	case !info.Mode().IsRegular():
		return bare(pipeStore(path), opts)
	case opts.Create:
		return bare(local.New(path), opts)
	}
	return bare(local.Existing(path), opts)
}

func bare(store backend.Store, opts Options) (Target, error) {
	if opts.Workspace != "" {
		return Target{}, hint.With(fmt.Errorf("%s is a single state and has no workspaces", store.Location()),
			"Drop %s, or name the root module's directory.", hint.Workspace)
	}
	return Target{Store: store}, nil
}

// within is for the folders whose names Terraform cleans before it uses them.
func within(dir, folder string) string { return tffile.Within(dir, filepath.Clean(folder)) }

func dataDir(dir string) string { return tffile.DataDir(dir, os.Getenv("TF_DATA_DIR")) }

// statesIn names the state files in dir, as the end of an error message.
func statesIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && strings.Contains(name, ".tfstate") && name[0] != '.' {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(" (state files in %s: %s)", dir, listed(names))
}

const maxListed = 20

func listed(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}
