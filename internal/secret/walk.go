package secret

import (
	"encoding/json"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// walker replaces the sensitive parts of a decoded value, in place.
type walker struct {
	copied func(text string) bool
	// found must copy path to keep it: the walk reuses its memory, as it does that of the path it starts from.
	found func(path statefile.Path, secret any)
}

func (w walker) walk(at position, path statefile.Path, value any) (result any, changed bool) {
	if at.hides(value) {
		return w.hide(path, value)
	}
	switch v := value.(type) {
	case json.Number:
		if w.copied(v.String()) {
			return w.hide(path, value)
		}
	case string:
		if document, ok := embedded(v); ok {
			if masked, changed := w.walk(position{}, path, document); changed {
				return string(encode(masked)), true
			}
		}
		if Evident(v) || w.copied(v) {
			return w.hide(path, value)
		}
	case []any:
		for i, item := range v {
			step := statefile.IntKey(i)
			if masked, hid := w.walk(at.into(step), append(path, step), item); hid {
				v[i], changed = masked, true
			}
		}
	case map[string]any:
		changed = w.walkObject(at, path, v)
	}
	return value, changed
}

func (w walker) walkObject(at position, path statefile.Path, object map[string]any) (changed bool) {
	pair := (object["value"] != nil || object["Value"] != nil) && namesSecret(object)
	for key, item := range object {
		if key == "type" && isDynamic(object) && isTypeConstraint(item) {
			continue
		}
		step := statefile.StringKey(key)
		inside := at.into(step)
		inside.named = inside.named || isValueField(key) && pair
		if masked, hid := w.walk(inside, append(path, step), item); hid {
			object[key], changed = masked, true
		}
	}
	return changed
}

// isTypeConstraint recognises a type such as ["object", {"password": "string"}], which holds no value.
func isTypeConstraint(value any) bool {
	parts, _ := value.([]any)
	if len(parts) != 2 {
		return false
	}
	kind, _ := parts[0].(string)
	return slices.Contains([]string{"object", "map", "list", "set", "tuple"}, kind)
}

func (w walker) hide(path statefile.Path, value any) (any, bool) {
	w.found(path, value)
	return Mask, true
}
