package discover

import "github.com/tfsurgeon/tfsurgeon/statefile"

// Managed is the set of objects that some states manage. The zero value is empty.
type Managed struct {
	byType map[string][]Claim
}

// Claim is a state's record of an object.
type Claim struct {
	Location string
	Object   *statefile.Object
}

// Add adds the managed objects of the state stored at location. A nil state adds nothing.
func (m *Managed) Add(location string, state *statefile.State) {
	if state == nil {
		return
	}
	if m.byType == nil {
		m.byType = map[string][]Claim{}
	}
	for _, o := range state.Objects() {
		m.byType[o.Addr().Type] = append(m.byType[o.Addr().Type], Claim{location, o})
	}
}

// Find returns the first state's claim on o, by identity or else by ID.
func (m *Managed) Find(o Object) (Claim, bool) {
	for _, claim := range m.byType[o.Type] {
		if claim.Object.ID() == o.ID {
			return claim, true
		}
	}
	return Claim{}, false
}
