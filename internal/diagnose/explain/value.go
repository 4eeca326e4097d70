package explain

import (
	"reflect"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// alike is equality that overlooks null for a zero value, which providers swap freely.
func alike(a, b any) bool {
	switch {
	case a == nil && b == nil:
		return true
	case a == nil:
		return alike(b, a)
	case b == nil:
		return attr.Blank(a)
	case reflect.TypeOf(a) != reflect.TypeOf(b):
		return false
	case !attr.IsContainer(a):
		return a == b
	}
	return !slices.ContainsFunc(attr.Steps(a, b), func(key statefile.Key) bool { return !alike(attr.Child(a, key), attr.Child(b, key)) })
}

// rebuild copies a tree, passing each part through change, innermost first.
func rebuild(value any, change func(any) any) any {
	switch v := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(v))
		for name, part := range v {
			copied[name] = rebuild(part, change)
		}
		value = copied
	case []any:
		copied := make([]any, len(v))
		for i, part := range v {
			copied[i] = rebuild(part, change)
		}
		value = copied
	}
	return change(value)
}

// unwrap drops the {value, type} pair that a state, but not a plan, puts around a dynamic value.
func unwrap(value any) any {
	return rebuild(value, func(part any) any {
		if inner, isDynamic := attr.Unwrap(part); isDynamic {
			return inner
		}
		return part
	})
}
