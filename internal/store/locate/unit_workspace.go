package locate

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
)

// This file finds the workspace that a unit's plan would use.

func (f *unitFinder) namesWorkspace() bool {
	return f.opts.Workspace != "" || f.getenv("TF_WORKSPACE") != ""
}

// workspace also returns what named it, unless the user did.
func (f *unitFinder) workspace() (name, source string, err error) {
	pinned := f.unit.Env()["TF_WORKSPACE"]
	switch {
	case pinned != "" && f.opts.Workspace != "" && f.opts.Workspace != pinned:
		return "", "", fmt.Errorf("the Terragrunt unit %s sets TF_WORKSPACE to %q, so it has no workspace %q", f.unit.Dir, pinned, f.opts.Workspace)
	case f.opts.Workspace != "":
		name = f.opts.Workspace
	case f.getenv("TF_WORKSPACE") != "":
		name = f.getenv("TF_WORKSPACE")
		source = "TF_WORKSPACE"
	case f.unit.WorkspaceHook() != "":
		return "", "", f.workspaceUndecided(fmt.Sprintf("its hook %q selects a workspace", f.unit.WorkspaceHook()))
	default:
		source = "the unit's working copy"
		name, err = f.selectedWorkspace()
		if err != nil {
			return "", "", err
		}
	}
	return name, source, validWorkspace(name, source)
}

func (f *unitFinder) workspaceUndecided(reason string) error {
	return hint.With(f.cannotTell(reason), "Name the workspace with %s.", hint.Workspace)
}

// selectedWorkspace is the one that `terragrunt workspace select`, or a hook, leaves in the working copy.
func (f *unitFinder) selectedWorkspace() (string, error) {
	if f.ranPlanHooks {
		return f.run.Workspace, nil
	}
	selectsOther := func(dir string) bool { return terragrunt.SelectedWorkspace(f.dataDir(dir)) != backend.DefaultWorkspace }
	if !slices.ContainsFunc(append(f.unit.Copies(), f.unit.Dir), selectsOther) {
		return backend.DefaultWorkspace, nil
	}
	prepare := f.prepare
	if f.unit.HasHooks() {
		prepare = f.runPlanHooks
	}
	if err := prepare(); err != nil {
		return "", err
	}
	return f.run.Workspace, nil
}

func (f *unitFinder) runPlanHooks() (err error) {
	f.ranPlanHooks = true
	f.run, err = f.unit.PreparePlan(f.opts.context())
	return hint.With(err, "Its hooks are run to see which workspace they select. Name that with %s to do without.", hint.Workspace)
}

// hooksMayChoose reports that a hook has other workspaces to choose from. Without those, a read is spared the hooks.
func (f *unitFinder) hooksMayChoose(target Target) bool {
	if f.ranPlanHooks || f.namesWorkspace() || !f.unit.HasHooks() {
		return false
	}
	isOther := func(name string) bool { return name != backend.DefaultWorkspace }
	return slices.ContainsFunc(workspaceNames(target.Workspaces, f.opts), isOther)
}

// askHooks runs them, and refuses if they had no initialised backend in which to select a workspace.
func (f *unitFinder) askHooks() error {
	if err := f.runPlanHooks(); err != nil {
		return err
	}
	rec, _ := readRecord(f.dataDir(f.run.Dir)) // A damaged record is as good as none.
	if rec == nil && f.run.Workspace == backend.DefaultWorkspace {
		return f.workspaceUndecided("it has several workspaces, and which one its hooks select shows only after `terragrunt init`")
	}
	return nil
}

// CheckSelected refuses a target once the hooks of a plan have written a backend block, or have selected another workspace than was presumed.
func (t Target) CheckSelected(selected string) error {
	if t.Unit != nil && !maps.EqualFunc(t.hookBackends, backendsOfHooks(t.Unit), bytes.Equal) {
		return fmt.Errorf("a hook of the Terragrunt unit %s has just written a backend block, which may name another state. Run the command again", t.Unit.Dir)
	}
	if !t.PresumesWorkspace || t.Unit == nil || !t.Unit.HasHooks() || selected == t.Workspace {
		return nil
	}
	err := fmt.Errorf("once its hooks have run, the Terragrunt unit %s is in workspace %q, and not in %q. Name the workspace that you mean", t.Unit.Dir, selected, t.Workspace)
	return hint.Repeat(err, "To work on that one", hint.Workspace.To(selected))
}
