package attr

import (
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Top is the path of one attribute.
func Top(name string) statefile.Path { return statefile.Path{statefile.StringKey(name)} }

// Below returns p with one more step. It shares no spare room with p.
func Below(p statefile.Path, step statefile.Key) statefile.Path { return append(slices.Clip(p), step) }

// Member returns the path to the named member of the object at p.
func Member(p statefile.Path, name string) statefile.Path { return Below(p, statefile.StringKey(name)) }

// Element returns the path to an item of the list at p.
func Element(p statefile.Path, i int) statefile.Path { return Below(p, statefile.IntKey(i)) }

// Name is the key of a step into an object, and "" for one into a list.
func Name(step statefile.Key) string {
	name, _ := step.Text()
	return name
}

// Index is the position of a step into a list, and 0 for one into an object.
func Index(step statefile.Key) int {
	index, _ := step.Int()
	return index
}

// IsIndex reports a step into a list.
func IsIndex(step statefile.Key) bool {
	_, isIndex := step.Int()
	return isIndex
}

// LastName is the last key on a path.
func LastName(p statefile.Path) string {
	for _, step := range slices.Backward(p) {
		if !IsIndex(step) {
			return Name(step)
		}
	}
	return ""
}

// Overlaps reports whether either path lies within the other.
func Overlaps(a, b statefile.Path) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

// OverlapsAny reports whether p overlaps one of the others.
func OverlapsAny(others []statefile.Path, p statefile.Path) bool {
	return slices.ContainsFunc(others, func(other statefile.Path) bool { return Overlaps(p, other) })
}

// Child returns one part of a tree, or nil.
func Child(v any, step statefile.Key) any {
	switch v := v.(type) {
	case Object:
		if name, named := step.Text(); named {
			return v[name]
		}
	case []any:
		i, isIndex := step.Int()
		if isIndex && i >= 0 && i < len(v) {
			return v[i]
		}
	}
	return nil
}

// Steps lists the names, and then the positions, that any of the trees has.
func Steps(trees ...any) []statefile.Key {
	names := Object{}
	length := 0
	for _, tree := range trees {
		switch tree := tree.(type) {
		case Object:
			maps.Copy(names, tree)
		case []any:
			length = max(length, len(tree))
		}
	}
	var steps []statefile.Key
	for _, name := range Keys(names) {
		steps = append(steps, statefile.StringKey(name))
	}
	for i := range length {
		steps = append(steps, statefile.IntKey(i))
	}
	return steps
}

// Get returns the value at p, or nil.
func Get(v any, p statefile.Path) any {
	for _, step := range p {
		v = Child(v, step)
	}
	return v
}

// Set puts v at p, which starts with a name, making the containers on the way.
func Set(root Object, p statefile.Path, v any) { set(root, p, v) }

func set(container any, p statefile.Path, v any) any {
	if len(p) == 0 {
		return v
	}
	if index, isIndex := p[0].Int(); isIndex {
		list, _ := container.([]any)
		for len(list) <= index {
			list = append(list, nil)
		}
		list[index] = set(list[index], p[1:], v)
		return list
	}
	object, _ := container.(Object)
	if object == nil {
		object = Object{}
	}
	name := Name(p[0])
	object[name] = set(object[name], p[1:], v)
	return object
}

// Delete removes the value at p. A list item becomes nil, so that the paths of its siblings hold.
func Delete(root Object, p statefile.Path) {
	last := p[len(p)-1]
	switch parent := Get(root, p[:len(p)-1]).(type) {
	case Object:
		delete(parent, Name(last))
	case []any:
		if IsIndex(last) && Index(last) < len(parent) {
			parent[Index(last)] = nil
		}
	}
}
