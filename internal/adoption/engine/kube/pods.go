package kube

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// podTemplates has the way to the pod's spec, in each kind whose update sends all of that.
var podTemplates = map[string][]string{
	"CronJob":               {"spec", "jobTemplate", "spec", "template", "spec"},
	"DaemonSet":             {"spec", "template", "spec"},
	"Deployment":            {"spec", "template", "spec"},
	"ReplicationController": {"spec", "template", "spec"},
	"StatefulSet":           {"spec", "template", "spec"},
}

// HasPodTemplate reports a type whose update replaces its pods' whole spec.
func HasPodTemplate(resourceType string) bool {
	kind, _ := known.KindOf(resourceType)
	return podTemplates[kind.Name] != nil
}

// copiedByServer repeats serviceAccountName.
const copiedByServer = "serviceAccount"

// Unheld lists the fields of a pod template, as the API spells them, that are set and that the provider has no argument for.
func Unheld(resourceType string, node *schema.Node, read attr.Object) []statefile.Path {
	kind, _ := known.KindOf(resourceType)
	v := attr.Get(read, attr.Member(attr.Top("object"), "value"))
	var path statefile.Path
	for _, key := range podTemplates[kind.Name] {
		path = attr.Member(path, key)
		v = attr.Get(v, attr.Top(key))
		if node = argumentFor(node, key); node == nil {
			return nil
		}
	}
	if path == nil {
		return nil
	}
	return unheldIn(node, v, path)
}

func unheldIn(node *schema.Node, v any, at statefile.Path) (unheld []statefile.Path) {
	if node.Kind != schema.Object {
		return nil
	}
	if list, isList := v.([]any); isList {
		for i, item := range list {
			unheld = append(unheld, unheldIn(node, item, attr.Element(at, i))...)
		}
		return unheld
	}
	object, _ := v.(attr.Object)
	for _, key := range attr.Keys(object) {
		isSet := attr.AnyLeaf(object[key], func(leaf any) bool { return leaf != nil && !attr.IsContainer(leaf) })
		if inner := argumentFor(node, key); inner != nil {
			unheld = append(unheld, unheldIn(inner, object[key], attr.Member(at, key))...)
		} else if isSet && key != copiedByServer {
			unheld = append(unheld, attr.Member(at, key))
		}
	}
	return unheld
}

// argumentFor describes the argument that holds a field of the API or, for a list of blocks, one of them.
func argumentFor(object *schema.Node, key string) *schema.Node {
	for name, field := range object.Fields {
		if !isSpelling(key, name) {
			continue
		}
		if field.Block && field.Elem != nil {
			return field.Elem
		}
		return field
	}
	return nil
}

// isSpelling matches initContainers to init_container.
func isSpelling(key, argument string) bool {
	joined := strings.ReplaceAll(argument, "_", "")
	return slices.ContainsFunc([]string{"", "s", "es"}, func(ending string) bool { return strings.EqualFold(key, joined+ending) })
}
