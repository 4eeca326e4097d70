package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/flatmap"
)

// The order in which Terraform writes an object's fields.
var (
	instanceOrder = []string{
		"index_key", "status", "deposed", "provider", "schema_version", "attributes", "attributes_flat", "sensitive_attributes",
		"identity_schema_version", "identity", "private", "dependencies", "depends_on", "create_before_destroy", "skip_destroy",
	}
	legacyObjectOrder = []string{"id", "attributes", "meta", "tainted"}
)

func (o *Object) fieldOrder() []string {
	if o.version < 4 {
		return legacyObjectOrder
	}
	return instanceOrder
}

func (e *Editor) styleOf(o *Object) jsonspan.Style { return e.base.style.At(int(o.depth)) }

// setText replaces the text of an object that is not yet shared, and reads it again.
func (o *Object) setText(text jsonspan.Value) error {
	if o.version < 4 {
		o.readLegacy(text)
		return nil
	}
	return o.readInstance(jsonspan.NewCursor(text), text)
}

// withField returns o with one field set to text that is already laid out. It must not be a bad index_key.
func (e *Editor) withField(o *Object, name string, value jsonspan.Value) *Object {
	edited := *o
	_ = edited.setText(e.styleOf(o).SetField(o.text, name, value, o.fieldOrder()))
	return &edited
}

// relabel returns o under another address and deposed key.
func (e *Editor) relabel(o *Object, to Ref) *Object {
	if o.version == 4 && o.ref.Addr.Key != to.Addr.Key {
		var key jsonspan.Value
		if text, ok := to.Addr.Key.Text(); ok {
			key = jsonspan.Quote(text)
		} else if !to.Addr.Key.IsZero() {
			key = jsonspan.Value(to.Addr.Key.name())
		}
		o = e.withField(o, "index_key", key)
	}
	if o.version == 4 && o.ref.Deposed != to.Deposed {
		o = e.withField(o, "deposed", quoteUnlessEmpty(to.Deposed))
	}
	moved := *o
	moved.ref = to
	return &moved
}

func quoteUnlessEmpty(text string) jsonspan.Value {
	if text == "" {
		return nil
	}
	return jsonspan.Quote(text)
}

// update replaces the object at ref by what change makes of it.
func (e *Editor) update(ref Ref, change func(*Object) (*Object, error)) error {
	o, err := e.existing(ref)
	if err != nil {
		return err
	}
	if o, err = change(o); err != nil {
		return fmt.Errorf("%s: %w", ref, err)
	}
	e.put(o)
	return nil
}

// SetTainted marks an object for replacement, or clears the mark.
func (e *Editor) SetTainted(ref Ref, tainted bool) error {
	return e.update(ref, func(o *Object) (*Object, error) {
		if o.tainted == tainted {
			return o, nil
		}
		return e.withTaint(o, tainted), nil
	})
}

func (e *Editor) withTaint(o *Object, tainted bool) *Object {
	switch {
	case o.version == 4 && tainted:
		return e.withField(o, "status", jsonspan.Quote("tainted"))
	case o.version == 4:
		return e.withField(o, "status", nil)
	case o.version > 1:
		return e.withField(o, "tainted", fmt.Append(nil, tainted))
	}
	edited := *o
	edited.tainted = tainted
	return &edited
}

// SetAttribute sets the value at path, making the maps and lists on the way. It checks nothing
// against a schema. In a flatmap, values become strings, null removes, and sizes are kept right.
func (e *Editor) SetAttribute(ref Ref, path Path, value json.RawMessage) error {
	parsed, err := parseValue(value)
	if err != nil {
		return err
	}
	return e.update(ref, func(o *Object) (*Object, error) { return e.withAttribute(o, path, parsed) })
}

// UnsetAttribute removes the member or element at path.
func (e *Editor) UnsetAttribute(ref Ref, path Path) error {
	return e.update(ref, func(o *Object) (*Object, error) { return e.withAttribute(o, path, nil) })
}

func parseValue(value json.RawMessage) (jsonspan.Value, error) {
	parsed, err := jsonspan.Parse(value)
	if err != nil {
		return nil, fmt.Errorf("the value is not JSON: %w", err)
	}
	return jsonspan.Sorted(parsed), nil
}

func (e *Editor) withAttribute(o *Object, path Path, value jsonspan.Value) (*Object, error) {
	path, present := o.resolve(path)
	switch {
	case len(path) == 0 && value.Kind() != jsonspan.Object:
		return nil, errors.New("the attributes must be an object")
	case value == nil && present == nil:
		return nil, fmt.Errorf("%s is %w", path, ErrNotFound)
	case value != nil && present != nil && string(jsonspan.Sorted(present)) == string(value):
		return o, nil
	}
	style := e.styleOf(o).In()
	if o.flat {
		style = jsonspan.Style{}
	}
	attributes, err := setPath(style, jsonspan.Value(o.Attributes()), path, 0, value)
	if err != nil {
		return nil, err
	}
	if !o.flat {
		return e.withField(o, "attributes", attributes), nil
	}
	return e.withFlatmap(o, func(tree *flatmap.Node) { tree.Become(attributes, e.mapSizeKey()) }), nil
}

func (e *Editor) mapSizeKey() string {
	if e.base.version < 3 {
		return "#"
	}
	return "%"
}

// withFlatmap rewrites only the keys that change alters.
func (e *Editor) withFlatmap(o *Object, change func(*flatmap.Node)) *Object {
	tree := flatmap.Parse(o.flatAttributes())
	before := tree.Flatten()
	change(tree)
	after := tree.Flatten()

	changed := map[string]jsonspan.Value{}
	for key := range before {
		if _, kept := after[key]; !kept {
			changed[key] = nil
		}
	}
	for key, value := range after {
		if old, had := before[key]; !had || old != value {
			changed[key] = jsonspan.Quote(value)
		}
	}
	stored := e.styleOf(o).In().SetKeys(o.attributes, changed)
	if o.version == 4 {
		return e.withField(o, "attributes_flat", stored)
	}
	if after["id"] != before["id"] {
		o = e.withField(o, "id", jsonspan.Quote(after["id"]))
	}
	return e.withField(o, "attributes", stored)
}

// convertLegacy respells an object from one of versions 1 to 3 for another.
func (e *Editor) convertLegacy(o *Object) {
	tainted := o.tainted
	o.version = uint8(e.base.version)
	converted := e.withFlatmap(o, func(tree *flatmap.Node) { tree.RespellMaps(e.mapSizeKey()) })
	if o.version == 1 {
		// Version 1 has no flag for a taint, and only strings in meta.
		var kept []jsonspan.Member
		for _, member := range o.text.Field("meta").SortedMembers() {
			if text := member.Value.Scalar(); text != "" {
				kept = append(kept, jsonspan.Member{Key: member.Key, Value: jsonspan.Quote(text)})
			}
		}
		converted = e.withField(e.withField(converted, "tainted", nil), "meta", e.styleOf(o).In().Format(jsonspan.NewObject(kept...)))
	}
	*o = *e.withTaint(converted, tainted)
}

// SetField sets a value by its path in the object's JSON, such as schema_version or identity.name.
// A nil value removes it. An empty path replaces the whole object, whose key must stay the same.
func (e *Editor) SetField(ref Ref, path Path, value json.RawMessage) error {
	var parsed jsonspan.Value
	if value != nil {
		var err error
		if parsed, err = jsonspan.Parse(value); err != nil {
			return fmt.Errorf("the value is not JSON: %w", err)
		}
		parsed = jsonspan.Escaped(parsed)
	}
	return e.update(ref, func(o *Object) (*Object, error) {
		text, err := e.textWithField(o, path, parsed)
		if err != nil {
			return nil, err
		}
		edited := *o
		if err := edited.setText(text); err != nil {
			return nil, err
		}
		if edited.ref != o.ref {
			return nil, errors.New("its key or deposed key would change; move it instead")
		}
		edited.ownDependencies = o.ownDependencies || string(edited.dependencies) != string(o.dependencies)
		return &edited, nil
	})
}

func (e *Editor) textWithField(o *Object, path Path, value jsonspan.Value) (jsonspan.Value, error) {
	style := e.styleOf(o)
	if len(path) == 0 {
		if value.Kind() != jsonspan.Object {
			return nil, errors.New("an instance must be a JSON object")
		}
		return style.Format(value), nil
	}
	name := strings.ToLower(path[0].name())
	stored := o.text.Field(name)
	rest, present := resolve(part{Value: stored}, path[1:])
	if value == nil && present == nil {
		return nil, fmt.Errorf("%s is %w", path, ErrNotFound)
	}
	field, err := setPath(style.In(), stored, append(path[:1:1], rest...), 1, value)
	if err != nil {
		return nil, err
	}
	return style.SetField(o.text, name, field, o.fieldOrder()), nil
}
