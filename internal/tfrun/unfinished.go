package tfrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Unfinished returns as much of a failing plan as Terraform saves, such as the replacement that
// prevent_destroy refused. Such a plan proves nothing. Old versions save none, which is an error.
func (r *Runner) Unfinished(ctx context.Context, in Input) (*Plan, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	plan := &Plan{}
	err := r.with(ctx, in, true, func(s *scratch) error {
		if s.binary.Legacy() {
			return &UnsupportedError{Binary: s.binary, What: "show a plan as JSON"}
		}
		saved := filepath.Join(s.base, "plan")
		defer func() { _ = os.Remove(saved) }()
		if err := writeFile(saved, nil); err != nil { // Terraform keeps the mode
			return err
		}
		s.progress(Event{Phase: PhasePlan})
		_, failure := s.run(ctx, "plan", func(*output) error {
			_, err := s.tf.Plan(ctx, s.planOptions(in, saved)...)
			return err
		})
		if err := s.readSavedPlan(ctx, saved, plan); err != nil {
			return errors.Join(failure, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	plan.HasChanges = len(plan.Changes) > 0
	return plan, nil
}
