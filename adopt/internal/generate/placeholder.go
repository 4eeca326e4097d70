package generate

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
)

type placeholder struct {
	path    value.Path
	attempt int
}

// The forms that validators ask for most: a word, a lower-case name, base64, JSON, a URL.
var textPlaceholders = []any{"PLACEHOLDER", "placeholder", "UExBQ0VIT0xERVI=", "{}", "https://placeholder.invalid/"}

var (
	firstChoice = regexp.MustCompile(`(?i)one of:? \["?([^"\] ,]+)`)
	lowerBound  = regexp.MustCompile(`(?:range \(|at least \(?|between )(\d+)`)
)

// standIn gives path the next made-up value to try, guided by the complaint about
// the last one. It goes under ignore_changes, so that no plan sends it to the object.
func (d *Draft) standIn(path value.Path, complaint string) bool {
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
	v := madeUp(node, attempt, complaint)
	if value.Equal(v, value.Get(d.args, path)) {
		return false
	}
	value.Set(d.args, path, v)
	if i >= 0 {
		d.placeholders[i].attempt = attempt
		return true
	}
	d.placeholders = append(d.placeholders, placeholder{path: path})
	if !slices.ContainsFunc(d.ignored, func(n Note) bool { return path.Within(n.Path) }) {
		d.Ignore(path, "the provider does not return it, so the block holds a placeholder")
	}
	return true
}

func madeUp(node *schema.Node, attempt int, complaint string) any {
	switch node.Kind {
	case schema.Bool:
		return attempt > 0
	case schema.Number:
		if m := lowerBound.FindStringSubmatch(complaint); m != nil {
			return json.Number(m[1])
		}
		return json.Number("1")
	case schema.List, schema.Set:
		return []any{madeUp(node.Elem, attempt, complaint)}
	case schema.Map, schema.Object:
		object := value.Object{}
		for name, field := range node.Fields {
			if field.Required {
				object[name] = madeUp(field, attempt, complaint)
			}
		}
		return object
	default:
		if m := firstChoice.FindStringSubmatch(complaint); m != nil {
			return m[1]
		}
		return textPlaceholders[attempt]
	}
}

func (d *Draft) standsIn(path value.Path) bool {
	return slices.ContainsFunc(d.placeholders, func(p placeholder) bool { return path.Within(p.path) })
}

// Placeholders lists the arguments whose values are made up.
func (d *Draft) Placeholders() []value.Path {
	var paths []value.Path
	for _, p := range d.placeholders {
		if value.Get(d.args, p.path) != nil {
			paths = append(paths, p.path)
		}
	}
	return paths
}
