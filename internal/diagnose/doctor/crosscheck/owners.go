package crosscheck

import (
	"fmt"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/digest"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Codes for what has two owners. Only a person knows which is the right one, so none has a fix.
var (
	ManagedTwice     = doctor.Register("managed-twice", "One real object is recorded at two addresses.")
	ManagedElsewhere = doctor.Register("managed-elsewhere", "One real object is recorded in two of the given states.")
	SharedLineage    = doctor.Register("shared-lineage", "Two of the given states have one lineage.")
)

// SameName is a note, since one module deployed to many clusters gives it for every object.
var SameName = doctor.Register("same-name", "Two states have an object of one name, and do not say on which server or cluster, or in which account.")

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
		findings = append(findings, Copied(Copy{other.Name, other.State.Serial()}, Copy{name, earlier.State.Serial()}, cure))
	}
	return findings
}

// Copy is one of two states with the same lineage.
type Copy struct {
	Name   string
	Serial uint64
}

// Copied reports two states with one lineage, and the command that compares them.
func Copied(a, b Copy, compare string) doctor.Finding {
	standing := "Neither is ahead."
	switch {
	case a.Serial > b.Serial:
		standing = "By serial, " + a.Name + " is ahead."
	case b.Serial > a.Serial:
		standing = "By serial, " + b.Name + " is ahead."
	}
	return doctor.Finding{
		Code: SharedLineage, Severity: doctor.Warning,
		Explanation: fmt.Sprintf("%s (serial %d) has the lineage of %s (serial %d). One began as a copy of the other, and Terraform would let either be pushed over the other. %s",
			a.Name, a.Serial, b.Name, b.Serial, standing),
		Cure: "Keep one, or give one a lineage of its own. To see how they differ: " + compare,
	}
}

func (s Setting) owners(own *statefile.State) (findings []doctor.Finding) {
	states := s.states(own)
	surroundings := make([]func() identity.Surroundings, len(states))
	for i, other := range states {
		surroundings[i] = sync.OnceValue(func() identity.Surroundings { return identity.Survey(other.State) })
	}
	for _, records := range sharingKeys(states) {
		namesakes := make([]identity.Namesake, len(records))
		for i, r := range records {
			namesakes[i] = identity.Namesake{State: r.state, Scope: surroundings[r.state]().ScopeOf(r.Object)}
		}
		for _, repeat := range identity.Repeats(namesakes) {
			earlier := records[repeat.First]
			r := records[repeat.Again]
			switch {
			case earlier.state != r.state:
				findings = append(findings, s.inTwoStates(states, earlier, r, repeat.Likeness))
			case r.state == 0:
				findings = append(findings, s.managedTwice(earlier, r))
			}
		}
	}
	return findings
}

// sharingKeys returns, in order, the sets of two or more records that have one identity.Key.
func sharingKeys(states []Other) (sets [][]record) {
	first := map[digest.Sum]record{}
	setOf := map[digest.Sum]int{}
	for i, other := range states {
		for _, o := range other.State.Objects() {
			key := identity.Key(o)
			earlier, seen := first[key]
			if !seen || key == 0 {
				first[key] = record{o, i}
				continue
			}
			if _, started := setOf[key]; !started {
				setOf[key] = len(sets)
				sets = append(sets, []record{earlier})
			}
			sets[setOf[key]] = append(sets[setOf[key]], record{o, i})
		}
	}
	return sets
}

func (s Setting) managedTwice(earlier, r record) doctor.Finding {
	return doctor.Finding{
		Code: ManagedTwice, Severity: doctor.Warning, Address: r.Ref().String(),
		Explanation: fmt.Sprintf("It has the same ID as %s, %s. If they are one object, destroying either destroys both.", earlier.Ref(), s.id(earlier, r)),
		Cure:        "Keep one of them. To forget this one: " + s.forget(r.Ref()),
	}
}

func (s Setting) inTwoStates(states []Other, earlier, r record, likeness identity.Likeness) doctor.Finding {
	address := earlier.Ref().String()
	if name := states[earlier.state].Name; name != "" {
		address += " in " + name
		s.Flags = []string{"--state", states[earlier.state].Location}
		s.RootDir = ""
	}
	report := s.Elsewhere
	// The user picked these states to compare, so a name on a server that they may share is worth a warning.
	if likeness < identity.Probable && typefacts.Of(r.Addr().Type).ConstantID {
		report = s.Namesake
	}
	finding := report(earlier.Ref(), fmt.Sprintf("%s in %s", r.Ref(), states[r.state].Name), s.id(earlier, r))
	finding.Address = address
	return finding
}

// Elsewhere reports that an object of this state is in another too. other says where, and id is a ShownID.
func (s Setting) Elsewhere(ref statefile.Ref, other, id string) doctor.Finding {
	step := "To forget this one: "
	if s.RootDir != "" { // The next apply would create it again, so rm would be refused.
		step = "To forget this one, take it out of the configuration, and run: "
	}
	return doctor.Finding{
		Code: ManagedElsewhere, Severity: doctor.Warning, Address: ref.String(),
		Explanation: fmt.Sprintf("It has the same ID as %s, %s. If they are one object, either state can change or destroy it.", other, id),
		Cure:        "Keep it in one state. " + step + s.forget(ref),
	}
}

// Namesake is Elsewhere for records that may as well be two objects.
func (s Setting) Namesake(ref statefile.Ref, other, id string) doctor.Finding {
	return doctor.Finding{
		Code: SameName, Severity: doctor.Note, Address: ref.String(),
		Explanation: fmt.Sprintf("It has the same ID as %s, %s. They are one object only if both states use the same server or account.", other, id),
		Cure:        "Compare the two provider configurations. To see the object: " + s.command("show", ref.Addr.String()),
	}
}

// id is the ID that two records share, unless either treats it as a secret.
func (s Setting) id(a, b record) string {
	if s.ShownID(b.Object) == secret.Mask {
		return secret.Mask
	}
	return s.ShownID(a.Object)
}

// ShownID is what names an object in a finding, or secret.Mask.
func (s Setting) ShownID(o *statefile.Object) string {
	masker := s.Secrets.For(o)
	shown := masker.ID()
	if o.ID() == "" {
		shown = jsonspan.Value(masker.Attributes()).Key("arn").Scalar()
	}
	if name := identity.CompoundName(o.Addr().Type, masker.Attributes()); name != "" {
		shown = name
	}
	if shown != identity.KeyName(o) {
		return secret.Mask
	}
	return display.String(shown)
}
