package locate

import (
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/pullpush"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// openBridge reaches an initialised root module's state through Terraform. The cause is
// ErrUnsupported or an *UnimplementedError. The workspace is not yet known to exist.
func openBridge(dir, backendType, workspace string, opts Options, cause error) (Target, error) {
	rec, err := opts.record(dir)
	if err != nil {
		return Target{}, err
	} else if rec == nil {
		return Target{}, undecided(dir, fmt.Sprintf("its %q backend is not initialised", backendType))
	}
	module := &pullpush.Module{
		Root: opts.root(dir), Reason: cause.Error(),
		Location: func(workspace string) string { return bridgedLocation(dir, rec, workspace, opts) },
	}
	if errors.Is(cause, ErrUnsupported) {
		module.Reason = fmt.Sprintf("tfsurgeon has no driver for the %s backend", backendType)
	}
	if tfrun.EncryptsState(dir) {
		if tofu := module.Root.PreferOpenTofu(); !isTerraform(tofu, opts) {
			module.Root = tofu
			module.Encrypted = true
		}
	}
	if err := workspaceExists(workspace, "", dir, opts, module); err != nil {
		return Target{}, err
	}
	store, err := module.Store(workspace)
	return Target{Store: store, Workspaces: module}, err
}

func isTerraform(root tfrun.Root, opts Options) bool {
	binary, err := tfrun.NewRemote(root).Binary(opts.context())
	return err == nil && !binary.OpenTofu
}
