package identity

import (
	"crypto/sha256"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Generated reports whether an object is a value that its provider made up, such as a password
// or a key. No real object stands behind it, so the state is its only copy.
func Generated(o *statefile.Object) bool { return generates(o.Addr()) }

func generates(addr statefile.Addr) bool {
	return addr.Mode == statefile.Managed && typefacts.Of(addr.Type).Generated
}

// GeneratesSecret reports whether the objects of a managed resource are generated values that may be secrets.
func GeneratesSecret(addr statefile.Addr) bool {
	return generates(addr) && !typefacts.Of(addr.Type).Public
}

// Lost returns the generated objects among dropped whose value none of the kept ones holds.
func Lost(dropped []*statefile.Object, kept ...[]*statefile.Object) (lost []*statefile.Object) {
	type held struct{ family, value string }
	heldBy := func(o *statefile.Object) held { return held{typefacts.Family(o.Addr().Type), Value(o)} }
	families := map[string]bool{}
	values := map[held]bool{}
	for _, o := range dropped {
		if Generated(o) && Value(o) != "" {
			lost = append(lost, o)
			families[typefacts.Family(o.Addr().Type)] = true
		}
	}
	if len(lost) == 0 {
		return nil
	}
	for _, objects := range kept {
		for _, o := range objects {
			if Generated(o) && families[typefacts.Family(o.Addr().Type)] {
				values[heldBy(o)] = true
			}
		}
	}
	return slices.DeleteFunc(lost, func(o *statefile.Object) bool { return values[heldBy(o)] })
}

// Value is a digest of what a generated object holds or, where that is only an ID, the ID.
func Value(o *statefile.Object) string {
	attributes := jsonspan.Value(o.Attributes())
	for _, name := range []string{"result", "base64", "cert_pem", "private_key_pem"} {
		if value := attributes.Key(name); value != nil && !value.IsNull() {
			text := []byte(value.Scalar()) // Writers escape a string differently.
			for element := range value.Elements() {
				text = append(append(text, element.Scalar()...), 0)
			}
			sum := sha256.Sum256(text)
			return string(sum[:])
		}
	}
	return ID(o)
}
