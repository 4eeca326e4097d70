package cloudlist

import (
	"cmp"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/digest"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Managed is the set of objects that some states manage. The zero value is
// empty. It is not safe for concurrent use.
type Managed struct {
	// objects has those of the states that were added whole.
	objects map[string][]*statefile.Object
	records map[string][][]record
	// indexes lead from any value of a type's objects to its record, in the order of the values. Each is made on first use.
	indexes map[string][]entry
}

type entry struct {
	value  digest.Sum
	record *record
}

// Claim is a state's record of an object.
type Claim struct{ Location, Address string }

// Add adds the managed objects of the state stored at location. A nil state adds nothing.
func (m *Managed) Add(location string, state *statefile.State) {
	if state == nil {
		return
	}
	if m.objects == nil {
		m.objects = map[string][]*statefile.Object{}
	}
	for _, o := range state.Objects() {
		if o.Addr().Mode == statefile.Managed {
			name := listedTypeOf(o)
			m.objects[name] = append(m.objects[name], o)
		}
	}
	m.AddRecords(RecordsOf(location, state))
}

// AddRecords is Add for a state that is not kept. Find knows its objects, and a listing does not search below them.
func (m *Managed) AddRecords(records Records) {
	if m.records == nil {
		m.records = map[string][][]record{}
	}
	m.indexes = map[string][]entry{}
	for name, ofType := range records.byType {
		m.records[name] = append(m.records[name], ofType)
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

func (m *Managed) objectsOf(resourceType string) []*statefile.Object {
	if m == nil {
		return nil
	}
	return m.objects[listedAs(resourceType)]
}

// Find returns a state's claim on o, by identity or else by ID.
func (m *Managed) Find(o Object) (Claim, bool) {
	for _, name := range typefacts.WithTwins(o.Type) {
		if claim, found := m.findAs(listedAs(name), o); found {
			return claim, true
		}
	}
	return Claim{}, false
}

func (m *Managed) findAs(listedType string, o Object) (Claim, bool) {
	if m == nil || len(m.records[listedType]) == 0 {
		return Claim{}, false
	}
	identity := fields(o.Identity)
	values := fieldsOf(o.Values)
	index := m.index(listedType)
	keys := []string{o.ID, plainID(values.text("id")), values.text("arn")}
	for _, name := range identity.own() {
		keys = append(keys, identity.text(name))
	}
	for _, key := range keys {
		value := digest.Of(key)
		i, _ := slices.BinarySearchFunc(index, value, func(e entry, value digest.Sum) int { return cmp.Compare(e.value, value) })
		for ; i < len(index) && index[i].value == value; i++ {
			if r := index[i].record; r.is(o.ID, identity, values) {
				return r.Claim, true
			}
		}
	}
	return Claim{}, false
}

func (m *Managed) index(listedType string) []entry {
	if index, made := m.indexes[listedType]; made {
		return index
	}
	var index []entry
	for _, records := range m.records[listedType] {
		for i := range records {
			r := &records[i]
			for _, value := range slices.Concat(r.identity.Sums(), r.values.Sums()) {
				index = append(index, entry{value, r})
			}
		}
	}
	// The state that was added first has the first claim.
	slices.SortStableFunc(index, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
	m.indexes[listedType] = index
	return index
}
