// Package tfschema reads provider schemas, which terraform-json only decodes. It hides the
// difference between nested blocks and nested attributes, since their values look alike.
package tfschema

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// Field is an attribute or a nested block. The zero Field is one that the schema lacks.
type Field struct {
	// Attribute is nil for a nested block.
	Attribute *tfjson.SchemaAttribute
	// Body describes the objects within, which Nesting arranges. It is nil for a plain attribute.
	Body    *tfjson.SchemaBlock
	Nesting tfjson.SchemaNestingMode
}

// Lookup finds a field of block, which may be nil.
func Lookup(block *tfjson.SchemaBlock, name string) Field {
	if block == nil {
		return Field{}
	}
	if attribute := block.Attributes[name]; attribute != nil {
		if nested := attribute.AttributeNestedType; nested != nil {
			return Field{attribute, &tfjson.SchemaBlock{Attributes: nested.Attributes}, nested.NestingMode}
		}
		return Field{Attribute: attribute}
	}
	switch nested := block.NestedBlocks[name]; {
	case nested == nil:
		return Field{}
	case nested.Block == nil:
		return Field{Body: &tfjson.SchemaBlock{}, Nesting: nested.NestingMode}
	default:
		return Field{Body: nested.Block, Nesting: nested.NestingMode}
	}
}

// Fields returns every field of block by name.
func Fields(block *tfjson.SchemaBlock) map[string]Field {
	fields := map[string]Field{}
	if block != nil {
		for name := range block.Attributes {
			fields[name] = Lookup(block, name)
		}
		for name := range block.NestedBlocks {
			fields[name] = Lookup(block, name)
		}
	}
	return fields
}

// Exists reports whether the schema has the field.
func (f Field) Exists() bool { return f.Attribute != nil || f.Body != nil }

// Type is the type by which Terraform decodes a stored block.
func Type(block *tfjson.SchemaBlock) cty.Type {
	types := map[string]cty.Type{}
	for name, field := range Fields(block) {
		if field.Exists() {
			types[name] = field.Type()
		}
	}
	return cty.Object(types)
}

// Type is the type by which Terraform decodes a field that exists.
func (f Field) Type() cty.Type {
	if f.Body == nil {
		return f.Attribute.AttributeType
	}
	t := Type(f.Body)
	switch f.Nesting {
	case tfjson.SchemaNestingModeList:
		t = cty.List(t)
	case tfjson.SchemaNestingModeSet:
		t = cty.Set(t)
	case tfjson.SchemaNestingModeMap:
		t = cty.Map(t)
	}
	// Blocks that hold a dynamic value may differ in type, which no collection allows.
	if f.Attribute == nil && t.IsCollectionType() && t.HasDynamicTypes() {
		return cty.DynamicPseudoType
	}
	return t
}

// Cursor follows the names of a path through a schema. Positions in lists and sets do not move it.
// The zero Cursor describes nothing.
type Cursor struct {
	body  *tfjson.SchemaBlock
	keyed bool // a map's key comes before the next field
}

// Top is the cursor at the top of a resource type, which may be nil.
func Top(schema *tfjson.Schema) Cursor {
	if schema == nil {
		return Cursor{}
	}
	return Cursor{body: schema.Block}
}

// AtKey reports whether the next name is the key of a map of objects, and not a field.
func (c Cursor) AtKey() bool { return c.keyed }

// Into steps over a name, and returns the field that it names, if any.
func (c Cursor) Into(name string) (Cursor, Field) {
	if c.keyed {
		return Cursor{body: c.body}, Field{}
	}
	field := Lookup(c.body, name)
	return Cursor{field.Body, field.Nesting == tfjson.SchemaNestingModeMap}, field
}
