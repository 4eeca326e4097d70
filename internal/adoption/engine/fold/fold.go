// Package fold joins the blocks of several objects into one with for_each, over a map of what differs between them.
package fold

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/naming"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// Instance is one object's key, and the body of the block that it would have alone.
type Instance struct {
	Key  string
	Body tfconfig.Block
}

// Shape is the same for bodies that have the same arguments and nested blocks, whatever their values.
func Shape(body tfconfig.Block) string {
	var parts []string
	for _, argument := range body.Attrs {
		parts = append(parts, argument.Name)
	}
	slices.Sort(parts)
	for _, nested := range body.Blocks {
		parts = append(parts, nested.Type+"{"+Shape(nested)+"}")
	}
	return strings.Join(parts, " ")
}

type joiner struct {
	keys []string
	// differing has each instance's entry in the map.
	differing []map[string]any
	fields    *naming.Pool
}

// Join fills in a header with the body that describes all the instances.
func Join(header tfconfig.Block, instances []Instance) tfconfig.Block {
	j := &joiner{fields: naming.NewPool(func(string) bool { return false })}
	bodies := make([]tfconfig.Block, len(instances))
	for i, instance := range instances {
		j.keys = append(j.keys, instance.Key)
		j.differing = append(j.differing, map[string]any{})
		bodies[i] = instance.Body
	}
	body := j.join("", bodies)
	header.Attrs = body.Attrs
	header.Blocks = body.Blocks
	header.Meta = append(header.Meta, tfconfig.Attr{Name: "for_each", Value: j.collection()})
	return header
}

func (j *joiner) collection() any {
	keys := make([]any, len(j.keys))
	entries := map[string]any{}
	for i, key := range j.keys {
		keys[i] = key
		entries[key] = j.differing[i]
	}
	if len(j.differing[0]) == 0 {
		return tfconfig.Expr("toset(" + tfconfig.Literal(keys) + ")")
	}
	return entries
}

// join makes one body of the instances' own. The prefix goes before the names of its fields in the map.
func (j *joiner) join(prefix string, bodies []tfconfig.Block) tfconfig.Block {
	joined := tfconfig.Block{Type: bodies[0].Type, Labels: bodies[0].Labels}
	for _, argument := range argumentsOf(bodies) {
		values := make([]any, len(bodies))
		for i, body := range bodies {
			values[i] = valueOf(body, argument.Name)
		}
		argument.Value = j.expression(prefix+argument.Name, values)
		joined.Attrs = append(joined.Attrs, argument)
	}
	for _, blockType := range blockTypesOf(bodies) {
		joined.Blocks = append(joined.Blocks, j.joinBlocks(prefix, blockType, bodies)...)
	}
	return joined
}

// expression gives each instance its value.
func (j *joiner) expression(field string, values []any) any {
	same := true
	isKey := true
	for i, value := range values {
		same = same && tfconfig.Literal(value) == tfconfig.Literal(values[0])
		isKey = isKey && tfconfig.Literal(value) == tfconfig.Quote(j.keys[i])
	}
	switch {
	case same:
		return values[0]
	case isKey:
		return tfconfig.Expr("each.key")
	}
	if shared, sameKeys := j.joinMaps(field, values); sameKeys {
		return shared
	}
	field = j.fields.Claim(naming.Identifier(field))
	for i, value := range values {
		j.differing[i][field] = value
	}
	return tfconfig.Expr("each.value." + field)
}

// joinMaps keeps a map, such as the tags, in the block if all instances have the same keys in it.
func (j *joiner) joinMaps(field string, values []any) (joined map[string]any, sameKeys bool) {
	first, _ := values[0].(map[string]any)
	for _, value := range values {
		if other, isMap := value.(map[string]any); !isMap || !slices.Equal(attr.Keys(first), attr.Keys(other)) {
			return nil, false
		}
	}
	joined = map[string]any{}
	for _, key := range attr.Keys(first) {
		members := make([]any, len(values))
		for i, value := range values {
			members[i] = attr.Get(value, attr.Top(key))
		}
		joined[key] = j.expression(field+"_"+key, members)
	}
	return joined, true
}

func (j *joiner) joinBlocks(prefix, blockType string, bodies []tfconfig.Block) (joined []tfconfig.Block) {
	lists := make([][]tfconfig.Block, len(bodies))
	for i, body := range bodies {
		lists[i] = blocksOf(body, blockType)
	}
	all := slices.Concat(lists...)
	if blockType == "lifecycle" {
		return []tfconfig.Block{joinLifecycles(all)}
	}
	if slices.ContainsFunc(lists, func(list []tfconfig.Block) bool { return len(list) != len(lists[0]) }) {
		field := j.fields.Claim(naming.Identifier(prefix + blockType))
		for i, list := range lists {
			j.differing[i][field] = asValues(list, all)
		}
		return []tfconfig.Block{dynamic(blockType, "each.value."+field, all)}
	}
	for position := range lists[0] {
		column := make([]tfconfig.Block, len(lists))
		for i, list := range lists {
			column[i] = list[position]
		}
		inner := prefix
		if len(lists[0]) > 1 {
			inner += blockType + "_" + strconv.Itoa(position+1) + "_"
		}
		joined = append(joined, j.join(inner, column))
	}
	return joined
}

// joinLifecycles ignores what any instance needs ignored, since they share the one lifecycle.
func joinLifecycles(all []tfconfig.Block) tfconfig.Block {
	ignore := tfconfig.Attr{Name: "ignore_changes"}
	var paths []any
	for _, lifecycle := range all {
		own, _ := valueOf(lifecycle, ignore.Name).([]any)
		for i, path := range own {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
				ignore.Comments = append(ignore.Comments, lifecycle.Attrs[0].Comments[i])
			}
		}
	}
	ignore.Value = paths
	return tfconfig.Block{Type: "lifecycle", Attrs: []tfconfig.Attr{ignore}}
}

// dynamic writes nested blocks whose number differs. Each item of the collection has every field of all.
func dynamic(blockType, collection string, all []tfconfig.Block) tfconfig.Block {
	content := tfconfig.Block{Type: "content"}
	for _, argument := range argumentsOf(all) {
		argument.Value = tfconfig.Expr(blockType + ".value." + argument.Name)
		content.Attrs = append(content.Attrs, argument)
	}
	for _, inner := range blockTypesOf(all) {
		content.Blocks = append(content.Blocks, dynamic(inner, blockType+".value."+inner, allBlocksOf(all, inner)))
	}
	return tfconfig.Block{
		Type: "dynamic", Labels: []string{blockType},
		Attrs: []tfconfig.Attr{{Name: "for_each", Value: tfconfig.Expr(collection)}}, Blocks: []tfconfig.Block{content},
	}
}

// asValues turns blocks into the items that dynamic reads.
func asValues(blocks, all []tfconfig.Block) []any {
	items := []any{}
	for _, block := range blocks {
		item := map[string]any{}
		for _, argument := range argumentsOf(all) {
			item[argument.Name] = valueOf(block, argument.Name)
		}
		for _, inner := range blockTypesOf(all) {
			item[inner] = asValues(blocksOf(block, inner), allBlocksOf(all, inner))
		}
		items = append(items, item)
	}
	return items
}

// argumentsOf has the first argument of each name.
func argumentsOf(bodies []tfconfig.Block) (arguments []tfconfig.Attr) {
	for _, body := range bodies {
		for _, argument := range body.Attrs {
			if !slices.ContainsFunc(arguments, func(other tfconfig.Attr) bool { return other.Name == argument.Name }) {
				arguments = append(arguments, argument)
			}
		}
	}
	return arguments
}

// valueOf is nil for an argument that is left out, which Terraform takes as the same.
func valueOf(body tfconfig.Block, name string) any {
	if i := slices.IndexFunc(body.Attrs, func(argument tfconfig.Attr) bool { return argument.Name == name }); i >= 0 {
		return body.Attrs[i].Value
	}
	return nil
}

func blockTypesOf(bodies []tfconfig.Block) (types []string) {
	for _, body := range bodies {
		for _, nested := range body.Blocks {
			if !slices.Contains(types, nested.Type) {
				types = append(types, nested.Type)
			}
		}
	}
	return types
}

func blocksOf(body tfconfig.Block, blockType string) []tfconfig.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(nested tfconfig.Block) bool { return nested.Type != blockType })
}

func allBlocksOf(bodies []tfconfig.Block, blockType string) (all []tfconfig.Block) {
	for _, body := range bodies {
		all = append(all, blocksOf(body, blockType)...)
	}
	return all
}
