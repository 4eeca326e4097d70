package providercall

import (
	"encoding/json"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// schemas are still encoded, by type. They come from the provider itself, since OpenTofu reports neither lists nor identities.
type schemas struct {
	resources, lists, identities map[string]plugin.Message
}

// The fields of a schema.
const (
	schemaBlock                                   = 2
	blockAttributes, blockBlocks                  = 2, 3
	attributeName, attributeType, attributeNested = 1, 2, 10
	nestedAttributes, nestedBlock, nesting        = 1, 2, 3
	identityAttributes                            = 2
)

func indexSchemas(types, identities plugin.Message) schemas {
	return schemas{
		resources:  mapIn(types, plugin.ResourceSchemas),
		lists:      mapIn(types, plugin.ListSchemas),
		identities: mapIn(identities, plugin.IdentitySchemas),
	}
}

func mapIn(response plugin.Message, number protowire.Number) map[string]plugin.Message {
	const key, value = 1, 2
	entries := map[string]plugin.Message{}
	for entry := range response.All(number) {
		entries[string(entry.Get(key))] = entry.Get(value)
	}
	return entries
}

func (s schemas) object(typeName string, state, identity plugin.Message) (object Object, err error) {
	const identityData = 1
	object.Type = typeName
	object.Attributes, err = inJSON(state, blockType(s.resources[typeName].Get(schemaBlock)))
	if err != nil {
		return object, fmt.Errorf("cannot read the %s that the provider gave: %w", typeName, err)
	}
	if string(object.Attributes) == "null" {
		return object, ErrAbsent
	}
	if identity != nil {
		object.Identity, err = inJSON(identity.Get(identityData), cty.Object(attributeTypes(s.identities[typeName], identityAttributes)))
	}
	return object, err
}

func inJSON(dynamic plugin.Message, t cty.Type) (json.RawMessage, error) {
	if dynamic.Get(plugin.InMsgpack) == nil {
		return json.RawMessage("null"), nil
	}
	value, err := ctymsgpack.Unmarshal(dynamic.Get(plugin.InMsgpack), t)
	if err != nil {
		return nil, err
	}
	return ctyjson.Marshal(cty.UnknownAsNull(value), t)
}

// emptyListBlock is the configuration of a list block with no arguments.
func (s schemas) emptyListBlock(typeName string) (plugin.Message, error) {
	schema, listable := s.lists[typeName]
	if !listable {
		return nil, fmt.Errorf("the provider cannot list %s", typeName)
	}
	t := blockType(schema.Get(schemaBlock))
	values := map[string]cty.Value{}
	for name, member := range t.AttributeTypes() {
		values[name] = cty.NullVal(member)
	}
	encoded, err := ctymsgpack.Marshal(cty.ObjectVal(values), t)
	return plugin.Message{}.With(plugin.InMsgpack, encoded), err
}

func blockType(block plugin.Message) cty.Type {
	types := attributeTypes(block, blockAttributes)
	for nested := range block.All(blockBlocks) {
		element := blockType(nested.Get(nestedBlock))
		collected := collectionOf(element, nested.Number(nesting))
		// Blocks whose values may differ in type make a tuple or an object.
		if element.HasDynamicTypes() && (collected.IsListType() || collected.IsMapType()) {
			collected = cty.DynamicPseudoType
		}
		types[string(nested.Get(attributeName))] = collected
	}
	return cty.Object(types)
}

func attributeTypes(owner plugin.Message, number protowire.Number) map[string]cty.Type {
	types := map[string]cty.Type{}
	for attribute := range owner.All(number) {
		name := string(attribute.Get(attributeName))
		t, err := ctyjson.UnmarshalType(attribute.Get(attributeType))
		if err != nil { // It has attributes of its own instead.
			nested := attribute.Get(attributeNested)
			t = collectionOf(cty.Object(attributeTypes(nested, nestedAttributes)), nested.Number(nesting))
		}
		types[name] = t
	}
	return types
}

func collectionOf(element cty.Type, mode uint64) cty.Type {
	const asList, asSet, asMap = 2, 3, 4
	switch mode {
	case asList:
		return cty.List(element)
	case asSet:
		return cty.Set(element)
	case asMap:
		return cty.Map(element)
	}
	return element
}
