package generate

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type placeholder struct {
	path    statefile.Path
	attempt int
}

// The forms that validators ask for most: a word, a lower-case name, base64, JSON, a URL, a CIDR block.
var textPlaceholders = []any{"PLACEHOLDER", "placeholder", "UExBQ0VIT0xERVI=", "{}", "https://placeholder.invalid/", "192.0.2.0/24"}

// hintedPlaceholders go first when a complaint names their form.
var hintedPlaceholders = []struct {
	hint func() *regexp.Regexp
	text string
}{
	{lazy.Regexp(`\bARN\b`), "arn:aws:iam::000000000000:role/PLACEHOLDER"},
	{lazy.Regexp(`\bCIDR\b`), "192.0.2.0/24"},
	{lazy.Regexp(`\bJSON\b`), "{}"},
	{lazy.Regexp(`(?i)\bbase-?64\b`), "UExBQ0VIT0xERVI="},
	{lazy.Regexp(`(?i)\burl\b`), "https://placeholder.invalid/"},
	{lazy.Regexp(`\bUUID\b`), "00000000-0000-0000-0000-000000000000"},
	{lazy.Regexp(`\bRFC ?3339\b`), "2000-01-01T00:00:00Z"},
}

var (
	firstChoice = lazy.Regexp(`(?i)one of:? \["?([^"\] ,]+)`)
	prefixAsked = lazy.Regexp(`(?:begin|start)s? with ['"]([\w/:.-]+)['"]`)
	lowerBound  = lazy.Regexp(`(?:range \(|at least \(?|between )(\d+)`)
)

// standIn gives path the next made-up value to try, guided by the complaint about
// the last one. It goes under ignore_changes, so that no plan sends it to the object.
func (d *Draft) standIn(path statefile.Path, complaint string) bool {
	i := slices.IndexFunc(d.placeholders, func(p placeholder) bool { return slices.Equal(p.path, path) })
	attempt := 0
	if i >= 0 {
		attempt = d.placeholders[i].attempt + 1
	}
	node := d.schema.At(path)
	// ignore_changes has no hold on a write-only argument.
	if node == nil || node.WriteOnly || attempt >= len(textPlaceholders) {
		return false
	}
	current := attr.Get(d.args, path)
	v := madeUp(node, attempt, complaint)
	if m := tooFew().FindStringSubmatch(complaint); m != nil && (node.Kind == schema.List || node.Kind == schema.Set) {
		count, _ := strconv.Atoi(m[1])
		v = padded(node, current, count)
	} else if items, _ := current.([]any); i >= 0 && len(items) > 1 {
		v = padded(node, v, len(items))
	}
	reason := "the provider does not return it, so the block holds a placeholder"
	if !attr.Empty(attr.Get(d.real, path)) {
		reason = "the provider's validation refuses the object's real value, so the block holds a placeholder"
	}
	covered := slices.ContainsFunc(d.ignored, func(n Note) bool { return path.HasPrefix(n.Path) })
	if attr.Equal(v, current) || (!covered && !d.Ignore(path, reason)) {
		return false
	}
	attr.Set(d.args, path, v)
	if i >= 0 {
		d.placeholders[i].attempt = attempt
	} else {
		d.placeholders = append(d.placeholders, placeholder{path: path})
	}
	return true
}

// padded lengthens a list. A copy of a real item is the likeliest to be valid, but a set would merge the two.
func padded(node *schema.Node, list any, count int) []any {
	items, _ := attr.Clone(list).([]any)
	for len(items) < count {
		item := madeUp(node.Elem, 0, "")
		if len(items) > 0 {
			item = attr.Clone(items[0])
		}
		if node.Kind == schema.Set {
			item = varied(item, strconv.Itoa(len(items)))
		}
		items = append(items, item)
	}
	return items
}

// varied adds digits to the first text or number in a value.
func varied(v any, digits string) any {
	return attr.Map(v, nil, func(_ statefile.Path, leaf any) any {
		switch leaf := leaf.(type) {
		case string:
			leaf += digits
			digits = ""
			return leaf
		case json.Number:
			if leaf != "0" {
				leaf += json.Number(digits)
				digits = ""
			}
			return leaf
		}
		return leaf
	})
}

func madeUp(node *schema.Node, attempt int, complaint string) any {
	switch node.Kind {
	case schema.Bool:
		return attempt > 0
	case schema.Number:
		if m := lowerBound().FindStringSubmatch(complaint); m != nil {
			return json.Number(m[1])
		}
		return json.Number("1")
	case schema.List, schema.Set:
		return []any{madeUp(node.Elem, attempt, complaint)}
	case schema.Map, schema.Object:
		object := attr.Object{}
		for name, field := range node.Fields {
			if field.Required {
				object[name] = madeUp(field, attempt, complaint)
			}
		}
		return object
	default:
		if m := firstChoice().FindStringSubmatch(complaint); m != nil {
			return m[1]
		}
		if m := prefixAsked().FindStringSubmatch(complaint); m != nil {
			return m[1] + "placeholder"
		}
		for _, hinted := range hintedPlaceholders {
			if attempt <= 1 && hinted.hint().MatchString(complaint) {
				return hinted.text
			}
		}
		return textPlaceholders[attempt]
	}
}

func (d *Draft) standsIn(path statefile.Path) bool {
	return slices.ContainsFunc(d.placeholders, func(p placeholder) bool { return path.HasPrefix(p.path) })
}

// Placeholders lists the arguments whose values are made up.
func (d *Draft) Placeholders() []statefile.Path {
	var paths []statefile.Path
	for _, p := range d.placeholders {
		if attr.Get(d.args, p.path) != nil {
			paths = append(paths, p.path)
		}
	}
	return paths
}
