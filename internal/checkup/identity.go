package checkup

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	// globalNames identify an object across accounts and regions.
	globalNames = []string{"arn", "self_link"}
	// scopeNames, and names with scopeEndings, say where an ID is unique: an S3 object's ID is only its key.
	scopeNames = []string{
		"name", "region", "location", "zone", "availability_zone", "project", "account", "namespace", "bucket", "cluster", "database",
		"repository", "role", "user", "group", "filename", "path", "backend", "datacenter", "qualifier", "scalable_dimension",
	}
	scopeEndings = []string{"_id", "_arn", "_name"}
)

// scope returns the attributes that qualify an object's ID.
func scope(o *statefile.Object) map[string]string {
	values := map[string]string{}
	for name, value := range jsonspan.Value(o.Attributes()).Members() {
		qualifies := slices.Contains(globalNames, name) || slices.Contains(scopeNames, name) ||
			slices.ContainsFunc(scopeEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
		if text := value.Scalar(); qualifies && text != "" {
			values[name] = text
		}
	}
	return values
}

// sameObjects splits records of one type and ID into the sets that stand for one object. It goes by the
// qualifiers that all of them have, since an older provider stores fewer. global is set if one of those settles it.
func sameObjects(records []record) (sets [][]record, global bool) {
	scopes := make([]map[string]string, len(records))
	for i, r := range records {
		scopes[i] = scope(r.Object)
	}
	shared := slices.DeleteFunc(slices.Sorted(maps.Keys(scopes[0])), func(name string) bool {
		return slices.ContainsFunc(scopes, func(values map[string]string) bool { return values[name] == "" })
	})
	if i := slices.IndexFunc(shared, func(name string) bool { return slices.Contains(globalNames, name) }); i >= 0 {
		shared, global = shared[i:i+1], true
	}
	return repeated(records, func(i int) string {
		key := []byte("in ") // never the zero key
		for _, name := range shared {
			key = strconv.AppendQuote(key, scopes[i][name])
		}
		return string(key)
	}), global
}

// repeated returns, in order, the sets of two or more records that share a key. The zero key joins no set.
func repeated[K comparable](records []record, key func(i int) K) (sets [][]record) {
	var none K
	first, setOf := make(map[K]int, len(records)), map[int]int{}
	for i, r := range records {
		k := key(i)
		if k == none {
			continue
		}
		earlier, seen := first[k]
		if !seen {
			first[k] = i
			continue
		}
		if _, started := setOf[earlier]; !started {
			setOf[earlier], sets = len(sets), append(sets, []record{records[earlier]})
		}
		sets[setOf[earlier]] = append(sets[setOf[earlier]], r)
	}
	return sets
}
