package terragrunt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Run is how Terragrunt would start Terraform or OpenTofu for one command. It may hold secrets.
type Run struct {
	// Dir is the working copy, which Terragrunt has brought up to date.
	Dir string
	// Env is the whole environment, with the inputs and any credentials.
	Env map[string]string
	// Args are those that Terragrunt adds to the command.
	Args []string
	// Files are in Dir only while the command runs.
	Files map[string][]byte
	// Mocked names the dependencies whose mock outputs stand in for real ones.
	Mocked []string
	// Workspace is the one that is selected in Dir once the hooks have run. TF_WORKSPACE outranks it.
	Workspace string
}

// PreparePlan has Terragrunt do all that it does before a plan, but for init.
func (u *Unit) PreparePlan(ctx context.Context) (*Run, error) { return u.PreparePlanWith(ctx, nil) }

// PreparePlanWith is PreparePlan with other outputs for some dependencies.
func (u *Unit) PreparePlanWith(ctx context.Context, candidates Outputs) (*Run, error) {
	return u.prepare(ctx, candidates, "plan")
}

// PrepareState is PreparePlan for the commands that read and write the state.
func (u *Unit) PrepareState(ctx context.Context) (*Run, error) {
	return u.prepare(ctx, nil, "state", "pull")
}

// prepare gives a hook that fails in a working copy that was never initialised a second try, with providers and modules.
func (u *Unit) prepare(ctx context.Context, candidates Outputs, command ...string) (*Run, error) {
	u.preparing.Lock()
	defer u.preparing.Unlock()
	u.candidates = candidates
	run, err := u.intercept(ctx, nil, command)
	copies := u.Copies()
	if !errors.As(err, new(*hookError)) || len(copies) == 0 {
		return run, err
	}
	if exists(dataDirOf(copies[0], cmp.Or(u.Env()[dataDirVariable], os.Getenv(dataDirVariable)))) {
		return nil, err
	}
	return u.interceptInstalled(ctx, copies[0], command, err)
}

// intercept runs Terragrunt with a stand-in for Terraform, which notes how it was started.
// Nothing else gives the arguments in their order, and the environment with an assumed role.
func (u *Unit) intercept(ctx context.Context, extraEnv, command []string) (_ *Run, err error) {
	standIn, err := newStandIn(u.Tool())
	if err != nil {
		return nil, fmt.Errorf("cannot ask Terragrunt how it runs %s: %w", u.Dir, err)
	}
	defer func() { err = errors.Join(err, standIn.remove()) }()

	if err := standIn.offer(u.candidates); err != nil {
		return nil, err
	}
	putBack := u.keepErrored()
	defer func() { err = errors.Join(err, putBack()) }()

	env := slices.Concat(u.withoutForeignInputs(ctx, environ()), standIn.environ(), extraEnv)
	args := slices.Concat([]string{"--no-auto-init", "--no-auto-retry", "--tf-path=" + standIn.path(), "--"}, command, []string{marker})
	untilCalled, stop := standIn.endWhenCalled(ctx)
	defer stop()
	result := u.program.run(untilCalled, u.Dir, env, "run", args...)
	call, err := standIn.call()
	switch {
	case errors.Is(err, os.ErrNotExist) && result.err == nil:
		return nil, fmt.Errorf("the Terragrunt unit %s skips `%s`; see its `exclude` block", u.Dir, strings.Join(command, " "))
	case errors.Is(err, os.ErrNotExist), ctx.Err() != nil:
		return nil, result.failure(u.Dir)
	case err != nil:
		return nil, err
	}

	run := &Run{Dir: resolve(u.Dir, call.Dir), Env: map[string]string{}, Files: call.Files}
	for _, entry := range call.Env {
		name, value, _ := strings.Cut(entry, "=")
		run.Env[name] = value
	}
	delete(run.Env, pathVariable)
	delete(run.Env, toolVariable)
	run.Args = slices.DeleteFunc(call.Args[len(command):], func(arg string) bool { return arg == marker })
	run.Workspace = SelectedWorkspace(dataDirOf(run.Dir, run.Env[dataDirVariable]))
	run.Mocked = u.mocked(ctx, result.withoutOutputs(), standIn.outputs())
	return run, u.checkOffered(standIn.outputs())
}

// keepErrored guards each state that an apply could not store: fetching a new version of the source may empty the working copy.
func (u *Unit) keepErrored() (putBack func() error) {
	kept := map[string][]byte{}
	for _, dir := range u.Copies() {
		const name = "errored.tfstate"
		state, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil && u.ModuleDir() == "" {
			kept[filepath.Join(dir, name)] = state
		}
	}
	return func() (err error) {
		for path, state := range kept {
			if !exists(path) {
				err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, state, 0o600))
			}
		}
		return err
	}
}

// withoutForeignInputs drops the variables that `terragrunt exec` has set for another unit, since they would outrank this one's inputs.
func (u *Unit) withoutForeignInputs(ctx context.Context, env []string) []string {
	if !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "TF_VAR_") }) {
		return env
	}
	here, err := tffile.WorkingDir("")
	if err != nil {
		return env
	}
	dir, _ := Find(here) // An error means that we were not started in a unit.
	if dir == "" || dir == u.Dir {
		return env
	}
	started, err := u.program.load(ctx, dir)
	if err != nil {
		return env
	}
	var inputs []string
	for name, value := range started.config.Inputs {
		text := string(value)
		if text == "null" {
			continue
		}
		_ = json.Unmarshal(value, &text) // Any other value is passed as JSON.
		if given, set := os.LookupEnv("TF_VAR_" + name); !set {
			return env // exec sets them all, so the user has set these.
		} else if given == text || !strings.HasPrefix(string(value), `"`) {
			inputs = append(inputs, "TF_VAR_"+name+"="+given)
		}
	}
	return slices.DeleteFunc(env, func(entry string) bool { return slices.Contains(inputs, entry) })
}

// Watched returns the folders whose files decide what the given folders of the working copy hold.
func (u *Unit) Watched(workDir string, copies []string) (dirs []string) {
	for dir := u.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	for _, copied := range copies {
		if name, err := filepath.Rel(workDir, copied); err == nil && u.ModuleDir() != "" {
			dirs = append(dirs, filepath.Join(u.ModuleDir(), name))
		}
	}
	return dirs
}
