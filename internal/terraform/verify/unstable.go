package verify

import (
	"context"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// excuseUnstable plans the state before once more if other values are all that is objected to.
// A value that differs between those two plans, such as a token that a data source fetches, is not the write's doing.
func (j *judge) excuseUnstable(ctx context.Context) error {
	objections := j.verdict.Objections()
	hasOtherCause := func(f Finding) bool { return len(f.OtherValues) == 0 }
	if len(objections) == 0 || slices.ContainsFunc(objections, hasOtherCause) {
		return nil
	}
	j.awaitAnotherTimestamp(ctx)
	input := j.Before
	input.Again = true
	plan, err := j.BeforeRunner.Plan(ctx, input)
	if err != nil {
		return ctx.Err() // The objections stand.
	}
	again := newPlanIndex(plan, plan.Changes)
	for i, f := range j.verdict.Findings {
		if len(f.OtherValues) == 0 {
			continue
		}
		origin := j.edit.origin(f.StoredRef())
		first := j.before.valuesFor(f.Change, origin)
		second := again.valuesFor(f.Change, origin)
		var unstable []string
		for _, value := range plan.Against(j.before.plan).Values(second, first) {
			if !value.Agreed {
				unstable = append(unstable, value.Path)
			}
		}
		if !covers(unstable, f.OtherValues) {
			continue
		}
		if j.writeMayAffect(f) {
			j.addDoubt(Unstable, f.Address)
		}
		f.OtherValues = nil
		f.Standing = Existing
		if first.Kind != f.Kind && first.Kind == tfplan.KindCreate {
			f.Standing = Intended // It is a block that was renamed and edited.
		}
		j.verdict.Findings[i] = f
	}
	return nil
}

// awaitAnotherTimestamp lets a value made from plantimestamp(), which counts seconds, show that it is unstable.
func (j *judge) awaitAnotherTimestamp(ctx context.Context) {
	before := j.before.plan.JSON
	if before == nil || before.Timestamp == j.verdict.Plan.JSON.Timestamp {
		return
	}
	planned, err := time.Parse(time.RFC3339, before.Timestamp)
	if err != nil {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(min(time.Until(planned.Add(time.Second)), time.Second)):
	}
}

// writeMayAffect reports whether the write could have a part in a finding's unstable values.
func (j *judge) writeMayAffect(f Finding) bool {
	if len(j.edit.changes) == 0 {
		return false
	}
	ref := f.StoredRef()
	o := j.edit.after.Object(ref)
	if o != nil {
		return j.edit.concerns(ref) || j.edit.concernsAny(o.Dependencies())
	}
	// An output and a new object have no record of their dependencies, so their expressions must tell.
	if name, isOutput := strings.CutPrefix(f.Address, "output."); isOutput {
		output := j.verdict.Plan.Call(nil).Module.Outputs[name]
		return output == nil || readsObjects(output.Expression)
	}
	block := j.verdict.Plan.Block(ref.Addr)
	if block == nil || ref.Addr.Module != "" {
		return true // A module's variables may carry any object's values.
	}
	return slices.ContainsFunc(f.OtherValues, func(text string) bool {
		path, err := statefile.ParsePath(text)
		if err != nil || len(path) == 0 {
			return true
		}
		argument, _ := path[0].Text()
		return readsObjects(block.Expressions[argument])
	})
}

// concernsAny reports whether the write changes an instance of one of these resources.
func (e *edit) concernsAny(resources []string) bool {
	for _, change := range e.changes {
		if slices.Contains(resources, change.Ref().Addr.Config().String()) {
			return true
		}
	}
	return false
}

// readsObjects is false only for an expression of the root module that is sure to use no managed object.
func readsObjects(expr *tfjson.Expression) bool {
	if expr == nil || expr.ExpressionData == nil || len(expr.NestedBlocks) > 0 {
		return true
	}
	return slices.ContainsFunc(expr.References, func(reference string) bool {
		root, _, _ := strings.Cut(reference, ".")
		return !slices.Contains([]string{"data", "var", "path", "terraform", "count"}, root)
	})
}
