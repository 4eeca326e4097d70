package secret

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/dynamic"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// walker passes once over valid JSON, and gathers the patches that hide its secrets.
type walker struct {
	search  *search
	doc     []byte
	cursor  *jsonspan.Cursor
	path    statefile.Path
	patches []patch
	// hid, unless nil, is told the path of each value that is not empty and is hidden, as a whole or in part.
	// The walk reuses the path's memory.
	hid func(path statefile.Path, whole bool)
}

func newWalker(s *search, doc []byte) *walker {
	return &walker{search: s, doc: doc, cursor: jsonspan.NewCursor(doc)}
}

// item is a member or an element that its siblings may give away.
type item struct {
	step statefile.Key
	span jsonspan.Span
}

func (w *walker) value(at position) {
	kind := w.cursor.Kind()
	switch {
	case kind == jsonspan.Null:
		w.cursor.Skip()
	case at.declared:
		w.hide(w.cursor.Skip())
	case at.presumed:
		w.hideUnlessEmpty(w.cursor.Skip())
	case kind == jsonspan.Object:
		w.object(at)
	case kind == jsonspan.Array:
		w.array(at)
	default:
		w.scalar(at, w.cursor.Skip())
	}
}

// descend walks the next value, and returns where it was.
func (w *walker) descend(at position, step statefile.Key) item {
	start := w.cursor.Offset()
	w.path = append(w.path, step)
	w.value(at.into(step))
	w.path = w.path[:len(w.path)-1]
	return item{step, w.cursor.Since(start)}
}

func (w *walker) scalar(at position, place jsonspan.Span) {
	value := place.Of(w.doc)
	text := scalarText(value)
	if text == "" {
		return
	}
	if at.hidesByName(text) {
		w.hide(place)
		return
	}
	patches := w.search.text(text)
	if secret, ok := variableSpan(at.name, text); ok {
		w.search.report(secret.of(text))
		patches = append(patches, patch{secret, Mask})
	}
	masked := apply(text, patches)
	if masked == text {
		return
	}
	if value.Kind() == jsonspan.Number {
		masked = Mask
	}
	w.patches = append(w.patches, patch{span{place.Start, place.End}, quote(masked)})
	if w.hid != nil {
		w.hid(w.path, strings.TrimSpace(masked) == Mask)
	}
}

func (w *walker) object(at position) {
	var labelled, related []item
	isManifest := false
	for quoted := range w.cursor.Members() {
		key := unquote(quoted.Of(w.doc))
		if key == "type" && dynamic.StartsWithType(w.doc[w.cursor.Offset():]) && !at.into(statefile.StringKey(key)).declared {
			continue
		}
		member := w.descend(at, statefile.StringKey(key))
		switch {
		case isLabelField(key):
			labelled = append(labelled, member)
		case isValueField(key), isManifestData(key):
			related = append(related, member)
		case key == "kind":
			isManifest = member.span.Of(w.doc).Str() == "Secret"
		}
	}
	// A pair has few fields. A map with many such keys is no pair, and would cost their product.
	const mostFields = 16
	for _, member := range related {
		field, _ := member.step.Text()
		isPayload := isManifest && isManifestData(field)
		if isPayload || (isValueField(field) && len(labelled) <= mostFields && w.isLabelledSecret(field, member, labelled)) {
			w.hideItem(member)
		}
	}
}

func (w *walker) isLabelledSecret(field string, value item, labelled []item) bool {
	return slices.ContainsFunc(labelled, func(label item) bool {
		labelField, _ := label.step.Text()
		if !labels(labelField, field) {
			return false
		}
		name := label.span.Of(w.doc).Str()
		if len(name) > longestName {
			return false
		}
		naming := namingOf(name)
		if value.span.Of(w.doc).Kind() >= jsonspan.Array {
			return naming == secretive
		}
		return naming.hides(scalarText(value.span.Of(w.doc)))
	})
}

func (w *walker) array(at position) {
	var words []item
	hasFlag := false
	i := 0
	for range w.cursor.Elements() {
		element := w.descend(at, statefile.IntKey(i))
		i++
		if value := element.span.Of(w.doc); value.Kind() == jsonspan.String {
			words = append(words, element)
			hasFlag = hasFlag || value[1] == '-'
		}
	}
	if hasFlag {
		w.arguments(words)
	}
}

// arguments hides the items that a list of a command's words gives away, such as the one after "--password".
func (w *walker) arguments(words []item) {
	var line strings.Builder
	ends := make([]int, len(words))
	previous := ""
	for i, word := range words {
		text := unquote(word.span.Of(w.doc))
		if flagNaming(previous).hides(text) && !strings.HasPrefix(text, "-") && !standsForSecret(text) {
			w.hideItem(word)
		}
		previous = text
		if strings.ContainsAny(text, " \n") {
			text = "-" // A script was searched on its own.
		}
		line.WriteString(text + " ")
		ends[i] = line.Len()
	}
	for _, p := range phrases {
		for _, secret := range p.appendSpans(nil, line.String()) {
			i, _ := slices.BinarySearch(ends, secret.start+1)
			w.search.report(secret.of(line.String()))
			w.hideItem(words[i])
		}
	}
}

func (w *walker) hideItem(it item) {
	w.path = append(w.path, it.step)
	w.hideUnlessEmpty(it.span)
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) hideUnlessEmpty(place jsonspan.Span) {
	if !isEmpty(place.Of(w.doc)) {
		w.hide(place)
	}
}

func (w *walker) hide(place jsonspan.Span) {
	value := place.Of(w.doc)
	if string(value) == quotedMask {
		return
	}
	w.patches = append(w.patches, patch{span{place.Start, place.End}, quotedMask})
	if w.search.found != nil {
		eachText(value, w.search.report)
	}
	if w.hid != nil && !isEmpty(value) {
		w.hid(w.path, true)
	}
}
