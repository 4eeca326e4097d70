package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

func (b *batch) plan(ctx context.Context, in tfrun.Input) (*tfplan.Plan, error) {
	return unhindered(ctx, b, in, b.runner.Plan)
}

// unhindered calls run with a way round the two refusals that only hide what we came to see.
func unhindered[T any](ctx context.Context, b *batch, in tfrun.Input, run func(context.Context, tfrun.Input) (T, error)) (T, error) {
	result, err := tfrun.Narrowed(ctx, in, run)
	if failure, failed := errors.AsType[*tfrun.Error](err); failed {
		if lifted := b.liftProtection(in.Files, failure); len(lifted) > len(in.Files) {
			in.Files = lifted
			return unhindered(ctx, b, in, run)
		}
	}
	return result, err
}

// liftProtection overrides prevent_destroy where it hides why a plan would replace
// one of our objects. That plan shows the replacement, so it is never the last one.
func (b *batch) liftProtection(overlay map[string][]byte, failure *tfrun.Error) map[string][]byte {
	lifted := map[string][]byte{}
	maps.Copy(lifted, overlay)
	blamed, _ := blame(failure, b.active())
	for o, diags := range blamed {
		if !o.generated() && strings.Contains(diagnosticsText(diags), "prevent_destroy") {
			name := filepath.Join(filepath.Dir(o.report.File), fmt.Sprintf("%s_override.tf", o.scratchName()))
			lifted[name] = tfconfig.Render(tfconfig.Block{
				Type: "resource", Labels: []string{o.addr.Type, o.addr.Name},
				Blocks: []tfconfig.Block{{Type: "lifecycle", Attrs: []tfconfig.Attr{{Name: "prevent_destroy", Value: false}}}},
			})
		}
	}
	return lifted
}

// refresh reads the objects of in's state again.
func (b *batch) refresh(ctx context.Context, in tfrun.Input) (*snapshot, error) {
	refreshed, err := unhindered(ctx, b, in, b.runner.Refresh)
	if err != nil {
		return nil, err
	}
	return readSnapshot(refreshed)
}

// refreshedBy takes the refreshed state from a plan of in, or from a run of its own if the plan withholds it.
func (b *batch) refreshedBy(ctx context.Context, plan *tfplan.Plan, in tfrun.Input) (*snapshot, error) {
	if plan.Refreshed == nil {
		return b.refresh(ctx, in)
	}
	return readSnapshot(plan.Refreshed)
}

// scratchName is a resource or file name that only the scratch copy sees.
func (o *object) scratchName() string { return fmt.Sprintf("tfsurgeon_adopt_%d_", o.index) }

// changesOf indexes a plan's current objects by address.
func changesOf(plan *tfplan.Plan) map[string]*tfjson.ResourceChange {
	changes := map[string]*tfjson.ResourceChange{}
	for _, change := range plan.JSON.ResourceChanges {
		if change.DeposedKey == "" {
			changes[change.Address] = change
		}
	}
	return changes
}

func addresses(objects []*object) []string {
	list := make([]string, len(objects))
	for i, o := range objects {
		list[i] = o.at.String()
	}
	return list
}
