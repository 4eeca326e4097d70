package tfrun

import (
	"context"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"
)

// Migrate returns in's state with each object at its provider's schema version, and not refreshed.
// It plans only for that, so an *Error can come with the objects that were migrated all the same.
// The state is nil if there is no saved plan, or it does not give the state up.
func (r *Runner) Migrate(ctx context.Context, in Input) (state []byte, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err = r.with(ctx, in, true, func(s *scratch) error {
		saved := filepath.Join(s.base, "plan")
		defer func() { _ = os.Remove(saved) }()
		if err := writeFile(saved, nil); err != nil { // Terraform keeps the mode
			return err
		}
		s.progress(Event{Phase: PhasePlan})
		_, err := s.run(ctx, "plan", func(out *output) error {
			s.tf.SetStdout(out)
			_, err := s.tf.Plan(ctx, append(s.planOptions(in, saved), tfexec.Refresh(false))...)
			return err
		})
		if !needsInit(err) {
			r.plans.Add(1)
		}
		state = refreshedState(saved)
		return err
	})
	return state, err
}
