package tfrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// InitOptions say how to set a backend up.
type InitOptions struct {
	// BackendConfig are values of -backend-config: KEY=VALUE, or a file.
	BackendConfig []string
	// Workspace is for a backend that has no default one. Any other would create it.
	Workspace string
	// WithVariables gives init the root's variables, which OpenTofu's backend block may refer to.
	WithVariables bool
}

// Init runs init, in the root's stand-in if it has one. It never migrates a state: where init would ask, it fails.
func (r *Remote) Init(ctx context.Context, opts InitOptions) error {
	binary, err := r.Binary(ctx)
	if err != nil {
		return err
	}
	args := []string{"init", "-input=false", "-no-color"}
	for _, setting := range opts.BackendConfig {
		args = append(args, "-backend-config="+setting)
	}
	if opts.WithVariables {
		variables, err := r.root.varArguments()
		if err != nil {
			return err
		}
		args = append(args, variables...)
	}
	standIn := r.root.StandIn
	if standIn != nil {
		args = append(args, "-plugin-dir="+standIn.noProviders())
	}
	at, err := r.runner.stateSite(ctx)
	if err != nil {
		return err
	}
	env := remoteEnv(at.environ())
	// To a cloud block an empty TF_WORKSPACE is still a name, so the variable must be absent.
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "TF_WORKSPACE=") })
	if opts.Workspace != "" {
		env = append(env, "TF_WORKSPACE="+opts.Workspace)
	}
	env = append(env, "TF_CLI_ARGS_init="+os.Getenv("TF_CLI_ARGS_init"))
	_, err = runState(ctx, binary, at.dir, env, nil, args...)
	failure, failed := errors.AsType[*RemoteError](err)
	if !failed {
		return err
	}
	// Once it has set the backend up, init goes on to the state's providers, which a stand-in does without.
	if standIn != nil && hasBackendRecord(standIn.DataDir()) {
		return nil
	}
	failure.Command = "init"
	return err
}

func hasBackendRecord(dataDir string) bool {
	record, _ := os.ReadFile(filepath.Join(dataDir, stateFile))
	return hasField(record, "backend")
}
