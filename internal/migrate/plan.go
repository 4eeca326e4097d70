package migrate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
)

// module is the side whose configuration is planned.
func (s *Step) module() locate.Target {
	if s.Source.RootDir == "" && s.Destination.RootDir != "" {
		return s.Destination
	}
	return s.Source
}

func (m *Migration) policy(step *Step) verify.Policy {
	if step.module().RootDir == "" {
		return cmp.Or(m.opts.Policy, verify.Off)
	}
	return cmp.Or(m.opts.Policy, verify.NoWorse)
}

// planBefore plans the source. A module that is the destination is held to the plan that it has now.
func (m *Migration) planBefore(ctx context.Context, step *Step) error {
	if step.Action == NoState || m.policy(step) == verify.Off {
		step.Before = verify.NotVerified()
		return nil
	}
	source, err := checkedSource(ctx, step)
	if err != nil {
		return err
	}
	current := source
	if step.Source.RootDir == "" && step.Destination.RootDir != "" {
		if current, err = read(ctx, step.Destination); err != nil {
			return err
		}
	}
	if step.Before, err = m.plan(ctx, step, current, source); err != nil {
		return fmt.Errorf("the source could not be planned (--verify=off skips the plans): %w", err)
	}
	return step.Before.Err()
}

// planAfter plans what the destination gives back.
func (m *Migration) planAfter(ctx context.Context, step *Step) error {
	if step.Before.Outcome == verify.Skipped || step.Action == Present && !step.ByObjects() {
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
	if copied.data == nil || !step.ByObjects() && copied.content != step.State {
		step.Done = false
		return changedError(step.Destination)
	}
	if step.After, err = m.plan(ctx, step, source, copied); err != nil {
		return fmt.Errorf("the copy could not be planned (--verify=off skips the plans): %w", err)
	}
	return step.After.Err()
}

func checkedSource(ctx context.Context, step *Step) (reading, error) {
	source, err := read(ctx, step.Source)
	if err == nil && !step.State.unchanged(source.content, step.Source.Store) {
		err = changedError(step.Source)
	}
	return source, err
}

// plan uses a scratch copy of its own, so that no result is remembered and few copies exist at once.
func (m *Migration) plan(ctx context.Context, step *Step, before, after reading) (*verify.Verdict, error) {
	module := step.module()
	if after.state != nil && m.opts.Planning != nil {
		m.opts.Planning(module, after.state)
	}
	root := m.opts.Root(module)
	if encrypted := encrypting(module); encrypted != nil {
		root.Binary = encrypted.Root.Binary // Terraform may be installed too, and cannot read this module.
	}
	runner := tfrun.New(root)
	verdict, err := verify.Check(ctx, runner, verify.Request{Policy: m.policy(step), Before: tfrun.Input{State: before.data}, After: tfrun.Input{State: after.data}})
	if closeErr := runner.Close(); closeErr != nil {
		m.warn(fmt.Sprintf("the scratch copy could not be removed: %v", closeErr))
	}
	return verdict, err
}
