// Package identity says whether two records stand for one real object. Some types give all their objects one ID,
// so equal IDs alone must never be taken for one object.
package identity

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// placeholders are what providers store when they have no ID to give.
var placeholders = []string{"none", "-", "static", "id", "placeholder", "null", "unknown", "id-attribute-not-set"}

// Same reports whether two IDs are equal, and not for want of one.
func Same(a, b string) bool { return a == b && a != "" && !slices.Contains(placeholders, a) }

// ID returns an object's ID, or "" for a placeholder.
func ID(o *statefile.Object) string {
	if id := o.ID(); !slices.Contains(placeholders, id) {
		return id
	}
	return ""
}

// Unique returns the ID of a managed object, or "" if it has none that tells it from others of its type.
func Unique(o *statefile.Object) string {
	addr := o.Addr()
	if addr.Mode != statefile.Managed || typefacts.Of(addr.Type).SharedID {
		return ""
	}
	return ID(o)
}

// Provider names the provider configuration in which an object's ID applies, whichever tool and version spelled it.
func Provider(o *statefile.Object) string {
	address, err := provideraddr.Stored(o.Provider(), o.Addr().Type)
	if err != nil {
		return o.Provider()
	}
	return strings.Join([]string{address.Module, address.Name, address.Alias, address.Key}, " ")
}

// Mark tells an object from the one that replaces it, and is "" if nothing does. It is only for comparing.
// A random value with no ID, such as a password, is known by that value: the state is its only copy.
func Mark(o *statefile.Object) string {
	id := ID(o)
	if id == "" && typefacts.Of(o.Addr().Type).KnownByValue {
		return Value(o)
	}
	return id
}

// Telling is the Mark of a managed object, or "" if others of its type may have the same.
func Telling(o *statefile.Object) string {
	addr := o.Addr()
	facts := typefacts.Of(addr.Type)
	isSecretValue := facts.KnownByValue && !facts.Public // Two small numbers may well be equal.
	if addr.Mode != statefile.Managed || (facts.SharedID && !isSecretValue) {
		return ""
	}
	return Mark(o)
}
