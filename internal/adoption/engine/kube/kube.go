// Package kube tells a field that is unset on a Kubernetes object from one that is 0 or false. The API gives
// the two different meanings, but the provider's resources read both as zero, and send that back with an update.
package kube

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// DataSource reads any object as the API has it.
const DataSource = "kubernetes_resource"

// Owns reports whether the resource type stands for a Kubernetes object.
func Owns(resourceType string) bool { return strings.HasPrefix(resourceType, "kubernetes_") }

// Block fills in the header of a data block so that it reads the object. It fails for a type of unknown kind.
func Block(header tfconfig.Block, resourceType string, object attr.Object) (block tfconfig.Block, ok bool) {
	k, isKnown := known.KindOf(resourceType)
	if !isKnown {
		return block, false
	}
	metadata := tfconfig.Block{Type: "metadata"}
	for _, name := range []string{"name", "namespace"} {
		text := attr.Text(attr.Get(object, attr.Member(attr.Element(attr.Top("metadata"), 0), name)))
		if text != "" {
			metadata.Attrs = append(metadata.Attrs, tfconfig.Attr{Name: name, Value: text})
		}
	}
	block = header
	block.Attrs = []tfconfig.Attr{{Name: "api_version", Value: k.APIVersion}, {Name: "kind", Value: k.Name}}
	block.Blocks = []tfconfig.Block{metadata}
	return block, true
}

// Field finds the resource's path in what the data source read. The value is nil if the field is unset.
func Field(read attr.Object, path statefile.Path) (v any, found bool) {
	v = attr.Get(read, attr.Member(attr.Top("object"), "value"))
	if v == nil {
		return nil, false
	}
	for _, step := range path {
		switch parent := v.(type) {
		case nil:
			return nil, true
		case []any:
			if !attr.IsIndex(step) || attr.Index(step) >= len(parent) {
				return nil, false
			}
			v = parent[attr.Index(step)]
		case attr.Object:
			// The resource wraps each single object in a list.
			if attr.IsIndex(step) {
				continue
			}
			v, found = member(parent, attr.Name(step))
			if !found {
				return nil, false
			}
		default:
			return nil, false
		}
	}
	return v, true
}

// member finds an argument's field. The data source lists unset fields too, as null.
func member(object attr.Object, argument string) (v any, found bool) {
	for _, key := range attr.Keys(object) {
		if isSpelling(key, argument) {
			return object[key], true
		}
	}
	return nil, false
}
