package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// unitFinder finds the state of one Terragrunt unit. As far as it can, it goes by what `terragrunt render` said.
type unitFinder struct {
	unit *terragrunt.Unit
	opts Options
	// run is nil until Terragrunt has been asked to prepare the working copy.
	run *terragrunt.Run
	// ranPlanHooks means that run is that of a plan.
	ranPlanHooks bool
	// encrypts means that the configuration may tell OpenTofu to encrypt the state.
	encrypts bool
}

func resolveUnit(dir string, opts Options) (Target, error) {
	unit, err := terragrunt.Load(opts.context(), dir, opts.Terraform)
	if err != nil {
		return Target{}, err
	}
	return OfUnit(unit, opts)
}

// OfUnit finds the state of a unit that Terragrunt has been asked about.
func OfUnit(unit *terragrunt.Unit, opts Options) (Target, error) {
	opts.unit = unit
	f := &unitFinder{unit: unit, opts: opts}
	chosen, err := f.backend()
	if err != nil {
		return Target{}, err
	}
	if name := unit.MockIn(chosen.config); name != "" {
		return Target{}, f.undecided(fmt.Sprintf("its backend takes a mock output of dependency %q. Apply that unit first", name))
	}
	if f.needsWorkingCopy(chosen) {
		if err := f.prepare(); err != nil {
			return Target{}, err
		}
	}
	target, err := f.open(chosen)
	if err != nil || !f.hooksMayChoose(target) {
		return target, err
	}
	if err := f.askHooks(); err != nil {
		return Target{}, err
	}
	return f.open(chosen)
}

// open reaches the state of the workspace that is known so far.
func (f *unitFinder) open(chosen choice) (Target, error) {
	workspace, source, err := f.workspace()
	if err != nil {
		return Target{}, err
	}
	chosen.env = f.env()
	if err := chosen.followStateArgument(workspace, f.getenv, f.unit); err != nil {
		return Target{}, err
	}
	if err := f.checkPlace(chosen, workspace); err != nil {
		return Target{}, err
	}
	if f.goesThroughTerraform(chosen) {
		if err := f.initialiseStandIn(chosen); err != nil {
			return Target{}, err
		}
	}
	target, err := openWorkspace(f.workDir(), chosen, workspace, source, f.opts)
	if errors.As(err, new(*UndecidedError)) {
		return Target{}, f.undecided(fmt.Sprintf("its %q backend is reached through Terraform, and is not initialised. Run `terragrunt init`", chosen.backendType))
	}
	if err != nil {
		return Target{}, err
	}
	target.RootDir = f.unit.Dir
	target.Unit = f.unit
	target.hookBackends = backendsOfHooks(f.unit)
	target.PresumesWorkspace = !f.namesWorkspace()
	if f.run == nil {
		target.Settings.Dir = f.unit.Dir
	}
	if !f.opts.asInitialised {
		target.Stale = f.staleness(target)
	}
	if target.Stale != nil && !target.Stale.Unready {
		target.Warnings = append(target.Warnings, target.Stale.Problem+"; reading "+target.Store.Location())
	}
	return target, nil
}

// staleness says why Terragrunt's next run may use other files or another state than we see, or is nil.
func (f *unitFinder) staleness(target Target) *StaleInitError {
	dir := f.unit.Dir
	if before := f.initialisedFor(target); before != "" {
		return &StaleInitError{
			Dir:     dir,
			Problem: fmt.Sprintf("the unit now names %s, but Terragrunt's cache was initialised for %s", target.Store.Location(), before),
			Cure:    "Put its remote_state back, or run `terragrunt init -reconfigure` to use the state that it names now",
		}
	}
	if file := terragrunt.ChangedSinceGeneration(dir); file != "" {
		return &StaleInitError{
			Dir:     dir,
			Problem: file + " has changed since its stack generated the unit",
			Cure:    "Run `terragrunt stack generate` in " + terragrunt.OutermostStack(dir),
			Unready: true,
		}
	}
	if hook := f.unit.InitHook(); hook != "" && !occupied(f.dataDir(f.workDir())) {
		return &StaleInitError{
			Dir:     dir,
			Problem: fmt.Sprintf("its hook %q runs on init, which has not run yet, and may write settings or variables", hook),
			Cure:    "Run `terragrunt init` there",
			Unready: true,
		}
	}
	return nil
}

// initialisedFor returns the location that the working copy was set up for, if that is not the target's. Terraform then refuses to run there.
func (f *unitFinder) initialisedFor(target Target) string {
	dir := f.workDir()
	rec, _ := readRecord(f.dataDir(dir)) // Terragrunt makes a damaged one anew.
	if rec == nil || isPullPush(target) || target.StateArgument != "" {
		return ""
	}
	var workspaces backend.Workspaces = localPaths(dir, rec.Config)
	if driver, native := Driver(rec.Type); native {
		recorded := backend.NewSettings(rec.Config)
		recorded.Dir = dir
		recorded.Env = f.env()
		var err error
		if workspaces, err = open(driver, recorded, f.opts); err != nil {
			return ""
		}
	} else if rec.Type != localType {
		return fmt.Sprintf("a %q backend", rec.Type)
	}
	store, err := workspaces.Store(target.Workspace)
	if err != nil || sameLocation(store.Location(), target.Store.Location()) {
		return ""
	}
	return store.Location()
}

func isPullPush(target Target) bool { return strings.HasPrefix(target.Store.Location(), "bridge://") }

func (f *unitFinder) dataDir(dir string) string {
	return tffile.DataDir(dir, f.getenv("TF_DATA_DIR"))
}

func (f *unitFinder) cannotTell(reason string) error {
	return fmt.Errorf("cannot tell which state belongs to the Terragrunt unit %s: %s", f.unit.Dir, reason)
}

func (f *unitFinder) undecided(reason string) error { return hint.OrNameTheState(f.cannotTell(reason)) }

func (f *unitFinder) prepare() (err error) {
	if f.run == nil {
		f.run, err = f.unit.PrepareState(f.opts.context())
	}
	return err
}

// workDir is where the backend's relative paths start.
func (f *unitFinder) workDir() string {
	if f.run != nil {
		return f.run.Dir
	}
	return f.unit.LikelyCopy()
}

// env is what Terragrunt changes in the environment.
func (f *unitFinder) env() map[string]string {
	env := f.unit.Env()
	if f.run == nil {
		return env
	}
	for name, value := range f.run.Env {
		if value != os.Getenv(name) {
			env[name] = value
		}
	}
	return env
}

func (f *unitFinder) getenv(name string) string {
	if value, set := f.env()[name]; set {
		return value
	}
	return os.Getenv(name)
}

// needsWorkingCopy reports a state that is reached with credentials that Terragrunt fetches, or by running Terraform.
func (f *unitFinder) needsWorkingCopy(chosen choice) bool {
	if chosen.backendType == localType {
		return f.mayEncrypt()
	}
	// A file that the backend names may be in the working copy alone.
	return f.mayEncrypt() || f.unit.HasOwnCredentials() || f.tryDriver(chosen) != nil
}

func (f *unitFinder) mayEncrypt() bool { return f.encrypts || f.getenv("TF_ENCRYPTION") != "" }

func (f *unitFinder) goesThroughTerraform(chosen choice) bool {
	if f.run == nil {
		return false
	}
	return chosen.backendType != localType && lacksDriver(f.tryDriver(chosen))
}

// tryDriver says why no driver takes the backend's settings. It contacts nothing.
func (f *unitFinder) tryDriver(chosen choice) error {
	driver, native := Driver(chosen.backendType)
	if !native {
		return ErrUnsupported
	}
	_, err := open(driver, f.settings(chosen), f.opts)
	return err
}

func (f *unitFinder) settings(chosen choice) *backend.Settings {
	s := backend.NewSettings(chosen.config)
	s.Dir = f.unit.Dir
	s.Env = f.env()
	return s
}

// checkPlace refuses a state that goes with the cache, and one that we would store unencrypted.
func (f *unitFinder) checkPlace(chosen choice, workspace string) error {
	if f.getenv("TF_ENCRYPTION") != os.Getenv("TF_ENCRYPTION") {
		return fmt.Errorf("the Terragrunt unit %s sets TF_ENCRYPTION in extra_arguments. Export the same value, and run the command again", f.unit.Dir)
	}
	if chosen.backendType != localType {
		return nil
	}
	store, err := localPaths(f.workDir(), chosen.config).Store(workspace)
	if err != nil || !f.unit.Caches(store.Location()) {
		return err
	}
	problem := fmt.Sprintf("the Terragrunt unit %s keeps its state in Terragrunt's cache, where it is lost when that is deleted. Give the unit a remote_state block", f.unit.Dir)
	if occupied(store.Location()) {
		err := fmt.Errorf("%s, and copy the state there with `tfsurgeon migrate`", problem)
		return hint.With(err, "To work on it where it is, give %s", hint.State.To(store.Location()))
	}
	return errors.New(problem)
}

// WorkDir is where Terraform runs for the target's root module, or "". It has Terragrunt bring a unit's working copy up to date.
func (t Target) WorkDir(ctx context.Context) (string, error) {
	if t.Unit == nil {
		return t.RootDir, nil
	}
	run, err := t.Unit.PrepareState(ctx)
	if err != nil {
		return "", err
	}
	return run.Dir, nil
}

// ModuleDir is where the target's own blocks can be read without running anything, or "". Of a unit's it lacks the generated ones.
func (t Target) ModuleDir() string {
	if t.Unit == nil {
		return t.RootDir
	}
	return cmp.Or(t.Unit.ModuleDir(), t.Unit.LatestCopy())
}

// InitialisedDir is where Terraform last ran for the target, as far as that can be told without running anything.
func (t Target) InitialisedDir() string {
	return tfrun.Root{Dir: t.RootDir, Unit: t.Unit}.InitialisedDir()
}
