package kube

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// An import of a kubernetes_manifest reads the object into "object", and leaves "manifest" empty.

// AdjustSchema keeps "object" out of generated blocks. The provider declares it optional only so that it can compute it.
func AdjustSchema(resourceType string, node *schema.Node) {
	if field := node.Fields["object"]; field != nil && resourceType == known.Manifest {
		field.Optional = false
	}
}

// recordedByTools are annotations that say what a tool did. The first holds a copy of the object, with its secrets.
var recordedByTools = []string{"kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision"}

// ManifestOf is what a person would have written to make an object.
func ManifestOf(object any) attr.Object {
	manifest, _ := withoutNulls(object).(attr.Object)
	delete(manifest, "status")
	metadata, _ := manifest["metadata"].(attr.Object)
	annotations, _ := metadata["annotations"].(attr.Object)
	for _, name := range recordedByTools {
		delete(annotations, name)
	}
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return manifest
}

// withoutNulls also drops an object that has nothing but nulls: the provider fills in every field of the schema.
func withoutNulls(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = withoutNulls(item)
			if _, isObject := item.(attr.Object); isObject && list[i] == nil {
				list[i] = attr.Object{}
			}
		}
		return list
	case attr.Object:
		object := attr.Object{}
		for key, item := range v {
			if kept := withoutNulls(item); kept != nil {
				object[key] = kept
			}
		}
		if len(object) == 0 && len(v) > 0 {
			return nil
		}
		return object
	}
	return v
}

// Describes reports whether an object has every value of a manifest. No plan would show a label or an annotation that differs.
func Describes(manifest, object any) bool {
	describes := true
	attr.Leaves(manifest, func(at statefile.Path, leaf any) {
		describes = describes && (leaf == nil || attr.IsContainer(leaf) || attr.Text(leaf) == attr.Text(attr.Get(object, at)))
	})
	return describes
}

// SameObject compares the objects of two manifests by what names them. They have no ID, and not every tool records their identity.
func SameObject(a, b any) bool { return nameOf(a) == nameOf(b) }

type objectName struct{ group, kind, namespace, name string }

func nameOf(object any) objectName {
	fields, _ := object.(attr.Object)
	metadata, _ := fields["metadata"].(attr.Object)
	group, _ := path.Split(attr.Text(fields["apiVersion"]))
	return objectName{group, attr.Text(fields["kind"]), attr.Text(metadata["namespace"]), attr.Text(metadata["name"])}
}

// SecretPaths are those of a Secret's data in a kubernetes_manifest, which its schema cannot mark.
func SecretPaths(resourceType string, values attr.Object) (paths []statefile.Path) {
	if resourceType != known.Manifest || attr.Get(values, attr.Member(attr.Top("object"), "kind")) != "Secret" {
		return nil
	}
	for _, name := range []string{"object", "manifest"} {
		paths = append(paths, attr.Member(attr.Top(name), "data"), attr.Member(attr.Top(name), "stringData"))
	}
	return paths
}

// BinaryKeys lists the entries of a Secret's data that are not text. The provider reads those with U+FFFD in them.
func BinaryKeys(resourceType string, values attr.Object) []string {
	if kind, _ := known.KindOf(resourceType); kind.Name != "Secret" {
		return nil
	}
	data, _ := values["data"].(attr.Object)
	return slices.DeleteFunc(attr.Keys(data), func(key string) bool { return !strings.ContainsRune(attr.Text(data[key]), utf8.RuneError) })
}
