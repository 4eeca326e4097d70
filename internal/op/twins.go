package op

import (
	"github.com/tfsurgeon/tfsurgeon/internal/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// twins gives, for each of objects, one of others with the same type, provider and ID, if that ID tells objects apart.
func twins(objects, others []*statefile.Object) map[*statefile.Object]*statefile.Object {
	type name struct{ resourceType, id string }
	types, wanted := map[string]bool{}, map[name][]*statefile.Object{}
	for _, o := range objects {
		if key := (name{o.Addr().Type, identity.Unique(o)}); key.id != "" {
			types[key.resourceType], wanted[key] = true, append(wanted[key], o)
		}
	}
	found := map[*statefile.Object]*statefile.Object{}
	for _, other := range others {
		if !types[other.Addr().Type] {
			continue
		}
		for _, o := range wanted[name{other.Addr().Type, identity.Unique(other)}] {
			if found[o] == nil && (o.Provider() == other.Provider() || identity.Provider(o) == identity.Provider(other)) {
				found[o] = other
			}
		}
	}
	return found
}
