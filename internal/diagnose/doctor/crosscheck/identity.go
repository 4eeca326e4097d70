package crosscheck

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
)

// sameObjects splits records of one type and ID into the sets that stand for one object. It goes by the
// qualifiers that all of them have, since an older provider stores fewer. global is set if one of those settles it.
func sameObjects(records []record) (sets [][]record, global bool) {
	scopes := make([]map[string]string, len(records))
	for i, r := range records {
		scopes[i] = identity.Qualifiers(r.Object)
	}
	shared := slices.DeleteFunc(slices.Sorted(maps.Keys(scopes[0])), func(name string) bool {
		return slices.ContainsFunc(scopes, func(values map[string]string) bool { return values[name] == "" })
	})
	if i := slices.IndexFunc(shared, identity.IsGlobal); i >= 0 {
		shared = shared[i : i+1]
		global = true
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
	first := make(map[K]int, len(records))
	setOf := map[int]int{}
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
			setOf[earlier] = len(sets)
			sets = append(sets, []record{records[earlier]})
		}
		sets[setOf[earlier]] = append(sets[setOf[earlier]], r)
	}
	return sets
}
