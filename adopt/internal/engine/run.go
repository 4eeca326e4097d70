package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// mostTargets keeps a command line within the limit of every system. A longer list gives way to a whole plan.
const mostTargets = 200

func refusesTargets(in tfrun.Input, err error) bool {
	return err != nil && len(in.Targets) > 0 && strings.Contains(err.Error(), "excluded by targeting")
}

func (b *batch) salvage(ctx context.Context, in tfrun.Input) ([]byte, error) {
	state, err := b.runner.Salvage(ctx, in)
	if refusesTargets(in, err) {
		in.Targets = nil
		return b.runner.Salvage(ctx, in)
	}
	return state, err
}

// plan is Runner.Plan with a way round the two refusals that only hide what we came to see.
func (b *batch) plan(ctx context.Context, in tfrun.Input) (*tfrun.Plan, error) {
	plan, err := b.runner.Plan(ctx, in)
	failure, failed := errors.AsType[*tfrun.Error](err)
	if !failed {
		return plan, err
	}
	if refusesTargets(in, err) {
		in.Targets = nil
		return b.plan(ctx, in)
	}
	if lifted := b.liftProtection(in.Files, failure); len(lifted) > len(in.Files) {
		in.Files = lifted
		return b.plan(ctx, in)
	}
	return nil, err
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
			lifted[name] = hcledit.Render(hcledit.Block{
				Type: "resource", Labels: []string{o.addr.Type, o.addr.Name},
				Blocks: []hcledit.Block{{Type: "lifecycle", Attrs: []hcledit.Attr{{Name: "prevent_destroy", Value: false}}}},
			})
		}
	}
	return lifted
}

// refresh reads the objects of in's state again.
func (b *batch) refresh(ctx context.Context, in tfrun.Input) (*snapshot, error) {
	if b.binary.Legacy() {
		return b.refreshedBy(ctx, nil, in)
	}
	plan, err := b.plan(ctx, in)
	if err != nil {
		return nil, err
	}
	return b.refreshedBy(ctx, plan, in)
}

// refreshedBy takes the refreshed state from a plan of in, or from a run of its own if the plan withholds it.
func (b *batch) refreshedBy(ctx context.Context, plan *tfrun.Plan, in tfrun.Input) (*snapshot, error) {
	if plan != nil && plan.Refreshed != nil {
		return readSnapshot(plan.Refreshed)
	}
	refreshed, err := b.runner.Refresh(ctx, in)
	if err != nil {
		return nil, err
	}
	return readSnapshot(refreshed)
}

// scratchName is a resource or file name that only the scratch copy sees.
func (o *object) scratchName() string { return fmt.Sprintf("tfsurgeon_adopt_%d_", o.index) }

// changesOf indexes a plan's current objects by address.
func changesOf(plan *tfrun.Plan) map[string]*tfjson.ResourceChange {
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
