package op

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// auditEdit refuses the faults that an edit brings in: the doctor's, and attributes that do not fit their type.
func auditEdit(before, after *statefile.State, policy secret.Policy) (notes []string, err error) {
	inspect := func(state, other *statefile.State) []doctor.Finding {
		findings := doctor.StrictStructure(state)
		for _, o := range state.Objects() {
			twin := other.Object(o.Ref())
			if twin != nil && bytes.Equal(twin.JSON(), o.JSON()) {
				continue
			}
			for _, fault := range attributeFaults(o, storedType(policy, o)) {
				findings = append(findings, doctor.Finding{Severity: doctor.Error, Address: o.Ref().String(), Explanation: fault})
			}
			if twin != nil && state == after {
				if note := schemaVersionNote(twin, o); note != "" && !slices.Contains(notes, note) {
					notes = append(notes, note)
				}
			}
		}
		return findings
	}
	var all problems
	for _, f := range addedFaults(inspect(before, after), inspect(after, before)) {
		all.add(fmt.Errorf("%s: %s", cmp.Or(f.Address, "the state"), f.Explanation))
	}
	return notes, all.err()
}

// withoutNewCycles refuses an edit that closes a cycle of dependencies, which no plan shows until one destroys.
func (d *Draft) withoutNewCycles(edit func(*Draft) error) error {
	before, err := d.cycles()
	if err != nil {
		return err
	}
	if err := edit(d); err != nil {
		return err
	}
	after, err := d.cycles()
	if added := addedFaults(before, after); len(added) > 0 && len(after) > len(before) {
		return fmt.Errorf("%s: %s", added[0].Address, added[0].Explanation)
	}
	return err
}

func (d *Draft) cycles() ([]doctor.Finding, error) {
	data, err := d.Editor.Bytes()
	if err != nil {
		return nil, err
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(doctor.StrictStructure(state), func(f doctor.Finding) bool { return f.Code != doctor.DependencyCycle }), nil
}

// addedFaults leaves out notes, and the faults that were there before, wherever they have moved: an edit need not cure them.
func addedFaults(before, after []doctor.Finding) (added []doctor.Finding) {
	type fault struct{ address, explanation string }
	unmoved := map[fault]int{}
	moved := map[string]int{}
	for _, f := range before {
		unmoved[fault{f.Address, f.Explanation}]++
		moved[f.Explanation]++
	}
	for _, f := range after {
		key := fault{f.Address, f.Explanation}
		unmoved[key]--
		if unmoved[key] >= 0 {
			moved[f.Explanation]--
		} else if f.Severity != doctor.Note {
			added = append(added, f)
		}
	}
	return slices.DeleteFunc(added, func(f doctor.Finding) bool { moved[f.Explanation]--; return moved[f.Explanation] >= 0 })
}

// attributeFaults checks typed attributes, against t unless that is cty.NilType.
func attributeFaults(o *statefile.Object, t cty.Type) (faults []string) {
	if o.IsFlat() {
		return nil
	}
	for name, value := range jsonspan.Value(o.Attributes()).Members() {
		path := statefile.Path{statefile.StringKey(name)}
		inner := memberType(t, path[0])
		if t == cty.NilType && looksDynamic(o, path, value) {
			inner = cty.DynamicPseudoType
		}
		_, typed := dynamicType(value)
		switch {
		case inner == cty.NilType && t != cty.NilType:
			faults = append(faults, fmt.Sprintf("%v, so Terraform would drop it", errNoAttribute(nil, name, attributeNames(t))))
		case inner == cty.DynamicPseudoType && !typed && !value.IsNull():
			faults = append(faults, fmt.Sprintf(`%s has no fixed type, so it must be stored as {"value": …, "type": …}`, path))
		case inner != cty.NilType:
			if _, err := conform(value, inner, path, false); err != nil {
				faults = append(faults, err.Error())
			}
		}
	}
	return faults
}
