package entry

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/flatmap"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Flat is one object of a version 1 to 3 state, spelled as in version 3.
type Flat struct {
	Type      string   `json:"type"`
	DependsOn []string `json:"depends_on"`
	Primary   struct {
		ID         string            `json:"id"`
		Attributes map[string]string `json:"attributes"`
		Meta       json.RawMessage   `json:"meta"`
		Tainted    bool              `json:"tainted"`
	} `json:"primary"`
	Deposed  []struct{} `json:"deposed"`
	Provider string     `json:"provider"`
}

// NewFlat flattens values. A set gets positions for keys; providers hash it anew.
func NewFlat(resourceType, provider string, values attr.Object) *Flat {
	f := &Flat{Type: resourceType, Provider: provider, DependsOn: []string{}, Deposed: []struct{}{}}
	f.Primary.Attributes = map[string]string{}
	f.Primary.Meta = json.RawMessage("{}")
	for _, name := range attr.Keys(values) {
		f.Set(name, values[name])
	}
	return f
}

// FlatOf copies an object of a state that Terraform 0.11 wrote.
func FlatOf(state *statefile.State, stored *statefile.Object) *Flat {
	addr := stored.Addr()
	f := NewFlat(addr.Type, stored.Provider(), nil)
	f.Primary.ID = stored.ID()
	f.Primary.Attributes = FlatAttributes(stored)
	if meta := jsonspan.Value(stored.JSON()).Field("meta"); !meta.IsNull() {
		f.Primary.Meta = json.RawMessage(meta)
	}
	key := addr.Type + "." + addr.Name
	if index, counted := addr.Key.Int(); counted {
		key += "." + strconv.Itoa(index)
	}
	f.DependsOn = append(f.DependsOn, legacyModule(state, addr.Module).Field("resources").Key(key).Field("depends_on").Strings()...)
	return f
}

// FlatAttributes returns an object's flatmap as it is stored.
func FlatAttributes(stored *statefile.Object) map[string]string {
	return flatmap.Read(jsonspan.Value(stored.JSON()).Field("attributes"))
}

// FlatOutputs returns the values of a module's outputs in a state that Terraform 0.11 wrote.
func FlatOutputs(state *statefile.State, module statefile.Module) attr.Object {
	outputs := attr.Object{}
	for name, output := range legacyModule(state, module).Field("outputs").Members() {
		outputs[name], _ = attr.Decode(output.Field("value")) // The state has been validated.
	}
	return outputs
}

func legacyModule(state *statefile.State, module statefile.Module) jsonspan.Value {
	path := []string{"root"}
	for _, step := range module.Steps() {
		path = append(path, step.Name)
	}
	document, _ := jsonspan.Parse(state.Text()) // The state has been validated.
	for stored := range document.Field("modules").Elements() {
		if slices.Equal(stored.Field("path").Strings(), path) {
			return stored
		}
	}
	return nil
}

// Set writes a value under a flatmap key.
func (f *Flat) Set(key string, v any) {
	tree := flatmap.Parse(nil)
	tree.Become(jsonspan.Wrap(key, encode(v)), "%")
	maps.DeleteFunc(f.Primary.Attributes, func(stored, _ string) bool { return strings.HasPrefix(stored, key+".") })
	maps.Copy(f.Primary.Attributes, tree.Flatten())
	if key == "id" {
		f.Primary.ID = f.Primary.Attributes[key]
	}
}

// AddTo stores the object at addr, in the version of the editor's state.
func (f *Flat) AddTo(editor *statefile.Editor, addr statefile.Addr) error {
	root := attr.Object{"path": []string{"root"}, "resources": map[string]*Flat{addr.Type + "." + addr.Name: f}}
	return add(editor, addr, attr.Object{"version": 3, "serial": 0, "modules": []any{root}})
}
