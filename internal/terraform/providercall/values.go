package providercall

import (
	"encoding/json"
	"fmt"
	"maps"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// Arguments are those of a block, as JSON decodes them. A nested block is a list of objects.
type Arguments = map[string]any

// identityData is the field of an identity that holds its value.
const identityData = 1

// valueTypes are what the values of one resource type are decoded by.
type valueTypes struct{ state, identity cty.Type }

func (p *Provider) typesOf(typeName string) (valueTypes, error) {
	if known, cached := p.types.Load(typeName); cached {
		types, _ := known.(valueTypes)
		return types, nil
	}
	resource := p.Resource(typeName)
	if resource == nil {
		return valueTypes{}, fmt.Errorf("the provider has no resource type %s", typeName)
	}
	identity := map[string]cty.Type{}
	if declared := p.Identity(typeName); declared != nil {
		for name, attribute := range declared.Attributes {
			identity[name] = attribute.IdentityType
		}
	}
	types := valueTypes{state: tfschema.Type(resource.Block), identity: cty.Object(identity)}
	p.types.Store(typeName, types)
	return types, nil
}

func (p *Provider) object(typeName string, state, identity plugin.Message) (Object, error) {
	object := Object{Type: typeName}
	types, err := p.typesOf(typeName)
	if err != nil {
		return object, err
	}
	if object.Attributes, err = decode(state, types.state); err != nil {
		return object, fmt.Errorf("cannot read the %s that the provider gave: %w", typeName, err)
	}
	if object.Identity, err = decode(identity.Get(identityData), types.identity); err != nil {
		return object, fmt.Errorf("cannot read the identity of the %s that the provider gave: %w", typeName, err)
	}
	return object, nil
}

// decode is nil for a value that is null.
func decode(dynamic plugin.Message, t cty.Type) (json.RawMessage, error) {
	if dynamic.Get(plugin.InMsgpack) == nil {
		return nil, nil
	}
	value, err := ctymsgpack.Unmarshal(dynamic.Get(plugin.InMsgpack), t)
	if err != nil || value.IsNull() {
		return nil, err
	}
	return ctyjson.Marshal(cty.UnknownAsNull(value), t)
}

// encode leaves null what the arguments lack.
func encode(arguments Arguments, t cty.Type) (plugin.Message, error) {
	text, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	value, err := ctyjson.Unmarshal(text, t)
	if err != nil {
		return nil, err
	}
	encoded, err := ctymsgpack.Marshal(value, t)
	return plugin.Message{}.With(plugin.InMsgpack, encoded), err
}

// encodeBlock gives a block as Terraform does, in which a nested one that is left out is an empty collection.
func encodeBlock(arguments Arguments, block *tfjson.SchemaBlock) (plugin.Message, error) {
	whole := Arguments{}
	for name, field := range tfschema.Fields(block) {
		if t := field.Type(); field.Attribute == nil && (t.IsListType() || t.IsSetType()) {
			whole[name] = []any{}
		}
	}
	maps.Copy(whole, arguments)
	return encode(whole, tfschema.Type(block))
}

// BlockIn gives the provider block of a request to configure the provider, if it has every value.
// With one missing, the provider would fall back on its defaults.
func (s *Schemas) BlockIn(configure plugin.Message) (block json.RawMessage, isKnown bool) {
	const config = 2
	t := cty.EmptyObject
	if schema := s.schema(s.provider); schema != nil {
		t = tfschema.Type(schema.Block)
	}
	value, err := ctymsgpack.Unmarshal(configure.Get(config).Get(plugin.InMsgpack), t)
	if err != nil || !value.IsWhollyKnown() {
		return nil, false
	}
	block, _ = ctyjson.Marshal(value, t) // A block that JSON cannot hold is nil, and the provider works all the same.
	return block, true
}
