package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// plan is Runner.Plan with a way round the two refusals that only hide what we came to see.
func (b *batch) plan(ctx context.Context, in tfrun.Input) (*tfrun.Plan, error) {
	plan, err := b.runner.Plan(ctx, in)
	failure, failed := errors.AsType[*tfrun.Error](err)
	if !failed {
		return plan, err
	}
	if len(in.Targets) > 0 && strings.Contains(failure.Error(), "excluded by targeting") {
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

// blame sorts a failure's errors by the object they name, and returns the rest.
func blame(failure *tfrun.Error, objects []*object) (map[*object][]tfrun.Diagnostic, []tfrun.Diagnostic) {
	blamed := map[*object][]tfrun.Diagnostic{}
	var rest []tfrun.Diagnostic
	for _, d := range failure.Errors() {
		if i := slices.IndexFunc(objects, func(o *object) bool { return o.namedBy(d) }); i >= 0 {
			blamed[objects[i]] = append(blamed[objects[i]], d)
		} else {
			rest = append(rest, d)
		}
	}
	return blamed, rest
}

func (o *object) namedBy(d tfrun.Diagnostic) bool {
	address := o.at.String()
	if strings.Contains(d.String(), o.scratchName()) {
		return true
	}
	if d.Address != "" {
		return d.Address == address
	}
	return strings.Contains(d.Detail, `"`+address+`"`) || strings.Contains(d.Detail, " "+address+" ")
}

// diagnosticsText gives errors without the places in the scratch copy that they point to.
func diagnosticsText(diags []tfrun.Diagnostic) string {
	var lines []string
	for _, d := range diags {
		d.Address, d.Range = "", nil
		if text := d.String(); !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// isolate runs step on the objects. When a run fails, answer deals with each object
// that it names, and the others run again. A failure that names none is halved
// until it belongs to one, unless it points elsewhere in the configuration.
func isolate(objects []*object, step func([]*object) error, answer func(*object, *tfrun.Error, []tfrun.Diagnostic)) error {
	if len(objects) == 0 {
		return nil
	}
	err := step(objects)
	failure, failed := errors.AsType[*tfrun.Error](err)
	if !failed {
		return err
	}
	blamed, rest := blame(failure, objects)
	elsewhere := slices.ContainsFunc(rest, func(d tfrun.Diagnostic) bool {
		return d.Range != nil && d.Range.Filename != tfrun.GeneratedFile || d.Range == nil && d.Address != ""
	})
	switch half := len(objects) / 2; {
	case len(blamed) == 0 && elsewhere && !failure.Crashed, failure.Command == "init":
		return err
	case half > 0 && (len(blamed) == 0 || failure.Crashed): // One panic fails every pending call.
		if err := isolate(objects[:half], step, answer); err != nil {
			return err
		}
		return isolate(objects[half:], step, answer)
	case len(blamed) == 0:
		blamed[objects[0]] = rest
	}
	var others []*object
	for _, o := range objects {
		if diags, ok := blamed[o]; ok {
			answer(o, failure, diags)
		} else {
			others = append(others, o)
		}
	}
	return isolate(others, step, answer)
}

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
