package locate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// StandIns are the root modules that were initialised in a copy, by directory.
type StandIns map[string]*tfrun.StandIn

// Close removes the copies.
func (s StandIns) Close() (err error) {
	for dir, standIn := range s {
		err = errors.Join(err, standIn.Close())
		delete(s, dir)
	}
	return err
}

// record returns what init recorded for the root module in dir, or nil.
func (o Options) record(dir string) (*record, error) {
	if standIn := o.StandIns[dir]; standIn != nil {
		return readRecord(standIn.DataDir())
	}
	return readRecord(dataDir(dir))
}

// root says how to run Terraform against the backend of the root module in dir.
func (o Options) root(dir string) tfrun.Root {
	return tfrun.Root{Dir: dir, Binary: o.Terraform, Vars: o.Vars, VarFiles: o.VarFiles, StandIn: o.StandIns[dir]}
}

// Initialise runs init for the root module in opts.Dir if Resolve needs that: when its backend is remote and was
// never set up, or when backendConfig (KEY=VALUE or a file) completes its block. A dry run and backendConfig
// must not change where the user's own commands lead, so they initialise a copy, and add it to opts.StandIns.
func Initialise(opts Options, backendConfig []string, dryRun bool) error {
	dir, err := tffile.WorkingDir(opts.Dir)
	if err != nil {
		return err
	}
	unitDir, err := terragrunt.Find(dir)
	if unitDir != "" && len(backendConfig) > 0 {
		return hint.With(fmt.Errorf("%s is a Terragrunt unit, whose backend is set by its remote_state alone", unitDir), "Drop %s.", hint.BackendConfig)
	}
	if unitDir != "" || err != nil {
		return err
	}
	config, err := readConfig(dir)
	if err != nil {
		return err
	}
	rec, err := opts.record(dir)
	if err != nil {
		return err
	}
	b := cmp.Or(config.terraform, config.tofu)
	if b == nil {
		return nil
	}
	if b.backendType == cloudType {
		backendConfig = nil // init refuses them for a cloud block
	}
	unset := b.backendType != localType || os.Getenv("TF_CLI_ARGS_init") != ""
	if len(backendConfig) == 0 && (rec != nil || !unset) {
		return nil
	}
	protectAssignments(opts, b.backendType, backendConfig)
	if dryRun || len(backendConfig) > 0 {
		standIn, err := tfrun.NewStandIn(dir)
		if err != nil {
			return err
		}
		opts.StandIns[dir] = standIn
	}
	if err := runInit(dir, b, backendConfig, opts); err != nil {
		return fmt.Errorf("cannot initialise %s: %w", dir, err)
	}
	return nil
}

func runInit(dir string, b *block, backendConfig []string, opts Options) error {
	root := opts.root(dir)
	if b.computed {
		root = root.PreferOpenTofu()
	}
	how := tfrun.InitOptions{BackendConfig: backendConfig, WithVariables: b.computed}
	if leavesWorkspaceOpen(b.backendType, backend.NewSettings(marshalled(b.constants))) && opts.Workspace != backend.DefaultWorkspace {
		how.Workspace = opts.Workspace
	}
	err := tfrun.NewRemote(root).Init(opts.context(), how)
	// init has set the backend up by the time that it meets such an address, which replace-provider cures.
	if err != nil && !errtext.LegacyProviderInState(err.Error()) {
		return err
	}
	if root.StandIn != nil && b.backendType == localType {
		return anchorPaths(root.StandIn, dir)
	}
	return nil
}

// leavesWorkspaceOpen reports a backend that has neither a default workspace nor one that its block names.
func leavesWorkspaceOpen(backendType string, s *backend.Settings) bool {
	return isHCP(backendType) && !s.Has("workspaces.name")
}

// anchorPaths has a stand-in's local backend use the files of the root module in dir, and none of its own.
func anchorPaths(standIn *tfrun.StandIn, dir string) error {
	rec, err := readRecord(standIn.DataDir())
	if err != nil || rec == nil {
		return err
	}
	paths := localPaths(dir, rec.Config)
	rec.Config = settings{"path": json.RawMessage(jsonspan.Quote(paths.Path)), "workspace_dir": json.RawMessage(jsonspan.Quote(paths.Dir))}
	data, err := json.Marshal(struct {
		Version int     `json:"version"`
		Backend *record `json:"backend"`
	}{3, rec})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(standIn.DataDir(), "terraform.tfstate"), data, 0o600)
}

// protectAssignments keeps credentials out of what init says about them.
func protectAssignments(opts Options, backendType string, assignments []string) {
	given := settings{}
	for _, assignment := range assignments {
		if key, value, ok := strings.Cut(assignment, "="); ok {
			given[key], _ = json.Marshal(value) // A string always marshals.
		}
	}
	driver, _ := Driver(backendType)
	opts.protect(backend.NewSettings(given).Secrets(driver.Secrets)...)
}
