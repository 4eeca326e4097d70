package secret

import (
	"encoding/json"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Policy masks a value that is marked in the state, sensitive in the schema, named like a secret,
// plainly a secret, or a copy of another secret. The zero Policy masks, with the built-in table for a schema.
type Policy struct {
	Reveal bool // mask nothing
	// Schema returns an object's schema, or nil. It may be nil itself.
	Schema func(*statefile.Object) *tfjson.Schema
	// Hidden count as marked in every object.
	Hidden []statefile.Path
	// Marked, if not nil, holds the secrets of other objects.
	Marked *Marked
}

// Schemas is a Policy's Schema that asks lookUp once for each type.
func Schemas(lookUp func(mode statefile.Mode, source, name string) *tfjson.Schema) func(*statefile.Object) *tfjson.Schema {
	type key struct {
		provider, name string
		mode           statefile.Mode
	}
	var mu sync.Mutex
	known := map[key]*tfjson.Schema{}
	return func(o *statefile.Object) *tfjson.Schema {
		k := key{o.Provider(), o.Addr().Type, o.Addr().Mode}
		mu.Lock()
		defer mu.Unlock()
		if schema, ok := known[k]; ok {
			return schema
		}
		address, err := provideraddr.Stored(k.provider, k.name)
		if err != nil {
			address, _ = provideraddr.Stored("", k.name) // The type's default provider is the best guess.
		}
		known[k] = lookUp(k.mode, address.Source(), k.name)
		return known[k]
	}
}

// For returns the Masker of an object. It reads the object when first asked, so keep it while working on o.
func (p Policy) For(o *statefile.Object) *Masker { return &Masker{policy: p, object: o} }

// ForOutput is For for an output, which has no Attributes and no ID.
func (p Policy) ForOutput(output statefile.Output) *Masker {
	return &Masker{policy: p, output: &output, stored: storedValue{value: jsonspan.Value(output.Value)}}
}

// Output returns an output's value, masked.
func (p Policy) Output(output statefile.Output) json.RawMessage {
	return p.ForOutput(output).Value(nil, output.Value)
}

func (p Policy) top(o *statefile.Object, marks []statefile.Path) position {
	at := top(o.Addr(), newPathTree(marks, p.Hidden))
	if p.Schema != nil {
		at.schema = tfschema.Top(p.Schema(o))
	}
	return at
}

func outputTop(output statefile.Output) position {
	return position{declared: output.Sensitive, name: output.Name, naming: namingOf(output.Name)}
}
