package crosscheck

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Codes for what has two owners. Only a person knows which is the right one, so none has a fix.
var (
	ManagedTwice     = doctor.Register("managed-twice", "One real object is recorded at two addresses.")
	ManagedElsewhere = doctor.Register("managed-elsewhere", "One real object is recorded in two of the given states.")
	SharedLineage    = doctor.Register("shared-lineage", "Two of the given states have one lineage.")
)

// record is an object, and the position of its state in Setting.states.
type record struct {
	*statefile.Object
	state int
}

// states puts the examined state, which has no name, before the others.
func (s Setting) states(own *statefile.State) []Other {
	return append([]Other{{State: own}}, s.Others...)
}

func (s Setting) lineages(own *statefile.State) (findings []doctor.Finding) {
	first := map[string]Other{}
	for _, other := range s.states(own) {
		lineage := other.State.Lineage()
		earlier, seen := first[lineage]
		if !seen || lineage == "" {
			first[lineage] = other
			continue
		}
		name := earlier.Name
		cure := termtext.Command("tfsurgeon", "diff", earlier.Location, other.Location)
		if name == "" {
			name = "this state"
			cure = s.command("diff", other.Location)
		}
		findings = append(findings, doctor.Finding{
			Code: SharedLineage, Severity: doctor.Warning,
			Explanation: fmt.Sprintf("%s (serial %d) has the lineage of %s (serial %d). One began as a copy of the other, and Terraform would let either be pushed over the other.",
				other.Name, other.State.Serial(), name, earlier.State.Serial()),
			Cure: "Keep one, or give one a lineage of its own. To see how they differ: " + cure,
		})
	}
	return findings
}

func (s Setting) owners(own *statefile.State) (findings []doctor.Finding) {
	states := s.states(own)
	records := make([]record, 0, len(own.Objects()))
	for i, other := range states {
		for _, o := range other.State.Objects() {
			records = append(records, record{o, i})
		}
	}
	type name struct{ resourceType, id string }
	for _, namesakes := range repeated(records, func(i int) name {
		if id := identity.Unique(records[i].Object); id != "" {
			return name{records[i].Addr().Type, id}
		}
		return name{}
	}) {
		sets, global := sameObjects(namesakes)
		for _, set := range sets {
			findings = append(findings, s.judge(states, set, global)...)
		}
	}
	return findings
}

// judge reports each record of a set that repeats an earlier one. Provider configurations keep
// records apart, except between states that give the object the same global name: an alias means
// nothing outside its own state.
func (s Setting) judge(states []Other, set []record, global bool) (findings []doctor.Finding) {
	first := map[string]record{}
	for _, r := range set {
		key := identity.Provider(r.Object)
		earlier, seen := first[key]
		if !seen {
			first[key] = r
			earlier = set[0]
			seen = global && set[0].state != r.state
		}
		switch {
		case seen && earlier.state != r.state:
			findings = append(findings, s.managedElsewhere(states, earlier, r))
		case seen && r.state == 0:
			findings = append(findings, s.managedTwice(earlier, r))
		}
	}
	return findings
}

func (s Setting) managedTwice(earlier, r record) doctor.Finding {
	return doctor.Finding{
		Code: ManagedTwice, Severity: doctor.Warning, Address: r.Ref().String(),
		Explanation: fmt.Sprintf("It has the same ID as %s, %s. If they are one object, destroying either destroys both.", earlier.Ref(), s.id(earlier, r)),
		Cure:        "Keep one of them. To forget this one: " + s.forget(r.Ref()),
	}
}

func (s Setting) managedElsewhere(states []Other, earlier, r record) doctor.Finding {
	finding := doctor.Finding{
		Code: ManagedElsewhere, Severity: doctor.Warning, Address: earlier.Ref().String(),
		Explanation: fmt.Sprintf("It has the same ID as %s in %s, %s. If they are one object, either state can change or destroy it.",
			r.Ref(), states[r.state].Name, s.id(earlier, r)),
	}
	if name := states[earlier.state].Name; name != "" {
		finding.Address += " in " + name
		s.Flags = []string{"--state", states[earlier.state].Location}
	}
	finding.Cure = "Keep it in one state. To forget this one: " + s.forget(earlier.Ref())
	return finding
}

// id is the ID that two records share, unless either treats it as a secret.
func (s Setting) id(a, b record) string {
	for _, r := range []record{a, b} {
		if masked := s.Secrets.For(r.Object).ID(); masked != r.ID() {
			return masked
		}
	}
	return display.String(a.ID())
}
