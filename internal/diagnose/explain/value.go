package explain

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func decode(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func encode(value any) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // decoded JSON always encodes
	return bytes.TrimSpace(buffer.Bytes())
}

func isContainer(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

func anyLeaf(value any, matches func(any) bool) bool {
	if !isContainer(value) {
		return matches(value)
	}
	return slices.ContainsFunc(movefinder.Steps(value), func(key statefile.Key) bool { return anyLeaf(movefinder.Child(value, key), matches) })
}

// alike is equality that overlooks null for a zero value, which providers swap freely.
func alike(a, b any) bool {
	switch {
	case a == nil && b == nil:
		return true
	case a == nil:
		return alike(b, a)
	case b == nil:
		return movefinder.Blank(a)
	case reflect.TypeOf(a) != reflect.TypeOf(b):
		return false
	case !isContainer(a):
		return a == b
	}
	return !slices.ContainsFunc(movefinder.Steps(a, b), func(key statefile.Key) bool { return !alike(movefinder.Child(a, key), movefinder.Child(b, key)) })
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
		if pair, ok := part.(map[string]any); ok && len(pair) == 2 && pair["type"] != nil {
			if inner, ok := pair["value"]; ok {
				return inner
			}
		}
		return part
	})
}
