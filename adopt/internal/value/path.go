package value

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// Step is a key of an object, or a position in a list.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// Path leads from the root of a tree to a value.
type Path []Step

// Key returns the path to the named member of the object at p.
func (p Path) Key(key string) Path { return append(slices.Clip(p), Step{Key: key}) }

// Index returns the path to an item of the list at p.
func (p Path) Index(i int) Path { return append(slices.Clip(p), Step{Index: i, IsIndex: true}) }

// Within reports whether p is outer or lies under it.
func (p Path) Within(outer Path) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

// Overlaps reports whether either path lies within the other.
func (p Path) Overlaps(other Path) bool { return p.Within(other) || other.Within(p) }

// Name is the last key on the path.
func (p Path) Name() string {
	for _, step := range slices.Backward(p) {
		if !step.IsIndex {
			return step.Key
		}
	}
	return ""
}

// String writes the path as HCL.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch {
		case step.IsIndex:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case tfconfig.IsIdentifier(step.Key):
			text.WriteString("." + step.Key)
		default:
			text.WriteString("[" + tfconfig.Quote(step.Key) + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Get returns the value at p, or nil.
func Get(v any, p Path) any {
	for _, step := range p {
		if list, ok := v.([]any); ok && step.IsIndex && step.Index < len(list) {
			v = list[step.Index]
		} else if object, ok := v.(Object); ok && !step.IsIndex {
			v = object[step.Key]
		} else {
			return nil
		}
	}
	return v
}

// Set puts v at p, which starts with a key, making the containers on the way.
func Set(root Object, p Path, v any) { set(root, p, v) }

func set(container any, p Path, v any) any {
	if len(p) == 0 {
		return v
	}
	if step := p[0]; step.IsIndex {
		list, _ := container.([]any)
		for len(list) <= step.Index {
			list = append(list, nil)
		}
		list[step.Index] = set(list[step.Index], p[1:], v)
		return list
	}
	object, _ := container.(Object)
	if object == nil {
		object = Object{}
	}
	object[p[0].Key] = set(object[p[0].Key], p[1:], v)
	return object
}

// Delete removes the value at p. A list item becomes nil, so that the paths of its siblings hold.
func Delete(root Object, p Path) {
	last := p[len(p)-1]
	switch parent := Get(root, p[:len(p)-1]).(type) {
	case Object:
		delete(parent, last.Key)
	case []any:
		if last.IsIndex && last.Index < len(parent) {
			parent[last.Index] = nil
		}
	}
}
