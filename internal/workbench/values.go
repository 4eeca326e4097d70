package workbench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/op"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ApplyValues proposes ops that change stored values.
func (w *Write) ApplyValues(ctx context.Context, ops ...op.Op) error {
	side := w.Sides[0]
	_, err := w.apply(side, w.CheckingPolicy(ctx, side), ops)
	w.noteUnmarkedSecret(side)
	w.WatchRefresh()
	return cmp.Or(ctx.Err(), err)
}

// CheckingPolicy knows the cached schemas, and fetches the others if a plan will run anyway.
func (w *Write) CheckingPolicy(ctx context.Context, side *txn.Side) secret.Policy {
	policy := w.Bench.Secrets(side.Target)
	if cmp.Or(w.Policy, side.DefaultPolicy()) == verify.Off {
		return policy
	}
	runner := w.Bench.Runner(side.Target)
	policy.Schema = secret.Schemas(func(mode statefile.Mode, source, name string) *tfjson.Schema {
		fetch := runner.Schema
		if mode == statefile.Data {
			fetch = runner.DataSchema
		}
		schema, _ := fetch(ctx, source, name) // The plan reports whatever is wrong.
		return schema
	})
	return policy
}

// noteUnmarkedSecret says so if only this command knows that the value is a secret.
func (w *Write) noteUnmarkedSecret(side *txn.Side) {
	if w.Hidden == nil {
		return
	}
	policy := w.Bench.Secrets(side.Target)
	policy.Reveal = false
	for _, change := range side.Difference().Objects {
		masker := policy.For(change.After)
		if slices.ContainsFunc(change.Attributes, func(v diff.ValueChange) bool { return v.After != nil && !masker.Sensitive(v.Path, v.After) }) {
			w.Notes = append(w.Notes, "Nothing in the state marks this value sensitive, so show, history and undo will print it. In a version 4 state, --sensitive marks it.")
			return
		}
	}
}

// WatchRefresh notes each edited value or provider that the verification's refresh does not keep.
func (w *Write) WatchRefresh() {
	w.Verifier = func(ctx context.Context, side *txn.Side, runner *tfrun.Runner, request verify.Request) (*verify.Verdict, error) {
		planned := request.Planned
		request.Planned = func(plan *tfrun.Plan) {
			if planned != nil {
				planned(plan)
			}
			refreshed, err := statefile.Parse(plan.Refreshed)
			if err != nil {
				return
			}
			note := func(format string, names []string) {
				if len(names) > 0 {
					text := fmt.Sprintf(format, render.Some(names, 5))
					w.Notes = append(w.Notes, text)
					fmt.Fprintln(w.Screen(), render.Text(text))
				}
			}
			note("The next refresh overwrites %s with what the provider reads.", overwritten(side.Difference(), refreshed))
			note("The configuration gives another provider to %s. So the plan did not try the new one, and the next apply stores the configuration's again.",
				rebound(side.Difference(), refreshed))
		}
		return side.Verify(ctx, runner, request)
	}
}

// rebound lists the resources whose new provider a plan passed over: Terraform uses the stored one only where there is no block.
func rebound(edits *diff.Result, refreshed *statefile.State) (resources []string) {
	for _, change := range edits.Objects {
		if change.Before == nil || change.After == nil || change.Before.Provider() == change.After.Provider() {
			continue
		}
		o := refreshed.Object(change.Ref())
		if o == nil || o.Provider() == change.After.Provider() {
			continue
		}
		// A newer Terraform respells a provider that has no source.
		if strings.Contains(change.After.Provider(), "provider[") || identity.Provider(o) != identity.Provider(change.After) {
			resources = append(resources, o.Addr().Resource().String())
		}
	}
	return slices.Compact(resources)
}

func overwritten(edits *diff.Result, refreshed *statefile.State) (lost []string) {
	for _, change := range edits.Objects {
		o := refreshed.Object(change.Ref())
		if o == nil || change.After == nil {
			continue
		}
		for _, edit := range change.Attributes {
			now, _ := o.Attribute(edit.Path)
			// A set may come back in another order, so inside a list only a return to the old value counts.
			inList := slices.ContainsFunc(edit.Path, func(step statefile.Key) bool { _, ok := step.Int(); return ok })
			comparable := !inList && jsonspan.Value(edit.After).Kind() < jsonspan.Array
			if !sameValue(now, edit.After) && (comparable || sameValue(now, edit.Before)) {
				lost = append(lost, fmt.Sprintf("%s of %s", edit.Path, change.Ref()))
			}
		}
	}
	return lost
}

// sameValue allows for a flatmap, whose strings a refresh turns into numbers and booleans.
func sameValue(x, y []byte) bool {
	a, b := jsonspan.Value(x), jsonspan.Value(y)
	if a.IsNull() || b.IsNull() {
		return a.IsNull() == b.IsNull()
	}
	return jsonspan.Equal(a, b) || a.Kind() < jsonspan.Array && b.Kind() < jsonspan.Array && a.Scalar() == b.Scalar()
}
