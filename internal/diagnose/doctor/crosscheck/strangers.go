package crosscheck

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// strangers finds the members of an object, and of its nested blocks and attributes, that a schema lacks.
func strangers(at statefile.Path, object jsonspan.Value, block *tfjson.SchemaBlock) (paths []statefile.Path) {
	for name, value := range object.Members() {
		field := tfschema.Lookup(block, name)
		if field.Exists() && field.Body == nil {
			continue
		}
		path := append(slices.Clip(at), statefile.StringKey(name))
		if !field.Exists() {
			paths = append(paths, path)
			continue
		}
		eachNested(path, value, field.Nesting, func(path statefile.Path, item jsonspan.Value) {
			paths = append(paths, strangers(path, item, field.Body)...)
		})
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
		if attr.IsDynamic(value) {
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
