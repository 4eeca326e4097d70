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

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tf011"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// GeneratedFile is what diagnostics call the configuration that a plan generates.
const GeneratedFile = scratchPrefix + "generated.tf"

// Plan plans in, with refresh. A successful result is remembered, so the same
// Input costs one run. A run that fails gives an *Error.
func (r *Runner) Plan(ctx context.Context, in Input) (*tfplan.Plan, error) {
	key := in.hash()
	r.mu.Lock()
	defer r.mu.Unlock()
	if plan := r.planned[key]; plan != nil {
		return plan, nil
	}
	if in.Repository != nil {
		plan, err := r.planRehearsed(ctx, in)
		r.planned[key] = plan
		return plan, err
	}
	var plan *tfplan.Plan
	err := r.with(ctx, in, true, func(s *scratch) (err error) {
		plan, err = r.plan(ctx, s, in)
		if err == nil && !plan.ExitCodeOnly {
			err = s.show(ctx, plan)
		}
		if err == nil {
			plan.Uninstalled = s.uninstalled(in, plan)
			plan.ImportTargets = s.importTargets
			plan.Mocked = s.site.mocked
			plan.MissingVariables = s.missingVars
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	plan.Reconcile()
	r.planned[key] = plan
	return plan, nil
}

// Unfinished returns as much of a plan as Terraform saves even if it fails, such as the replacement that
// prevent_destroy refused. Such a plan proves nothing. Old versions save none, which is an error.
func (r *Runner) Unfinished(ctx context.Context, in Input) (*tfplan.Plan, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var plan *tfplan.Plan
	err := r.with(ctx, in, true, func(s *scratch) (failure error) {
		plan, failure = r.plan(ctx, s, in)
		if needsInit(failure) {
			return failure
		}
		if err := s.show(ctx, plan); err != nil {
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

func (in Input) hash() [sha256.Size]byte {
	h := sha256.New()
	_, _ = fmt.Fprintf(h, "%t %t %t %q %x", in.GenerateConfig, in.OneAtATime, in.Again, in.Targets, sha256.Sum256(in.State))
	for _, files := range []map[string][]byte{in.Files, in.Repository} {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			_, _ = fmt.Fprintf(h, "%q %t %x", name, files[name] == nil, sha256.Sum256(files[name]))
		}
	}
	for _, other := range in.Others {
		_, _ = fmt.Fprint(h, other.Address, sha256.Sum256(other.State))
	}
	_, _ = fmt.Fprint(h, in.Unread) // fmt sorts a map.
	return [sha256.Size]byte(h.Sum(nil))
}

// plan saves a plan, and returns what can be told without show. It does so even with
// an error, since Terraform saves as much of a failing plan as it has made.
func (r *Runner) plan(ctx context.Context, s *scratch, in Input, more ...tfexec.PlanOption) (*tfplan.Plan, error) {
	plan := &tfplan.Plan{ExitCodeOnly: s.binary.Legacy()}
	if in.GenerateConfig && !s.binary.AtLeast("1.5.0") {
		return plan, &UnsupportedError{Binary: s.binary, What: "generate configuration"}
	}
	generated := filepath.Join(s.dir, GeneratedFile)
	defer func() { _ = os.Remove(generated) }()
	if err := writeFile(s.planPath(), nil); err != nil { // Terraform keeps the mode
		return plan, err
	}
	s.progress(Event{Phase: PhasePlan})
	out, err := s.run(ctx, "plan", func(out *output) error {
		vars, putBack, err := s.passVarFiles()
		if err != nil {
			return errors.Join(err, putBack())
		}
		opts := slices.Concat(s.planOptions(in), vars, more)
		opts = append(opts, tfexec.Reattach(s.reattach(ctx)))
		if s.binary.AtLeast("0.15.3") {
			plan.HasChanges, err = s.tf.PlanJSON(ctx, out, opts...)
		} else {
			s.tf.SetStdout(out)
			plan.HasChanges, err = s.tf.Plan(ctx, opts...)
		}
		return errors.Join(err, putBack())
	})
	if !needsInit(err) {
		r.plans.Add(1)
	}
	plan.Unread = s.proxies.unread
	plan.Refreshed = refreshedState(s.planPath())
	plan.Generated, _ = os.ReadFile(generated)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Generated = plan.Generated
	}
	if err != nil {
		return plan, err
	}
	plan.Warnings = slices.DeleteFunc(out.diagnostics, func(d tfplan.Diagnostic) bool { return d.Severity != tfplan.SeverityWarning })
	if plan.ExitCodeOnly {
		plan.Changes = tf011.ParsePlan(out.text.String())
	}
	return plan, nil
}

func (s *scratch) planOptions(in Input) []tfexec.PlanOption {
	parallelism := s.extra.parallelism
	if in.OneAtATime {
		parallelism = 1
	}
	opts := []tfexec.PlanOption{tfexec.Out(s.planPath()), tfexec.Refresh(true), tfexec.Lock(false), tfexec.Parallelism(parallelism)}
	for _, target := range in.Targets {
		opts = append(opts, tfexec.Target(target))
	}
	if in.GenerateConfig {
		opts = append(opts, tfexec.GenerateConfigOut(GeneratedFile))
	}
	return opts
}

// show fills in plan from the saved one.
func (s *scratch) show(ctx context.Context, plan *tfplan.Plan) error {
	if s.binary.Legacy() {
		return &UnsupportedError{Binary: s.binary, What: "show a plan as JSON"}
	}
	_, err := s.run(ctx, "show", func(*output) error {
		document, err := s.tf.ShowPlanFile(ctx, s.planPath(), tfexec.JSONNumber(true), tfexec.Reattach(s.reattach(ctx)))
		if err == nil {
			plan.Read(document, s.mirror.base)
		}
		return err
	})
	return err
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
