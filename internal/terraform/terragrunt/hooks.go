package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

const dataDirVariable = "TF_DATA_DIR"

// hookError is a before_hook that failed.
type hookError struct{ dir, said string }

func (e *hookError) Error() string {
	return fmt.Sprintf("a hook of the Terragrunt unit %s failed:\n%s", e.dir, e.said)
}

func dataDirOf(workDir, named string) string {
	return tffile.Within(workDir, filepath.Clean(cmp.Or(named, ".terraform")))
}

// SelectedWorkspace is the one that `workspace select` left in a data directory.
func SelectedWorkspace(dataDir string) string {
	selected, _ := os.ReadFile(filepath.Join(dataDir, "environment")) // With no file, none was selected.
	return cmp.Or(strings.TrimSpace(string(selected)), "default")
}

// interceptInstalled is intercept after an init that leaves the backend alone, since setting that up can create a state.
// Its data directory is a temporary one, so that Terragrunt's own next run still does a whole init.
func (u *Unit) interceptInstalled(ctx context.Context, workDir string, command []string, firstFailure error) (_ *Run, err error) {
	dataDir, err := scratchdir.Make()
	if err != nil {
		return nil, errors.Join(firstFailure, err)
	}
	defer func() { err = errors.Join(err, scratchdir.Remove(dataDir)) }()
	env := []string{dataDirVariable + "=" + dataDir}
	if err := u.install(ctx, workDir, env); err != nil {
		return nil, cmp.Or(ctx.Err(), needsInit(firstFailure))
	}
	run, err := u.intercept(ctx, env, command)
	if errors.As(err, new(*hookError)) {
		return nil, needsInit(err)
	}
	if err != nil {
		return nil, err
	}
	if run.Env[dataDirVariable] == dataDir {
		run.Env[dataDirVariable] = os.Getenv(dataDirVariable)
	}
	return run, nil
}

func (u *Unit) install(ctx context.Context, workDir string, env []string) error {
	cmd := exec.CommandContext(ctx, u.Tool(), "init", "-backend=false", "-input=false")
	cmd.Dir = workDir
	cmd.Env = environ()
	for name, value := range u.Env() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// The user's own arguments could switch the backend on again.
	cmd.Env = append(cmd.Env, "TF_CLI_ARGS=", "TF_CLI_ARGS_init=")
	cmd.Env = append(cmd.Env, env...)
	cmd.WaitDelay = stopGrace
	return cmd.Run()
}

func needsInit(failure error) error {
	return fmt.Errorf("%w\nThe unit is not initialised. If the hook needs that, run `terragrunt init` there, and try again", failure)
}

// MadeByHooks returns the configuration files of the working copy that neither the user's folders nor a generate block account for.
func (u *Unit) MadeByHooks() map[string][]byte {
	if !u.HasHooks() || u.ModuleDir() == "" || u.LatestCopy() == "" {
		return nil
	}
	known, _ := u.Files(u.ModuleDir()) // Whoever needs those reports that.
	names, _ := tffile.List(u.LatestCopy())
	made := map[string][]byte{}
	for _, name := range names {
		if _, isKnown := known[name]; !isKnown {
			made[name], _ = tffile.Read(filepath.Join(u.LatestCopy(), name))
		}
	}
	return made
}

var configurationName = lazy.Regexp(`\.(tf|tofu)\b`)

// HookNamesConfiguration reports a hook whose command names a configuration file, and so may write one.
func (u *Unit) HookNamesConfiguration() bool {
	for _, hooks := range []map[string]hook{u.config.Terraform.BeforeHook, u.config.Terraform.AfterHook} {
		for _, h := range hooks {
			if slices.ContainsFunc(h.Execute, configurationName().MatchString) {
				return true
			}
		}
	}
	return false
}
