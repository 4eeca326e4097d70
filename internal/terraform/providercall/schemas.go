package providercall

import (
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// Schemas are a provider's own account of its types, which has the lists and identities that OpenTofu does not report.
// Each is decoded when it is asked for.
type Schemas struct {
	protocol                                  int
	provider                                  plugin.Message
	resources, dataSources, lists, identities map[string]plugin.Message
}

// NewSchemas indexes the responses about a provider's types and their identities.
func NewSchemas(protocol int, types, identities plugin.Message) *Schemas {
	return &Schemas{
		protocol:    protocol,
		provider:    types.Get(plugin.ProviderSchema),
		resources:   mapIn(types, plugin.ResourceSchemas),
		dataSources: mapIn(types, plugin.DataSourceSchemas),
		lists:       mapIn(types, plugin.ListSchemas),
		identities:  mapIn(identities, plugin.IdentitySchemas),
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

// ResourceTypes are in order.
func (s *Schemas) ResourceTypes() []string { return slices.Sorted(maps.Keys(s.resources)) }

// Resource is nil for a type that the provider lacks, and so are DataSource, ListBlock and Identity.
func (s *Schemas) Resource(typeName string) *tfjson.Schema { return s.schema(s.resources[typeName]) }

// DataSource is the schema of a data source.
func (s *Schemas) DataSource(typeName string) *tfjson.Schema {
	return s.schema(s.dataSources[typeName])
}

// ListBlock is the schema of the arguments with which a type is listed.
func (s *Schemas) ListBlock(typeName string) *tfjson.Schema { return s.schema(s.lists[typeName]) }

// Identity is the schema of a type's resource identity.
func (s *Schemas) Identity(typeName string) *tfjson.IdentitySchema {
	const (
		version, attributes                            = 1, 2
		name, valueType, required, optional, described = 1, 2, 3, 4, 5
	)
	encoded := s.identities[typeName]
	if encoded == nil {
		return nil
	}
	identity := &tfjson.IdentitySchema{Version: encoded.Number(version), Attributes: map[string]*tfjson.IdentityAttribute{}}
	for attribute := range encoded.All(attributes) {
		t, _ := ctyjson.UnmarshalType(attribute.Get(valueType)) // Terraform refuses a provider whose types are damaged.
		identity.Attributes[string(attribute.Get(name))] = &tfjson.IdentityAttribute{
			IdentityType:      t,
			Description:       string(attribute.Get(described)),
			RequiredForImport: attribute.Number(required) != 0,
			OptionalForImport: attribute.Number(optional) != 0,
		}
	}
	return identity
}

// All decodes what `terraform providers schema` reports of the types.
func (s *Schemas) All() *tfjson.ProviderSchema {
	return &tfjson.ProviderSchema{
		ResourceSchemas:         decodeEach(s.resources, s.Resource),
		DataSourceSchemas:       decodeEach(s.dataSources, s.DataSource),
		ListResourceSchemas:     decodeEach(s.lists, s.ListBlock),
		ResourceIdentitySchemas: decodeEach(s.identities, s.Identity),
	}
}

func decodeEach[T any](encoded map[string]plugin.Message, decode func(typeName string) T) map[string]T {
	decoded := make(map[string]T, len(encoded))
	for typeName := range encoded {
		decoded[typeName] = decode(typeName)
	}
	return decoded
}

func (s *Schemas) schema(encoded plugin.Message) *tfjson.Schema {
	const version, block = 1, 2
	if encoded == nil {
		return nil
	}
	return &tfjson.Schema{Version: encoded.Number(version), Block: s.block(encoded.Get(block))}
}

func (s *Schemas) block(encoded plugin.Message) *tfjson.SchemaBlock {
	const (
		attributes, blocks, description, descriptionKind, deprecated = 2, 3, 4, 5, 6
		name, body, nesting, fewest, most                            = 1, 2, 3, 4, 5
	)
	block := &tfjson.SchemaBlock{
		Attributes:      s.attributes(encoded, attributes),
		NestedBlocks:    map[string]*tfjson.SchemaBlockType{},
		Description:     string(encoded.Get(description)),
		DescriptionKind: descriptionKinds[encoded.Number(descriptionKind)],
		Deprecated:      encoded.Number(deprecated) != 0,
	}
	for nested := range encoded.All(blocks) {
		block.NestedBlocks[string(nested.Get(name))] = &tfjson.SchemaBlockType{
			Block:       s.block(nested.Get(body)),
			NestingMode: nestingModes[nested.Number(nesting)],
			MinItems:    nested.Number(fewest),
			MaxItems:    nested.Number(most),
		}
	}
	return block
}

func (s *Schemas) attributes(owner plugin.Message, number protowire.Number) map[string]*tfjson.SchemaAttribute {
	const name = 1
	attributes := map[string]*tfjson.SchemaAttribute{}
	for encoded := range owner.All(number) {
		attributes[string(encoded.Get(name))] = s.attribute(encoded)
	}
	return attributes
}

func (s *Schemas) attribute(encoded plugin.Message) *tfjson.SchemaAttribute {
	const (
		valueType, description, required, optional, computed = 2, 3, 4, 5, 6
		sensitive, descriptionKind, deprecated, nestedType   = 7, 8, 9, 10
		nestedAttributes, nesting                            = 1, 3
	)
	writeOnly := protowire.Number(11)
	if s.protocol == 5 {
		writeOnly = 10 // That protocol has no nested types.
	}
	attribute := &tfjson.SchemaAttribute{
		Description:     string(encoded.Get(description)),
		DescriptionKind: descriptionKinds[encoded.Number(descriptionKind)],
		Required:        encoded.Number(required) != 0,
		Optional:        encoded.Number(optional) != 0,
		Computed:        encoded.Number(computed) != 0,
		Sensitive:       encoded.Number(sensitive) != 0,
		Deprecated:      encoded.Number(deprecated) != 0,
		WriteOnly:       encoded.Number(writeOnly) != 0,
	}
	if plain := encoded.Get(valueType); len(plain) > 0 {
		attribute.AttributeType, _ = ctyjson.UnmarshalType(plain) // Terraform refuses a provider whose types are damaged.
		return attribute
	}
	nested := encoded.Get(nestedType)
	attribute.AttributeNestedType = &tfjson.SchemaNestedAttributeType{
		Attributes:  s.attributes(nested, nestedAttributes),
		NestingMode: nestingModes[nested.Number(nesting)],
	}
	return attribute
}

var (
	descriptionKinds = map[uint64]tfjson.SchemaDescriptionKind{0: tfjson.SchemaDescriptionKindPlain, 1: tfjson.SchemaDescriptionKindMarkdown}
	nestingModes     = map[uint64]tfjson.SchemaNestingMode{
		1: tfjson.SchemaNestingModeSingle, 2: tfjson.SchemaNestingModeList, 3: tfjson.SchemaNestingModeSet,
		4: tfjson.SchemaNestingModeMap, 5: tfjson.SchemaNestingModeGroup,
	}
)
