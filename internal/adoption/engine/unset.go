package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/kube"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// zero is a number or a flag of a Kubernetes object that the provider read as 0 or false, where a plan wants another value.
type zero struct {
	path    statefile.Path
	planned any
	// unset means that the API has no value for the field. Otherwise the API could not be asked.
	unset bool
}

// zerosIn lists the places in a difference that may be unset fields.
func (o *object) zerosIn(d schema.Difference) []zero {
	if !kube.Owns(o.addr.Type) {
		return nil
	}
	var zeros []zero
	attr.Leaves(d.After, func(inner statefile.Path, planned any) {
		read := attr.Get(d.Before, inner)
		_, isText := planned.(string)
		if !isText && !attr.Empty(planned) && read != nil && attr.Empty(read) {
			zeros = append(zeros, zero{path: slices.Concat(d.Path, inner), planned: planned})
		}
	})
	return zeros
}

// readKubernetesObjects reads, as the API has them, the objects whose plan shows such a zero, or a blank where the user's block has a value.
func (b *batch) readKubernetesObjects(ctx context.Context, changes map[string]*tfjson.ResourceChange) error {
	blocks := map[*object][]tfconfig.Block{}
	for _, o := range b.where(func(o *object) bool { return kube.Owns(o.addr.Type) && !o.askedAPI }) {
		planned := changes[o.at.String()]
		if planned == nil {
			continue
		}
		o.askedAPI = slices.ContainsFunc(o.schema.Differences(planned.Change), func(d schema.Difference) bool {
			return len(o.zerosIn(d)) > 0 || (d.Before == nil && !o.generated() && !strings.HasPrefix(d.Path.String(), "wait_"))
		})
		block, ok := kube.Block(o.dataHeader(kube.DataSource), o.addr.Type, o.values())
		if o.askedAPI && ok {
			blocks[o] = []tfconfig.Block{block}
		}
	}
	read, err := b.readData(ctx, blocks)
	for o, values := range read {
		o.inAPI = values
	}
	return err
}

// doubtfulZeros lists the zeros in a difference that the API does not confirm.
func (o *object) doubtfulZeros(d schema.Difference) []zero {
	var doubtful []zero
	for _, z := range o.zerosIn(d) {
		v, known := kube.Field(o.inAPI, z.path)
		z.unset = known && v == nil
		confirmed := known && v != nil && attr.Empty(v)
		if !confirmed {
			doubtful = append(doubtful, z)
		}
	}
	return doubtful
}

// remedyZeros notes the doubtful zeros in a difference, and reports whether that deals with it.
func (o *object) remedyZeros(d schema.Difference) bool {
	zeros := o.doubtfulZeros(d)
	if len(zeros) == 0 || !o.generated() {
		return false
	}
	// The provider patches a top-level field only when it changes, and never one that forces replacement.
	// A nested one goes out with the rest of its block.
	neverSent := d.Replaces || (len(d.Path) == 1 && !o.schema.At(d.Path).Block)
	if neverSent && o.schema.At(d.Path).Elem == nil {
		return o.draft.Ignore(d.Path, "the provider reads 0 or false where the object leaves it unset")
	}
	for _, z := range zeros {
		if !z.unset && !slices.ContainsFunc(o.zeros, func(known zero) bool { return slices.Equal(known.path, z.path) }) {
			o.zeros = append(o.zeros, z)
		}
	}
	return false
}

// setsUnsetField reports a difference that a block could only match with a zero, which the first update would then send.
// An update that sets the provider's default is the lesser change.
func (o *object) setsUnsetField(d schema.Difference) bool {
	isUnset := func(z zero) bool { return z.unset }
	return o.generated() && slices.ContainsFunc(o.doubtfulZeros(d), isUnset)
}

// checkZeros doubts the zeros in a generated block that the API could not be asked about.
func (o *object) checkZeros() {
	for _, z := range o.zeros {
		if !o.draft.Refused(z.path) { // A provider that takes no zero there sends none.
			o.unreadValues = append(o.unreadValues, unreadValue{z.path, riskZero})
		}
	}
}

// unsetFields lists the fields that the last plan would change only because they are unset.
func (o *object) unsetFields() []zero {
	var unset []zero
	for _, d := range o.differences {
		unset = append(unset, slices.DeleteFunc(o.doubtfulZeros(d), func(z zero) bool { return !z.unset })...)
	}
	return unset
}

func describeUnset(fields []zero) string {
	var lines strings.Builder
	for _, z := range fields {
		fmt.Fprintf(&lines, "\n  %s = %s", z.path, tfconfig.Literal(z.planned))
	}
	return "the provider reads its unset fields as 0 or false, so a block that plans no change would send those zeros with the first update. " +
		"Set these fields on the object itself, as with kubectl edit, and run this again. A plan would give them:" + lines.String()
}
