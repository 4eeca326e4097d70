package tfrun

import (
	"context"

	"github.com/hashicorp/terraform-exec/tfexec"
)

// Salvage plans in only for the state that refresh and imports leave, which saves a run of show. An *Error
// can come with the objects that were read all the same. The state is nil if there is no saved plan,
// or it does not give the state up. A successful result is remembered.
func (r *Runner) Salvage(ctx context.Context, in Input) ([]byte, error) {
	key := in.hash()
	r.mu.Lock()
	defer r.mu.Unlock()
	if plan := r.planned[key]; plan != nil {
		return plan.Refreshed, nil
	}
	if state, known := r.salvaged[key]; known {
		return state, nil
	}
	if expected, known := r.failed[key]; known {
		return expected.state, expected.failure
	}
	state, err := r.plannedState(ctx, in)
	if err == nil {
		r.salvaged[key] = state
	}
	return state, err
}

// Migrate is Salvage without refresh: it gives each object at its provider's schema version.
func (r *Runner) Migrate(ctx context.Context, in Input) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.plannedState(ctx, in, tfexec.Refresh(false))
}

func (r *Runner) plannedState(ctx context.Context, in Input, more ...tfexec.PlanOption) (state []byte, err error) {
	err = r.with(ctx, in, true, func(s *scratch) error {
		plan, err := r.plan(ctx, s, in, more...)
		state = plan.Refreshed
		return err
	})
	return state, err
}

// Refresh returns in's state, refreshed. It takes that from a plan where it can,
// and otherwise runs `terraform refresh` in the scratch copy.
func (r *Runner) Refresh(ctx context.Context, in Input) ([]byte, error) {
	binary, err := r.Binary(ctx)
	if err != nil {
		return nil, err
	}
	if !binary.Legacy() {
		if state, err := r.Salvage(ctx, in); err != nil {
			return nil, err
		} else if state != nil {
			return state, nil
		}
	}
	opts := []tfexec.RefreshCmdOption{tfexec.Lock(false), tfexec.Backup("-")}
	for _, target := range in.Targets {
		opts = append(opts, tfexec.Target(target))
	}
	return r.rewrite(ctx, in, Event{Phase: PhaseRefresh}, func(s *scratch) error {
		return s.tf.Refresh(ctx, append(opts, tfexec.Reattach(s.reattach(ctx)))...)
	})
}
