package diff

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func (c comparison) objects(a, b *statefile.Object) (attributes, fields []ValueChange) {
	attributes = plain(c.attributeValues(a, b).compare(nil, place{}, jsonspan.Value(a.Attributes()), jsonspan.Value(b.Attributes())))
	if c.plainlySame(a, b) {
		return attributes, nil
	}
	x := c.fields(a)
	y := c.fields(b)
	for _, name := range memberNames(x, y) {
		path := (statefile.Path{statefile.StringKey(name)})
		before := lookUp(x, name)
		after := lookUp(y, name)
		switch {
		case string(before) == string(after):
		case before.Kind() == jsonspan.Object:
			fields = append(fields, plain(values{}.compare(nil, place{path, path}, before, after))...)
		case !jsonspan.Equal(before, after):
			fields = append(fields, ValueChange{path, json.RawMessage(before), json.RawMessage(after)})
		}
	}
	return attributes, fields
}

func (c comparison) attributeValues(a, b *statefile.Object) values {
	return values{loose: a.IsFlat() != b.IsFlat() || c.mixed}
}

// Fields that the address, the attributes or one of Object's methods stand for.
var coveredFields = []string{"index_key", "deposed", "attributes", "attributes_flat", "id", "provider", "status", "tainted", "dependencies", "depends_on"}

// fields returns what is stored beside the attributes, by name, without the values that mean the same as none.
func (c comparison) fields(o *statefile.Object) []jsonspan.Member {
	stored := map[string]jsonspan.Value{"provider": jsonspan.Quote(o.Provider())}
	for name, value := range jsonspan.Value(o.JSON()).Members() {
		name = strings.ToLower(name)
		if name == "meta" {
			stored["schema_version"] = fmt.Append(nil, o.SchemaVersion())
			value = jsonspan.Style{}.SetKey(value, "schema_version", nil)
		}
		// The provider's own data is spelled differently in each format.
		incomparable := c.mixed && (name == "meta" || name == "private")
		if !incomparable && !slices.Contains(coveredFields, name) && !isEmpty(value) && string(value) != "0" && string(value) != "false" {
			stored[name] = value
		}
	}
	if stored["schema_version"] == nil {
		stored["schema_version"] = jsonspan.Value("0")
	}
	if o.Tainted() {
		stored["status"] = jsonspan.Quote("tainted")
	}
	if list := o.Dependencies(); len(list) > 0 {
		slices.Sort(list)
		stored["dependencies"] = jsonspan.NewStrings(list)
	}
	members := make([]jsonspan.Member, 0, len(stored))
	for name, value := range stored {
		members = append(members, jsonspan.Member{Key: name, Value: value})
	}
	slices.SortFunc(members, func(a, b jsonspan.Member) int { return strings.Compare(a.Key, b.Key) })
	return members
}

func isEmpty(v jsonspan.Value) bool {
	return v.IsNull() || string(v) == `""` || jsonspan.SameTokens(v, jsonspan.Value("[]")) || jsonspan.SameTokens(v, jsonspan.Value("{}"))
}

// values compares JSON.
type values struct {
	// loose allows for what a flatmap cannot say: types, the order of a set, and empty as against null.
	loose bool
	// align pairs the elements of lists by content.
	align bool
}

// place is where a value is on each side. The paths' memory is reused.
type place struct{ before, after statefile.Path }

func (p place) member(name string) place {
	return place{append(p.before, statefile.StringKey(name)), append(p.after, statefile.StringKey(name))}
}

func (p place) element(at pairing) place {
	if at.before == absent {
		at.before = at.after
	}
	if at.after == absent {
		at.after = at.before
	}
	return place{append(p.before, statefile.IntKey(at.before)), append(p.after, statefile.IntKey(at.after))}
}

func (p place) change(a, b jsonspan.Value) AlignedChange {
	path := slices.Clone(p.after)
	change := AlignedChange{ValueChange{path, json.RawMessage(a), json.RawMessage(b)}, path}
	if !slices.Equal(p.before, p.after) {
		change.PathBefore = slices.Clone(p.before)
	}
	return change
}

// plain is for changes that were found by position, and so have one path.
func plain(aligned []AlignedChange) (changes []ValueChange) {
	for _, change := range aligned {
		changes = append(changes, change.ValueChange)
	}
	return changes
}

func (v values) equal(a, b jsonspan.Value) bool {
	if !v.loose {
		return jsonspan.Equal(a, b)
	}
	return len(values{loose: true}.compare(nil, place{}, a, b)) == 0
}

func (v values) compare(changes []AlignedChange, at place, a, b jsonspan.Value) []AlignedChange {
	switch {
	case string(a) == string(b), jsonspan.SameTokens(a, b), v.loose && isEmpty(a) && isEmpty(b):
	case a.Kind() == jsonspan.Object && b.Kind() == jsonspan.Object:
		x := a.SortedMembers()
		y := b.SortedMembers()
		for _, name := range memberNames(x, y) {
			changes = v.compare(changes, at.member(name), lookUp(x, name), lookUp(y, name))
		}
	case a.Kind() == jsonspan.Array && b.Kind() == jsonspan.Array:
		changes = v.compareLists(changes, at, slices.Collect(a.Elements()), slices.Collect(b.Elements()))
	case v.loose && a.Scalar() != "" && a.Scalar() == b.Scalar(), jsonspan.Equal(a, b):
	default:
		changes = append(changes, at.change(a, b))
	}
	return changes
}

func (v values) compareLists(changes []AlignedChange, at place, a, b []jsonspan.Value) []AlignedChange {
	if v.loose && v.sameSet(a, b) {
		return changes
	}
	pair := v.byPosition
	if v.align {
		pair = v.byContent
	}
	for _, p := range pair(a, b) {
		changes = v.compare(changes, at.element(p), elementAt(a, p.before), elementAt(b, p.after))
	}
	return changes
}

func elementAt(list []jsonspan.Value, i int) jsonspan.Value {
	if i == absent {
		return nil
	}
	return list[i]
}

func (v values) sameSet(a, b []jsonspan.Value) bool {
	if len(a) != len(b) {
		return false
	}
	unmatched := map[uint64][]jsonspan.Value{}
	for i, fingerprint := range v.fingerprints(b) {
		unmatched[fingerprint] = append(unmatched[fingerprint], b[i])
	}
	for _, element := range a {
		fingerprint := v.fingerprint(element)
		alike := unmatched[fingerprint]
		i := slices.IndexFunc(alike, func(other jsonspan.Value) bool { return v.equal(element, other) })
		if i < 0 {
			return false
		}
		// The match is nearly always the first, so it is those before it that move.
		copy(alike[1:], alike[:i])
		unmatched[fingerprint] = alike[1:]
	}
	return true
}

func memberNames(a, b []jsonspan.Member) []string {
	var names []string
	for _, member := range slices.Concat(a, b) {
		names = append(names, member.Key)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func lookUp(sorted []jsonspan.Member, key string) jsonspan.Value {
	if i, found := slices.BinarySearchFunc(sorted, key, func(m jsonspan.Member, key string) int { return strings.Compare(m.Key, key) }); found {
		return sorted[i].Value
	}
	return nil
}

// Values returns where two JSON documents differ, whatever their layout and key order.
// It suits the two sides of an OutputChange.
func Values(before, after json.RawMessage) ([]ValueChange, error) {
	changes, err := values{}.compareDocuments(before, after)
	return plain(changes), err
}

func (v values) compareDocuments(before, after json.RawMessage) ([]AlignedChange, error) {
	a, err := jsonspan.Parse(before)
	if err != nil {
		return nil, fmt.Errorf("the value before: %w", err)
	}
	b, err := jsonspan.Parse(after)
	if err != nil {
		return nil, fmt.Errorf("the value after: %w", err)
	}
	return v.compare(nil, place{}, a, b), nil
}
