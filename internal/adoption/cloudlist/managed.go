package cloudlist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Managed is the set of objects that some states manage. The zero value is
// empty. It is not safe for concurrent use.
type Managed struct {
	byType map[string][]Claim
	// indexes lead from a type and any value of an object to its record. Each is made on first use.
	indexes map[string]map[string][]*record
}

// Claim is a state's record of an object.
type Claim struct {
	Location string
	Object   *statefile.Object
}

type record struct {
	Claim
	identity, values fields
}

// Add adds the managed objects of the state stored at location. A nil state adds nothing.
func (m *Managed) Add(location string, state *statefile.State) {
	if state == nil {
		return
	}
	if m.byType == nil {
		m.byType = map[string][]Claim{}
	}
	m.indexes = map[string]map[string][]*record{}
	for _, o := range state.Objects() {
		if addr := o.Addr(); addr.Mode == statefile.Managed {
			name := listedTypeOf(o)
			m.byType[name] = append(m.byType[name], Claim{location, o})
		}
	}
}

// listedAs is the type under which a type's objects are found.
func listedAs(resourceType string) string {
	return cmp.Or(known.Of(resourceType).ListedAs, resourceType)
}

// listedTypeOf is listedAs for a stored object. A manifest goes by its kind.
func listedTypeOf(o *statefile.Object) string {
	if o.Addr().Type == known.Manifest {
		object := jsonspan.Value(o.Attributes()).Query("object.value")
		if kind, hasType := known.KindNamed(object.Query("apiVersion").Str(), object.Query("kind").Str()); hasType {
			return kind.Type
		}
	}
	return listedAs(o.Addr().Type)
}

// manifestID is the ID under which the object of a kubernetes_manifest is found, which has none of its own.
func manifestID(o *statefile.Object) string {
	object := jsonspan.Value(o.Attributes()).Query("object.value")
	scope := jsonspan.NewObject(jsonspan.Member{Key: "item", Value: object})
	routes := known.Of(listedTypeOf(o)).Routes
	for _, route := range slices.Backward(routes) { // That for an object in a namespace is the last.
		if id, filled := route.IDs[0].Fill(scope); filled {
			return id
		}
	}
	return ""
}

func (m *Managed) claims(resourceType string) []Claim {
	if m == nil {
		return nil
	}
	return m.byType[listedAs(resourceType)]
}

// Find returns a state's claim on o, by identity or else by ID.
func (m *Managed) Find(o Object) (Claim, bool) {
	for _, name := range typefacts.WithTwins(o.Type) {
		if claim, found := m.findAs(name, o); found {
			return claim, true
		}
	}
	return Claim{}, false
}

func (m *Managed) findAs(resourceType string, o Object) (Claim, bool) {
	if len(m.claims(resourceType)) == 0 {
		return Claim{}, false
	}
	identity := fields(o.Identity)
	values := fieldsOf(o.Values)
	index := m.index(resourceType)
	keys := []string{o.ID, values.text("id"), values.text("arn")}
	for _, name := range identity.own() {
		keys = append(keys, identity.text(name))
	}
	for _, key := range keys {
		for _, r := range index[indexKey(key)] {
			if r.is(o.ID, identity, values) {
				return r.Claim, true
			}
		}
	}
	return Claim{}, false
}

func (m *Managed) index(resourceType string) map[string][]*record {
	if m.indexes[resourceType] == nil {
		index := map[string][]*record{}
		for _, claim := range m.claims(resourceType) {
			identity := fieldsOf(fieldsOf(claim.Object.JSON())["identity"])
			values := fieldsOf(claim.Object.Attributes())
			if claim.Object.Addr().Type == known.Manifest && values != nil {
				values["id"] = attr.Encode(manifestID(claim.Object))
			}
			r := &record{claim, respell(resourceType, identity), respell(resourceType, values)}
			for _, f := range []fields{r.identity, r.values} {
				for name := range f {
					if text := f.text(name); text != "" {
						index[indexKey(text)] = append(index[indexKey(text)], r)
					}
				}
			}
		}
		m.indexes[resourceType] = index
	}
	return m.indexes[resourceType]
}

// indexKey drops the slash that Vault may or may not put after a path.
func indexKey(text string) string { return strings.TrimSuffix(text, "/") }

func (r *record) is(id string, identity, values fields) bool {
	agree := func(a, b string) bool { return a != "" && a == b }
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	for _, name := range places {
		if differ(identity.text(name), r.identity.text(name)) {
			return false
		}
	}
	own := identity.own()
	sameIn := func(f fields) bool {
		return len(own) > 0 && !slices.ContainsFunc(own, func(name string) bool { return identity.text(name) != f.text(name) })
	}
	if sameIn(r.identity) && slices.Equal(own, r.identity.own()) {
		return true
	}
	// Names repeat across regions and accounts, and older states have no identity to tell by.
	if differ(values.text("region"), r.values.text("region")) || differ(values.text("arn"), r.values.text("arn")) {
		return false
	}
	stored := indexKey(r.values.text("id"))
	if agree(id, stored) || agree(indexKey(values.text("id")), stored) || (len(own) == 0 && agree(values.text("arn"), r.values.text("arn"))) {
		return true
	}
	return len(r.identity) == 0 && sameIn(r.values)
}
