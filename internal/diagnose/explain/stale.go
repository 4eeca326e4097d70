package explain

import (
	"encoding/json"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Stale says how state differs from the one that a plan was made from, or gives "". A saved plan
// is judged by lineage and serial, as Terraform does. Its JSON has neither, so the objects are compared.
func Stale(plan *tfplan.Plan, state *statefile.State) (string, error) {
	if state == nil {
		state = statefile.New()
	}
	if base, err := statefile.Parse(plan.Refreshed); err == nil && base.Lineage() != "" {
		switch {
		case base.Lineage() != state.Lineage():
			return "it was made from a state of another lineage", nil
		case base.Serial() != state.Serial():
			return fmt.Sprintf("it was made at serial %d, and the state is at %d", base.Serial(), state.Serial()), nil
		}
		return "", nil
	}
	e := &engine{Request: Request{Plan: plan, State: state}}
	if err := e.gather(); err != nil {
		return "", err
	}
	var differing []string
	known := map[statefile.Ref]bool{}
	for _, s := range e.subjects {
		if s.ref.Addr.Mode == statefile.Managed && s.values[recorded] != nil {
			known[s.storedAt] = true
			if !s.isStill(state.Object(s.storedAt)) {
				differing = append(differing, s.storedAt.String())
			}
		}
	}
	for _, o := range state.Objects() {
		if o.Addr().Mode == statefile.Managed && !known[o.Ref()] {
			differing = append(differing, o.Ref().String())
		}
	}
	if len(differing) == 0 {
		return "", nil
	}
	return "the state is no longer what it was made from, at " + some(differing), nil
}

func (s *subject) isStill(o *statefile.Object) bool {
	switch {
	case o == nil, s.prior != nil && s.prior.Tainted != o.Tainted():
		return false
	case o.IsFlat(), s.prior != nil && s.prior.SchemaVersion != o.SchemaVersion():
		return true // the provider upgraded the values, so they cannot be compared
	}
	// Terraform drops the attributes that a provider no longer has.
	was := s.values[recorded]
	is := attr.Decoded(o.Attributes())
	for _, key := range attr.Steps(was) {
		if !alike(rounded(unwrap(attr.Child(was, key))), rounded(unwrap(attr.Child(is, key)))) {
			return false
		}
	}
	return true
}

// rounded gives numbers the precision that they have in a decoded prior_state.
func rounded(value any) any {
	return rebuild(value, func(part any) any {
		if number, ok := part.(json.Number); ok {
			if float, err := number.Float64(); err == nil {
				return json.Number(attr.Encode(float))
			}
		}
		return part
	})
}
