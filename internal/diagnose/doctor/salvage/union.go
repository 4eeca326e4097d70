package salvage

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// union is one state with what others add to it.
type union struct {
	text []byte
	// dropped collide with an object that is kept. older are earlier records of one.
	added, dropped, older []string
	// overwrites means that an earlier record has attributes that the later one does not.
	overwrites bool
	// outputs are those that another state gives a different value.
	outputs []string
}

type realObject struct{ resourceType, provider, mark string }

func realObjectOf(o *statefile.Object) realObject {
	return realObject{o.Addr().Type, identity.Provider(o), identity.Mark(o)}
}

// holds reports whether kept, which may be nil, can be a record of the same object as o.
func holds(kept, o *statefile.Object) bool {
	return kept != nil && identity.Mark(kept) == identity.Mark(o)
}

// join adds the others' objects and outputs to base. It returns nil if they cannot share a file.
func join(base *document, others []*document, inSequence bool) *union {
	editor, err := base.state.Edit()
	if err != nil {
		return nil
	}
	u := &union{}
	outputs := map[string][]byte{}
	for _, output := range base.state.Outputs() {
		outputs[output.Name] = output.Value
	}
	for _, other := range others {
		if other == base {
			continue
		}
		if _, err := other.state.Edit(); err != nil {
			return nil // it stores something twice, and a copy would go unseen
		}
		// An object that was moved would be managed twice, and the next plan would destroy it.
		elsewhere := map[realObject]bool{}
		for _, o := range editor.Select(statefile.Addr{}) {
			if identity.Mark(o) != "" && !holds(other.state.Object(o.Ref()), o) {
				elsewhere[realObjectOf(o)] = true
			}
		}
		for _, o := range other.state.Objects() {
			kept := editor.Object(o.Ref())
			name := o.Ref().String()
			switch {
			case same(o, kept):
			case inSequence && base.serial() > other.serial() && identity.Mark(o) != "" && holds(kept, o):
				u.older = append(u.older, name)
				if o.Addr().Mode == statefile.Managed && !sameJSON(kept.Attributes(), o.Attributes()) {
					u.overwrites = true
				}
			case kept != nil, o.Addr().Mode == statefile.Managed && elsewhere[realObjectOf(o)]:
				u.dropped = append(u.dropped, name+" of "+other.title)
			case editor.Add(o.Ref(), o) != nil:
				return nil
			default:
				u.added = append(u.added, name+" of "+other.title)
			}
		}
		for _, output := range other.state.Outputs() {
			if kept, has := outputs[output.Name]; has {
				if !sameJSON(kept, output.Value) {
					u.outputs = append(u.outputs, "output."+output.Name+" of "+other.title)
				}
				continue
			}
			if other.state.Version() == base.state.Version() && editor.SetOutput(output) != nil {
				return nil
			}
			outputs[output.Name] = output.Value
		}
	}
	if u.text, err = editor.Bytes(); err != nil {
		return nil
	}
	return u
}

func (u *union) summary(base *document) string {
	summary := fmt.Sprintf("keep %s (serial %d), and add %s", base.title, base.serial(), some(u.added))
	if len(u.dropped) > 0 {
		summary += "; drop what collides, which is " + some(u.dropped)
	}
	return summary + u.superseded()
}

func (u *union) superseded() string {
	return clause("the later record is kept of", u.older) + clause("drop the differing value of", u.outputs)
}
