package tfrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"
)

// PlanPartly plans in, and gives the changes that could be planned even if others
// failed: Terraform saves such a plan too. It fails only if there is none to show.
func (r *Runner) PlanPartly(ctx context.Context, in Input) (plan *tfjson.Plan, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err = r.with(ctx, in, true, func(s *scratch) error {
		if !s.binary.AtLeast("0.15.3") {
			return &UnsupportedError{Binary: s.binary, What: "show a plan that failed"}
		}
		saved := filepath.Join(s.base, "plan")
		defer func() { _ = os.Remove(saved) }()
		if err := writeFile(saved, nil); err != nil { // Terraform keeps the mode
			return err
		}
		s.progress(Event{Phase: PhasePlan})
		_, failure := s.run(ctx, "plan", func(out *output) error {
			_, err := s.tf.PlanJSON(ctx, out, s.planOptions(in, saved)...)
			return err
		})
		if needsInit(failure) {
			return failure
		}
		r.plans.Add(1)
		_, err := s.run(ctx, "show", func(*output) (err error) {
			plan, err = s.tf.ShowPlanFile(ctx, saved, tfexec.JSONNumber(true))
			return err
		})
		if err != nil {
			return errors.Join(failure, err)
		}
		return nil
	})
	return plan, err
}
