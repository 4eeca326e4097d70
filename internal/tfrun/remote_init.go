package tfrun

import (
	"context"
	"errors"
	"os"
)

// Init runs init in the user's own directory. It never migrates a state: where init would ask, it fails.
func (r *Remote) Init(ctx context.Context, backendConfig []string, reconfigure bool) error {
	binary, err := r.Binary(ctx)
	if err != nil {
		return err
	}
	args := []string{"init", "-input=false", "-no-color"}
	if reconfigure {
		args = append(args, "-reconfigure")
	}
	for _, setting := range backendConfig {
		args = append(args, "-backend-config="+setting)
	}
	// An empty TF_WORKSPACE is none, so that init creates no workspace.
	env := append(remoteEnv(), "TF_WORKSPACE=", "TF_CLI_ARGS_init="+os.Getenv("TF_CLI_ARGS_init"))
	_, err = runState(ctx, binary, r.root.Dir, env, nil, args...)
	if failure, ok := errors.AsType[*RemoteError](err); ok {
		failure.Command = "init"
	}
	return err
}
