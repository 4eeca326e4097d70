package tfrun

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"
)

// GeneratedFile is what diagnostics call the configuration that a plan generates.
const GeneratedFile = scratchPrefix + "generated.tf"

// Plan is the outcome of a plan. JSON, Refreshed, Generated and each Change's
// Resource hold secrets. Callers share a Plan, and must not modify it.
type Plan struct {
	Changes  []Change // without no-ops
	Drift    []Change // what refresh found, as far as Terraform reports it
	Warnings []Diagnostic
	JSON     *tfjson.Plan // numbers are json.Number; nil if ExitCodeOnly
	// Refreshed is the state after refresh and imports, or nil if the saved
	// plan does not give it up.
	Refreshed []byte
	Generated []byte
	// ExitCodeOnly means Terraform 0.11 or older: Changes were read from text.
	ExitCodeOnly bool
	// HasChanges is whether Changes has any, and whether -detailed-exitcode gave 2.
	HasChanges bool
}

// Plan plans in, with refresh. A successful result is remembered, so the same
// Input costs one run. A run that fails gives an *Error.
func (r *Runner) Plan(ctx context.Context, in Input) (*Plan, error) {
	key := in.hash()
	r.mu.Lock()
	defer r.mu.Unlock()
	if plan := r.planned[key]; plan != nil {
		return plan, nil
	}
	var plan *Plan
	err := r.with(ctx, in, true, func(s *scratch) (err error) {
		if plan, err = s.plan(ctx, in, true); !needsInit(err) {
			r.plans.Add(1)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.planned[key] = plan
	return plan, nil
}

// Salvage plans in only for the state that refresh and imports leave. Terraform saves a
// plan that fails too, so an *Error can come with the objects that were read all the same.
// The state is nil if there is no saved plan, or it does not give the state up.
func (r *Runner) Salvage(ctx context.Context, in Input) (state []byte, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err = r.with(ctx, in, true, func(s *scratch) error {
		plan, err := s.plan(ctx, in, false)
		if !needsInit(err) {
			r.plans.Add(1)
		}
		if plan != nil {
			state = plan.Refreshed
		}
		return err
	})
	return state, err
}

// Forget drops the remembered plans and the scratch copy, so that the next run
// sees the configuration and the infrastructure as they are now.
func (r *Runner) Forget() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.discard()
}

func (in Input) hash() [sha256.Size]byte {
	h := sha256.New()
	_, _ = fmt.Fprintf(h, "%t %t %q %x", in.GenerateConfig, in.OneAtATime, in.Targets, sha256.Sum256(in.State))
	for _, name := range slices.Sorted(maps.Keys(in.Files)) {
		_, _ = fmt.Fprintf(h, "%q %t %x", name, in.Files[name] == nil, sha256.Sum256(in.Files[name]))
	}
	return [sha256.Size]byte(h.Sum(nil))
}

// plan without show gives only Refreshed, and that even with an error.
func (s *scratch) plan(ctx context.Context, in Input, show bool) (*Plan, error) {
	if in.GenerateConfig && !s.binary.AtLeast("1.5.0") {
		return nil, &UnsupportedError{Binary: s.binary, What: "generate configuration"}
	}
	saved, generated := filepath.Join(s.base, "plan"), filepath.Join(s.dir, GeneratedFile)
	defer func() { _, _ = os.Remove(saved), os.Remove(generated) }()
	if err := writeFile(saved, nil); err != nil { // Terraform keeps the mode
		return nil, err
	}
	plan := &Plan{ExitCodeOnly: s.binary.Legacy()}
	s.progress(Event{Phase: PhasePlan})
	out, err := s.run(ctx, "plan", func(out *output) (err error) {
		if s.binary.AtLeast("0.15.3") {
			plan.HasChanges, err = s.tf.PlanJSON(ctx, out, s.planOptions(in, saved)...)
		} else {
			s.tf.SetStdout(out)
			plan.HasChanges, err = s.tf.Plan(ctx, s.planOptions(in, saved)...)
		}
		return err
	})
	plan.Generated, _ = os.ReadFile(generated)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Generated = plan.Generated
	}
	if !show {
		return &Plan{Refreshed: refreshedState(saved)}, err
	}
	if err != nil {
		return nil, err
	}
	plan.Warnings = slices.DeleteFunc(out.diagnostics, func(d Diagnostic) bool { return d.Severity != SeverityWarning })
	if plan.ExitCodeOnly {
		plan.Changes = parseLegacyPlan(out.text.String())
	} else if err := s.readSavedPlan(ctx, saved, plan); err != nil {
		return nil, err
	}
	plan.reconcile()
	return plan, nil
}

func (s *scratch) planOptions(in Input, saved string) []tfexec.PlanOption {
	parallelism := s.extra.parallelism
	if in.OneAtATime {
		parallelism = 1
	}
	opts := []tfexec.PlanOption{tfexec.Out(saved), tfexec.Refresh(true), tfexec.Lock(false), tfexec.Parallelism(parallelism)}
	for _, target := range in.Targets {
		opts = append(opts, tfexec.Target(target))
	}
	if in.GenerateConfig {
		opts = append(opts, tfexec.GenerateConfigOut(GeneratedFile))
	}
	return opts
}

func (s *scratch) readSavedPlan(ctx context.Context, saved string, plan *Plan) error {
	_, err := s.run(ctx, "show", func(*output) (err error) {
		plan.JSON, err = s.tf.ShowPlanFile(ctx, saved, tfexec.JSONNumber(true))
		return err
	})
	if err != nil {
		return err
	}
	plan.Changes = classifyAll(plan.JSON.ResourceChanges, s.mirror.base)
	plan.Drift = classifyAll(plan.JSON.ResourceDrift, s.mirror.base)
	if s.binary.AtLeast("0.14.0") { // earlier plans list every output as new
		plan.Changes = append(plan.Changes, outputChanges(plan.JSON.OutputChanges, s.mirror.base)...)
	}
	for _, action := range plan.JSON.ActionInvocations {
		plan.Changes = append(plan.Changes, Change{Address: action.Address, Kind: KindOther, Reason: "invokes an action"})
	}
	plan.Refreshed = refreshedState(saved)
	return nil
}

// reconcile makes Changes tell the same story as the exit code. Where they
// disagree about an object, the one that sees a change wins.
func (p *Plan) reconcile() {
	if !p.HasChanges {
		p.Changes = slices.DeleteFunc(p.Changes, func(c Change) bool { return c.Kind == KindRead || c.Kind == KindOutputOnly })
		p.HasChanges = len(p.Changes) > 0
	} else if len(p.Changes) == 0 {
		p.Changes = []Change{{Kind: KindOther, Reason: "the plan has changes but lists none"}}
	}
}

// refreshedState relies on the saved plan's layout, which is not documented.
func refreshedState(saved string) []byte {
	archive, err := zip.OpenReader(saved)
	if err != nil {
		return nil
	}
	defer func() { _ = archive.Close() }()
	state, err := fs.ReadFile(archive, "tfstate")
	if err != nil {
		return nil
	}
	return state
}
