package loss

import (
	"bytes"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// OfForgetting returns the generated values and secrets that only the forgotten objects of a state hold.
func OfForgetting(state *statefile.State, forgotten []*statefile.Object, policy secret.Policy) []Loss {
	policy.Reveal = false
	goes := map[statefile.Ref]bool{}
	for _, o := range forgotten {
		goes[o.Ref()] = true
	}
	kept := slices.DeleteFunc(slices.Clone(state.Objects()), func(o *statefile.Object) bool { return goes[o.Ref()] })

	var losses []Loss
	for _, o := range identity.Lost(forgotten, kept) {
		losses = append(losses, Loss{Ref: o.Ref(), Kind: GeneratedValue})
	}
	for _, o := range forgotten {
		if o.Addr().Mode != statefile.Managed || identity.Generated(o) {
			continue
		}
		names := soleSecrets(o, kept, policy)
		if len(names) > 0 {
			losses = append(losses, Loss{Ref: o.Ref(), Kind: Secret, Attributes: names})
		}
	}
	return InOrder(losses)
}

// soleSecrets names the attributes of o that hold a secret which none of the kept objects has.
func soleSecrets(o *statefile.Object, kept []*statefile.Object, policy secret.Policy) (names []string) {
	attributes := jsonspan.Value(o.Attributes())
	for _, name := range policy.For(o).Holders() {
		value := attributes.Key(name)
		if !hasValue(value) {
			continue
		}
		// A number or a boolean elsewhere is no copy of it.
		isText := value.Kind() == jsonspan.String
		hasCopy := isText && slices.ContainsFunc(kept, func(other *statefile.Object) bool { return bytes.Contains(other.JSON(), value) })
		if !hasCopy {
			names = append(names, name)
		}
	}
	return names
}
