package verify

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// namingAttributes are those by which other objects refer to one.
var namingAttributes = []string{"id", "arn", "self_link", "name", "result", "hex"}

// shortestInText is the length from which a name inside a longer text is no coincidence.
const shortestInText = 4

// objectName is a value by which one object alone is known.
type objectName struct {
	text      string
	object    *statefile.Object
	attribute string
}

// namesOf returns the names of the objects. It leaves out a value that several of them have.
func namesOf(objects []*statefile.Object) (names []objectName) {
	owners := map[string]*statefile.Object{}
	for _, o := range objects {
		for _, attribute := range namingAttributes {
			text := jsonspan.Value(o.Attributes()).Key(attribute).Str()
			if text == "" {
				continue
			}
			owner, taken := owners[text]
			switch {
			case !taken:
				owners[text] = o
				names = append(names, objectName{text: text, object: o, attribute: attribute})
			case owner != o:
				owners[text] = nil // It is shared.
			}
		}
	}
	return slices.DeleteFunc(names, func(n objectName) bool { return owners[n.text] == nil })
}

// mentions lists the names that a planned value holds, whole or inside a longer text, in the order in which they appear.
func mentions(value any, names []objectName) (found []objectName) {
	switch v := value.(type) {
	case string:
		return mentionsInText(v, names)
	case []any:
		for _, element := range v {
			found = append(found, mentions(element, names)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			found = append(found, mentions(v[key], names)...)
		}
	}
	return found
}

func mentionsInText(text string, names []objectName) (found []objectName) {
	for _, n := range names {
		if indexOfWord(text, n.text) >= 0 {
			found = append(found, n)
		}
	}
	slices.SortStableFunc(found, func(a, b objectName) int { return indexOfWord(text, a.text) - indexOfWord(text, b.text) })
	return found
}

// indexOfWord finds word where no letter or digit adjoins it, or returns -1.
func indexOfWord(text, word string) int {
	if text != word && len(word) < shortestInText {
		return -1
	}
	for from := 0; ; {
		offset := strings.Index(text[from:], word)
		if offset < 0 {
			return -1
		}
		start := from + offset
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(word):])
		if !isAlphanumeric(before) && !isAlphanumeric(after) {
			return start
		}
		from = start + 1
	}
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isSubsequence reports whether whole has every name of part, in the same order.
func isSubsequence(part, whole []objectName) bool {
	for _, n := range whole {
		if len(part) > 0 && part[0] == n {
			part = part[1:]
		}
	}
	return len(part) == 0
}
