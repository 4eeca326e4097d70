// Package loss finds what only one state records, and would be gone if another took its place.
// No plan shows that: it is just as clean with another password, or without an object that has no block.
package loss

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Kind is what is lost of an object.
type Kind string

// The kinds.
const (
	Object         Kind = "object"          // the record of something that may still exist
	GeneratedValue Kind = "generated-value" // a password or a key with no real object behind it
	Secret         Kind = "secret"          // a sensitive attribute, which a refresh may not read again
)

// Loss is what a write would lose of one object. It holds no secret.
type Loss struct {
	Ref  statefile.Ref
	Kind Kind
	// ID is masked if it is a secret.
	ID string
	// Replaced means that something else takes its address.
	Replaced bool
	// Attributes names the secrets.
	Attributes []string
}

// Between returns what stored has and result lacks, in address order.
func Between(stored, result *statefile.State, policy secret.Policy) []Loss {
	policy.Reveal = false
	changes := diff.Compare(stored, result).Objects

	var touched []*statefile.Object
	for _, change := range changes {
		if change.Kind == diff.Removed || len(change.Attributes) > 0 {
			touched = append(touched, change.Before)
		}
	}
	lostValues := map[*statefile.Object]bool{}
	for _, o := range identity.Lost(touched, result.Objects()) {
		lostValues[o] = true
	}

	var losses []Loss
	for _, change := range changes {
		before := change.Before
		if before == nil || before.Addr().Mode != statefile.Managed {
			continue
		}
		found := Loss{Ref: before.Ref(), Replaced: change.After != nil}
		switch {
		case lostValues[before]:
			found.Kind = GeneratedValue
		case identity.Generated(before):
			continue
		case change.After == nil, isAnotherObject(before, change.After):
			found.Kind = Object
			found.ID = policy.For(before).ID()
		default:
			found.Kind = Secret
			found.Attributes = OverwrittenSecrets(before, change.Attributes, policy)
			if len(found.Attributes) == 0 {
				continue
			}
		}
		losses = append(losses, found)
	}
	return losses
}

// FromDamaged is Between for stored bytes that do not parse. It compares all that can still be read of them.
func FromDamaged(stored []byte, result *statefile.State, policy secret.Policy) []Loss {
	reading, err := salvage.Read(stored)
	if err != nil {
		return nil
	}
	var losses []Loss
	for _, legible := range Legible(reading) {
		losses = append(losses, Between(legible, result, policy)...)
	}
	for _, text := range reading.Fragments() {
		fragment, err := statefile.Parse(text)
		if err == nil {
			losses = append(losses, ofFragment(fragment, result, policy)...)
		}
	}
	return InOrder(losses)
}

// Legible returns each state that can be made of the whole objects in damaged bytes.
func Legible(reading *salvage.Reading) (states []*statefile.State) {
	texts := [][]byte{reading.Text}
	if reading.Dilemma != nil {
		for _, option := range reading.Dilemma.Options {
			texts = append(texts, option.Text)
		}
	}
	for _, text := range texts {
		state, err := statefile.Parse(text)
		if err == nil {
			states = append(states, state)
		}
	}
	return states
}

// OtherIDs returns the objects of newer to whose address result gives another ID. Unlike Between it spares no type:
// even an ID that leads to nothing real may have been passed on to other objects.
func OtherIDs(newer, result *statefile.State, policy secret.Policy) (losses []Loss) {
	policy.Reveal = false
	for _, o := range newer.Objects() {
		successor := result.Object(o.Ref())
		if successor == nil || o.Addr().Mode != statefile.Managed {
			continue
		}
		if identity.Mark(o) != "" && identity.Mark(o) != identity.Mark(successor) {
			losses = append(losses, Loss{Ref: o.Ref(), Kind: Object, ID: policy.For(o).ID(), Replaced: true})
		}
	}
	return losses
}

// InOrder sorts losses by address, and keeps the first of each object.
func InOrder(losses []Loss) []Loss {
	slices.SortStableFunc(losses, func(a, b Loss) int { return a.Ref.Compare(b.Ref) })
	return slices.CompactFunc(losses, func(a, b Loss) bool { return a.Ref == b.Ref })
}

// ofFragment is Between for objects of which only the first attributes are left. Those that are missing are no difference.
func ofFragment(fragment, result *statefile.State, policy secret.Policy) []Loss {
	return slices.DeleteFunc(Between(fragment, result, policy), func(l Loss) bool {
		kept := result.Object(l.Ref)
		return kept != nil && hasAttributesOf(kept, fragment.Object(l.Ref))
	})
}

func hasAttributesOf(o, part *statefile.Object) bool {
	held := jsonspan.Value(o.Attributes())
	for name, value := range jsonspan.Value(part.Attributes()).Members() {
		if held.Key(name) == nil || !jsonspan.Equal(held.Key(name), value) {
			return false
		}
	}
	return true
}

// isAnotherObject reports that two records at one address stand for different real objects.
func isAnotherObject(before, after *statefile.Object) bool {
	facts := typefacts.Of(before.Addr().Type)
	if facts.MadeUpID {
		return false
	}
	if identity.Unique(before) == "" {
		return identity.NamedApart(before, after)
	}
	return identity.Compare(before, after) == identity.Distinct
}

// OverwrittenSecrets names the attributes of an object in which changes replace or remove a secret.
func OverwrittenSecrets(o *statefile.Object, changes []diff.ValueChange, policy secret.Policy) []string {
	if len(changes) == 0 {
		return nil
	}
	policy.Reveal = false
	masker := policy.For(o)
	holders := masker.Holders()
	var names []string
	for _, change := range changes {
		if len(change.Path) == 0 {
			return holders
		}
		// Deeper steps may be the keys of a secret map.
		name, _ := change.Path[0].Text()
		if slices.Contains(holders, name) && hasValue(change.Before) && masker.Sensitive(change.Path, change.Before) {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

func hasValue(value []byte) bool {
	return !slices.Contains([]string{"", "null", `""`, "[]", "{}"}, string(value))
}
