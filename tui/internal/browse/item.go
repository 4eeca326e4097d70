package browse

import (
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/match"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// The keys of items that are looked for.
const idKey, valueKey = "#id", "."

type role uint8

const (
	factItem role = iota
	headingItem
	valueItem
	linkItem
)

// item is one entry of the detail pane. Its label and text are safe to print.
type item struct {
	role role
	// key finds it again in another object, or another version of this one.
	key         string
	label, text string
	style       *lipgloss.Style
	parent      *item
	children    []*item
	folded      bool // until the user says otherwise

	link          *node
	path          statefile.Path
	stored, shown jsonspan.Value
	secret        bool // shown hides some of stored
}

func (it *item) adopt(children []*item) *item {
	for _, child := range children {
		child.parent = it
	}
	it.children = children
	return it
}

func (it *item) indent() int {
	if it.parent == nil || it.parent.role == headingItem {
		return 0
	}
	return it.parent.indent() + 2
}

func pathKey(path statefile.Path) string { return valueKey + path.String() }

// newValue takes a value as it is stored and as it is masked.
func newValue(label string, path statefile.Path, stored, shown jsonspan.Value) *item {
	const longText, manyChildren = 200, 20
	it := &item{role: valueItem, key: pathKey(path), label: label, path: path, stored: stored, shown: shown}
	add := func(label string, step statefile.Key, stored, shown jsonspan.Value) {
		child := newValue(label, append(slices.Clip(path), step), stored, shown)
		child.parent, it.children, it.secret = it, append(it.children, child), it.secret || child.secret
	}
	switch shown.Kind() {
	case jsonspan.Object:
		originals := map[string]jsonspan.Value{}
		for name, value := range stored.Members() {
			originals[name] = value
		}
		for _, member := range shown.SortedMembers() {
			add(nameLabel(member.Key), statefile.StringKey(member.Key), originals[member.Key], member.Value)
		}
		it.text = "{" + strconv.Itoa(len(it.children)) + "}"
		// A value of no fixed type is stored beside its type, which few want to read.
		if len(it.children) == 2 && attr.IsDynamic(shown) && it.children[0].shown.Kind() == jsonspan.Array {
			slices.Reverse(it.children)
			it.children[1].folded = true
		}
	case jsonspan.Array:
		originals := slices.Collect(stored.Elements())
		for i, element := range slices.Collect(shown.Elements()) {
			add(statefile.IntKey(i).String(), statefile.IntKey(i), originals[i], element)
		}
		it.text = "[" + strconv.Itoa(len(it.children)) + "]"
	}
	if it.children != nil {
		it.style = &ui.Dim
		it.folded = len(it.children) > manyChildren
		return it
	}
	it.text, it.style = readable(shown)
	it.secret = strings.Contains(shown.Str(), secret.Mask) && !jsonspan.Equal(stored, shown)
	it.folded = len(it.text) > longText
	return it
}

func nameLabel(name string) string {
	if hclsyntax.ValidIdentifier(name) {
		return termtext.Line(name)
	}
	return display.String(name)
}

// readable spells a value for reading: text of several lines as those lines, and JSON within a string laid out.
func readable(value jsonspan.Value) (string, *lipgloss.Style) {
	text := value.Str()
	switch value.Kind() {
	case jsonspan.String:
	case jsonspan.Null, jsonspan.Absent:
		return "null", &ui.Dim
	case jsonspan.Bool, jsonspan.Number:
		return string(value), &ui.Cyan
	default:
		return display.Value([]byte(value)), &ui.Dim
	}
	if text == secret.Mask {
		return text, &ui.Magenta
	}
	const shortDocument = 30
	if document := match.Embedded(text); document != nil && len(text) > shortDocument {
		text = string(jsonspan.Indented("  ").Format(document))
	}
	if strings.Contains(strings.TrimSuffix(text, "\n"), "\n") {
		return strings.ReplaceAll(termtext.Text(text), "\t", "    "), &ui.Green
	}
	return display.String(text), &ui.Green
}
