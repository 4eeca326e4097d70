package statecopy

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// contexts are the root modules and workspaces in which a step's state is planned.
type contexts struct {
	// now is where it lives, and then is where its copy will.
	now, then locate.Target
	// arrives means that only the destination has a root module, whose present plan is the one to hold to.
	arrives bool
}

func (m *Migration) contextsOf(step *Step) contexts {
	source := locate.WithOwner(step.Source, m.opts.Locate)
	destination := locate.WithOwner(step.Destination, m.opts.Locate)
	switch {
	case source.RootDir == "":
		return contexts{now: destination, then: destination, arrives: destination.RootDir != ""}
	case m.switched:
		return contexts{now: destination, then: destination}
	case willUseCopy(destination):
		return contexts{now: source, then: destination}
	}
	renamed := source
	renamed.Workspace = cmp.Or(step.ToWorkspace, source.Workspace)
	_, isPinned := step.Destination.Workspaces.(backend.Pinned)
	if isPinned || m.selectsItself(step) {
		renamed.Workspace = step.workspaceAfter()
	}
	renamed.Store = step.Destination.Store // A remote workspace's variables stay with the workspace.
	return contexts{now: source, then: renamed}
}

// willUseCopy tells a root module that has resources from one that only names a backend.
func willUseCopy(destination locate.Target) bool {
	if unit := destination.Unit; unit != nil {
		downloaded := unit.ModuleDir() == ""
		return downloaded || declaresResources(unit.ModuleDir()) || declaresResources(unit.Dir)
	}
	return declaresResources(destination.RootDir)
}

func declaresResources(dir string) bool {
	if dir == "" {
		return false
	}
	config, err := tfconfig.Load(dir, tfrun.BelongsToOpenTofu(dir))
	return err != nil || len(config.Root.Resources)+len(config.Root.Calls()) > 0
}

func (m *Migration) policy(step *Step) verify.Policy {
	if step.contexts.now.RootDir == "" {
		return cmp.Or(m.opts.Policy, verify.Off)
	}
	return cmp.Or(m.opts.Policy, verify.NoWorse)
}

// Level is the verdict on the whole migration, or "" if a state has none.
func (m *Migration) Level() verify.Level {
	var levels []verify.Level
	for _, step := range m.Steps {
		if step.Action == NoState {
			continue
		}
		if step.Before == nil {
			return ""
		}
		levels = append(levels, step.Before.Level, cmp.Or(step.After, step.Before).Level)
	}
	if len(levels) == 0 {
		return ""
	}
	return verify.Worst(levels...)
}

// planBefore plans the source's state where its copy will live.
func (m *Migration) planBefore(ctx context.Context, step *Step) error {
	step.Before = verify.Skipped()
	if step.Action == NoState || m.opts.Policy == verify.Off {
		return nil
	}
	step.contexts = m.contextsOf(step)
	if m.policy(step) == verify.Off {
		return nil
	}
	source, err := checkedSource(ctx, step)
	if err != nil {
		return err
	}
	current := source
	next := source
	if step.CopiedEarlier() {
		if next, err = read(ctx, step.Destination); err != nil {
			return err
		}
		// Only a new block changes which state the next plan reads.
		if m.Config == nil || step.Action == Retired {
			current = next
			step.contexts.now = step.contexts.then
		}
	} else if step.contexts.arrives {
		if current, err = read(ctx, step.Destination); err != nil {
			return err
		}
	}
	if step.Before, err = m.plan(ctx, step, current, next); err != nil {
		return unplannable("the source", err)
	}
	return step.Before.Err()
}

// planAfter plans what the destination gives back.
func (m *Migration) planAfter(ctx context.Context, step *Step) error {
	if step.Before.Plan == nil || step.CopiedEarlier() || (step.Action == Present && !step.ByObjects()) {
		step.After = step.Before // These very bytes have just been planned.
		return nil
	}
	source, err := checkedSource(ctx, step)
	if err != nil {
		return err
	}
	copied, err := read(ctx, step.Destination)
	if err != nil {
		return err
	}
	if copied.data == nil || (!step.ByObjects() && copied.content != step.State) {
		step.Done = false
		return changedError(step.Destination)
	}
	if step.After, err = m.plan(ctx, step, source, copied); err != nil {
		return unplannable("the copy", err)
	}
	return step.After.Err()
}

func unplannable(what string, err error) error {
	return hint.With(fmt.Errorf("%s could not be planned: %w", what, err), "%s skips the plans.", hint.Verify.To(string(verify.Off)))
}

func checkedSource(ctx context.Context, step *Step) (reading, error) {
	source, err := read(ctx, step.Source)
	if err == nil && !step.State.unchanged(source.content, step.Source.Store) {
		err = changedError(step.Source)
	}
	return source, err
}

// plan uses scratch copies of its own, so that no result is remembered and few copies exist at once.
func (m *Migration) plan(ctx context.Context, step *Step, before, after reading) (*verify.Verdict, error) {
	now := step.contexts.now
	then := step.contexts.then
	if after.state != nil && m.opts.Planning != nil {
		m.opts.Planning(then, after.state)
	}
	request := verify.Request{
		Policy: m.policy(step), AllowOutputChanges: m.opts.AllowOutputChanges,
		Before: tfrun.Input{State: before.data}, After: tfrun.Input{State: after.data},
		// A copy has whatever its source has.
		Purpose: verify.Purpose{Recorded: true, AllowDuplicate: true},
	}
	runner := m.runner(then)
	defer m.close(runner)
	if now.RootDir != then.RootDir || now.Workspace != then.Workspace || now.RunVariables() != then.RunVariables() {
		request.BeforeRunner = m.runner(now)
		defer m.close(request.BeforeRunner)
	}
	verdict, err := verify.Check(ctx, runner, request)
	verdict, err = verify.OrUnplanned(ctx, request.Policy, verdict, err)
	if err == nil && m.opts.AllowUnverified {
		verdict.AllowUnverified()
	}
	return verdict, err
}

func (m *Migration) runner(module locate.Target) *tfrun.Runner {
	root := m.opts.Root(module)
	if encrypted := encrypting(module); encrypted != nil {
		root.Binary = encrypted.Binary // Terraform may be installed too, and cannot read this module.
	}
	return tfrun.New(root)
}

func (m *Migration) close(runner *tfrun.Runner) {
	if err := runner.Close(); err != nil {
		m.warn(fmt.Sprintf("the scratch copy could not be removed: %v", err))
	}
}
