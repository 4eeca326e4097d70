package doctor

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/flatmap"
)

// unknownMarker stood for "known after apply" in Terraform 0.11 and the old plugin SDK.
const unknownMarker = "74D93920-ED26-11E3-AC10-0800200C9A66"

func (w *walker) reportMarker(item jsonspan.Item) *Finding {
	return w.report(LeftoverMarker, Warning, item.Value, `an attribute holds Terraform's placeholder for "known after apply" instead of a value`)
}

// checkFlatmap names attributes only by their first step, since the keys of a map can be secret.
func (w *walker) checkFlatmap(object jsonspan.Span) {
	if w.of(object).Kind() != objectKind {
		return
	}
	items := map[string]jsonspan.Item{}
	for item := range jsonspan.Items(w.text, object) {
		key := w.of(item.Key).Str()
		value := w.of(item.Value)
		name, _, nested := strings.Cut(key, ".")
		items[key] = item
		switch {
		case value.Kind() != stringKind && !value.IsNull():
			f := w.report(WrongKind, Error, item.Key, "a value of %q must be a string, like every value of a flatmap", name)
			if converted := convert(value, stringKind); converted != nil {
				f.safe("Store it as a string.", jsonspan.Replace(item.Value, converted))
			}
		case !w.markers || value.Str() != unknownMarker || isSizeKey(key):
		case nested || key == "id":
			w.reportMarker(item).Cure = "Refresh the state, or put the real value there with `tfsurgeon set`."
		default:
			w.reportMarker(item).safe("Remove it; the next refresh reads the real value.", w.remove(item))
		}
	}
	keys := slices.Sorted(maps.Keys(items))
	previous := ""
	values := w.falseSizes(keys, items)
	for _, key := range keys {
		name, _, nested := strings.Cut(key, ".")
		if isSizeKey(key) && !values[key] {
			w.checkSize(name, key, items[key], measure(keys, key[:len(key)-1]))
		} else if nested && name != previous && items[name+".#"].Key.IsZero() && items[name+".%"].Key.IsZero() {
			w.missingSize(name, items[key], measure(keys, name+"."))
		}
		if nested {
			previous = name
		}
	}
}

// falseSizes returns the keys of each map that holds values under names such as "cpu.%". None needs a check.
func (w *walker) falseSizes(sortedKeys []string, items map[string]jsonspan.Item) map[string]bool {
	found := map[string]bool{}
	for _, key := range sortedKeys {
		if !strings.HasSuffix(key, ".%") || found[key] {
			continue
		}
		prefix := key[:len(key)-1]
		keys := under(sortedKeys, prefix)
		entries := func(yield func(key, value string) bool) {
			for _, key := range keys {
				if !yield(key[len(prefix):], w.of(items[key].Value).Scalar()) {
					return
				}
			}
		}
		if flatmap.HasFalseSizes(w.of(items[key].Value).Scalar(), entries) {
			for _, key := range keys {
				found[key] = true
			}
		}
	}
	return found
}

func under(sortedKeys []string, prefix string) []string {
	first, _ := slices.BinarySearch(sortedKeys, prefix)
	end := first
	for end < len(sortedKeys) && strings.HasPrefix(sortedKeys[end], prefix) {
		end++
	}
	return sortedKeys[first:end]
}

func isSizeKey(key string) bool { return strings.HasSuffix(key, ".#") || strings.HasSuffix(key, ".%") }

// extent is what a flatmap holds under one prefix.
type extent struct {
	// A map's keys may hold dots, so either of these can be the size.
	entries, elements int
	numbered, nested  bool
	// length is the last position plus one, or 0 if the elements are not numbered like those of a list.
	length int
}

func measure(sortedKeys []string, prefix string) extent {
	const mostGaps = 100 // More than that, and the numbers are the hashes of a set.
	e := extent{numbered: true}
	elements := map[string]bool{}
	last := -1
	for _, key := range under(sortedKeys, prefix) {
		rest := key[len(prefix):]
		if rest == "#" || rest == "%" {
			continue
		}
		element, _, _ := strings.Cut(rest, ".")
		position, err := strconv.Atoi(strings.TrimPrefix(element, "~"))
		e.entries++
		e.numbered = e.numbered && err == nil
		e.nested = e.nested || isSizeKey(rest)
		elements[element] = true
		last = max(last, position)
	}
	e.elements = len(elements)
	if e.numbered && last < e.elements+mostGaps {
		e.length = last + 1
	}
	return e
}

// size is the count under which Terraform reads every entry.
func (e extent) size(isMap bool) int {
	switch {
	case e.numbered && !isMap:
		return max(e.length, e.elements)
	case e.nested:
		return e.elements
	}
	return e.entries
}

func (w *walker) checkSize(name, key string, item jsonspan.Item, e extent) {
	isMap := strings.HasSuffix(key, "%")
	size, err := strconv.Atoi(w.of(item.Value).Scalar())
	oneEmptyBlock := e.entries == 0 && size == 1 && !isMap
	if err == nil && (size == e.size(isMap) || size == e.elements || oneEmptyBlock) {
		return
	}
	w.report(FlatmapCount, Warning, item.Key, "a size in %q is not the number of entries that follow it, so Terraform may drop entries or make up empty ones", name).
		safe("Set it to "+strconv.Itoa(e.size(isMap))+".", setString(item.Value, strconv.Itoa(e.size(isMap))))
}

func (w *walker) missingSize(name string, first jsonspan.Item, e extent) {
	key := name + ".#"
	if !e.numbered && w.version >= 3 {
		key = name + ".%"
	}
	size := strconv.Itoa(e.size(!e.numbered))
	w.report(FlatmapCount, Warning, first.Key, "%q has entries but no size, so Terraform reads it as null", name).
		safe("Add the size, "+size+".", jsonspan.InsertBefore(w.text, first.Span(), w.style.Member(key, jsonspan.Quote(size))))
}
