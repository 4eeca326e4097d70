package checkup

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// strangers finds the members of an object, and of its nested blocks and attributes, that a schema lacks.
func strangers(at statefile.Path, object jsonspan.Value, attributes map[string]*tfjson.SchemaAttribute, blocks map[string]*tfjson.SchemaBlockType) (paths []statefile.Path) {
	for name, value := range object.Members() {
		attribute, block := attributes[name], blocks[name]
		if attribute != nil && attribute.AttributeNestedType == nil {
			continue
		}
		path := append(slices.Clip(at), statefile.StringKey(name))
		switch {
		case attribute != nil:
			nested := attribute.AttributeNestedType
			eachNested(path, value, nested.NestingMode, func(path statefile.Path, item jsonspan.Value) {
				paths = append(paths, strangers(path, item, nested.Attributes, nil)...)
			})
		case block == nil:
			paths = append(paths, path)
		case block.Block != nil:
			eachNested(path, value, block.NestingMode, func(path statefile.Path, item jsonspan.Value) {
				paths = append(paths, strangers(path, item, block.Block.Attributes, block.Block.NestedBlocks)...)
			})
		}
	}
	return paths
}

func eachNested(at statefile.Path, value jsonspan.Value, mode tfjson.SchemaNestingMode, visit func(statefile.Path, jsonspan.Value)) {
	at = slices.Clip(at)
	switch mode {
	case tfjson.SchemaNestingModeSingle, tfjson.SchemaNestingModeGroup:
		visit(at, value)
	case tfjson.SchemaNestingModeMap:
		// A map of blocks with a dynamic attribute is stored as a {value, type} pair.
		if value.Key("type").Kind() == jsonspan.Array {
			return
		}
		for key, item := range value.Members() {
			visit(append(at, statefile.StringKey(key)), item)
		}
	default:
		i := 0
		for item := range value.Elements() {
			visit(append(at, statefile.IntKey(i)), item)
			i++
		}
	}
}
