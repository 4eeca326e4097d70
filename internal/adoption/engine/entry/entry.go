// Package entry holds one object of a state, apart from any state.
package entry

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Entry is an object of a version 4 state and the provider configuration that manages it.
type Entry struct {
	Provider string
	text     json.RawMessage // as Terraform wrote it, before any edit of fields
	fields   attr.Object

	hadDependencies bool // in text
}

// New makes an entry from attributes in their stored form.
func New(provider string, schemaVersion uint64, attributes any) *Entry {
	text := fmt.Appendf(nil, `{"schema_version":%d,"sensitive_attributes":[]}`, schemaVersion)
	return &Entry{provider, text, attr.Object{"attributes": attributes}, false}
}

// Of copies a stored object.
func Of(stored *statefile.Object) (*Entry, error) {
	decoded, err := attr.Decode(stored.JSON())
	fields, _ := decoded.(attr.Object)
	return &Entry{stored.Provider(), stored.JSON(), fields, fields["dependencies"] != nil}, err
}

// With is a copy for another object of the same type. It has an identity only if e has one.
func (e *Entry) With(attributes attr.Object, identity any) *Entry {
	fields := attr.Clone(e.fields)
	fields["attributes"] = attributes
	if fields["identity"] != nil {
		fields["identity"] = identity
	}
	return &Entry{e.Provider, e.text, fields, e.hadDependencies}
}

// SharesBookkeeping reports whether two entries differ in nothing but their attributes and their identities.
func (e *Entry) SharesBookkeeping(other *Entry) bool {
	return attr.Equal(e.With(nil, nil).fields, other.With(nil, nil).fields)
}

// Attributes returns the stored attributes, to read or to edit in place.
func (e *Entry) Attributes() attr.Object {
	attributes, _ := e.fields["attributes"].(attr.Object)
	return attributes
}

// Identity returns the resource identity, or nil.
func (e *Entry) Identity() any { return e.fields["identity"] }

// Dependencies lists the resources that the object was recorded to depend on.
func (e *Entry) Dependencies() (names []string) {
	attr.Leaves(e.fields["dependencies"], func(_ statefile.Path, leaf any) {
		if name, ok := leaf.(string); ok {
			names = append(names, name)
		}
	})
	return names
}

// ReplaceDependencies replaces them. Like Terraform, it adds no empty list.
func (e *Entry) ReplaceDependencies(names []string) {
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = name
	}
	e.fields["dependencies"] = list
	if len(names) == 0 && !e.hadDependencies {
		delete(e.fields, "dependencies")
	}
}

// TakeOrdering copies what Terraform records about the order of operations, and reports whether it differed.
func (e *Entry) TakeOrdering(from *Entry) bool {
	changed := !slices.Equal(e.Dependencies(), from.Dependencies())
	e.ReplaceDependencies(from.Dependencies())
	const name = "create_before_destroy"
	if v, ok := from.fields[name]; ok && !attr.Equal(v, e.fields[name]) {
		e.fields[name] = v
		changed = true
	}
	return changed
}

// Marks lists the paths marked sensitive.
func (e *Entry) Marks() []statefile.Path {
	stored, _ := e.fields["sensitive_attributes"].([]any)
	var marks []statefile.Path
	for _, steps := range stored {
		steps, _ := steps.([]any)
		var path statefile.Path
		for _, step := range steps {
			key := attr.Get(step, attr.Top("value"))
			if typed, ok := key.(attr.Object); ok {
				key = typed["value"]
			}
			if number, ok := key.(json.Number); ok {
				i, _ := strconv.Atoi(number.String())
				path = attr.Element(path, i)
			} else if name, ok := key.(string); ok {
				path = attr.Member(path, name)
			}
		}
		marks = append(marks, path)
	}
	return marks
}

// SetMarks replaces the sensitive paths, and reports whether they differed.
// isMap tells a map from an object, whose members are spelled differently.
func (e *Entry) SetMarks(marks []statefile.Path, isMap func(statefile.Path) bool) bool {
	stored := make([]any, len(marks))
	for i, path := range marks {
		stored[i] = attr.Decoded(attr.Mark(path, isMap))
	}
	if slices.EqualFunc(marks, e.Marks(), slices.Equal) {
		return false
	}
	e.fields["sensitive_attributes"] = stored
	return true
}

// AddTo stores the entry at addr.
func (e *Entry) AddTo(editor *statefile.Editor, addr statefile.Addr) error {
	resource := struct {
		Mode      statefile.Mode    `json:"mode"`
		Type      string            `json:"type"`
		Name      string            `json:"name"`
		Provider  string            `json:"provider,omitempty"`
		Instances []json.RawMessage `json:"instances"`
	}{Mode: addr.Mode, Type: addr.Type, Name: addr.Name, Instances: []json.RawMessage{e.text}}
	if e.fields["provider"] == nil { // OpenTofu can bind each instance to a provider of its own.
		resource.Provider = e.Provider
	}
	if err := add(editor, addr, attr.Object{"version": 4, "serial": 0, "resources": []any{resource}}); err != nil {
		return err
	}
	original, _ := attr.Decode(e.text) // add has parsed it.
	for _, name := range attr.Keys(e.fields) {
		if attr.Equal(e.fields[name], attr.Get(original, attr.Top(name))) {
			continue
		}
		if err := editor.SetField(statefile.Ref{Addr: addr}, statefile.Path{statefile.StringKey(name)}, json.RawMessage(encode(e.fields[name]))); err != nil {
			return err
		}
	}
	return nil
}

// add copies the only object of a state to addr.
func add(editor *statefile.Editor, addr statefile.Addr, state attr.Object) error {
	text, err := json.Marshal(state)
	if err != nil {
		return err
	}
	parsed, err := statefile.Parse(text)
	if err != nil {
		return err
	}
	return editor.Add(statefile.Ref{Addr: addr}, parsed.Objects()[0])
}

// encode writes a tree with its keys in Terraform's order.
func encode(v any) jsonspan.Value {
	text, _ := json.Marshal(valueFirst(v)) // It holds only decoded JSON.
	return jsonspan.Sorted(text)
}

type typed struct {
	Value any `json:"value"`
	Type  any `json:"type"`
}

// valueFirst keeps Terraform's one exception to sorted keys: a value comes before its type.
func valueFirst(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = valueFirst(item)
		}
		return list
	case attr.Object:
		inner, isDynamic := attr.Unwrap(v)
		if isDynamic && inner != nil {
			return typed{inner, v["type"]}
		}
		object := make(attr.Object, len(v))
		for key, item := range v {
			object[key] = valueFirst(item)
		}
		return object
	}
	return v
}
