package kube

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ObjectChanges lists what an update of a kubernetes_manifest would change in the cluster, by paths under "object".
func ObjectChanges(change *tfjson.Change) []schema.Difference {
	root := attr.Top("object")
	unknown := attr.Marked(change.AfterUnknown)
	var changes []schema.Difference
	var compare func(at statefile.Path, before, after, manifest any)
	compare = func(at statefile.Path, before, after, manifest any) {
		// A plan leaves labels and annotations unknown, so only the manifest says what they will be.
		if slices.ContainsFunc(unknown, at.HasPrefix) {
			if manifest == nil {
				return
			}
			after = manifest
		}
		_, isObject := after.(attr.Object)
		_, isList := after.([]any)
		switch {
		case isObject, isList && attr.Size(before) == attr.Size(after):
			for _, step := range attr.Steps(before, after, manifest) {
				compare(attr.Below(at, step), attr.Child(before, step), attr.Child(after, step), attr.Child(manifest, step))
			}
		case isList && attr.OverlapsAny(unknown, at) && manifest != nil:
			changes = append(changes, schema.Difference{Path: at, Before: withoutNulls(before), After: manifest})
		case !isSame(withoutNulls(before), withoutNulls(after)):
			changes = append(changes, schema.Difference{Path: at, Before: withoutNulls(before), After: withoutNulls(after)})
		}
	}
	compare(root, attr.Get(change.Before, root), attr.Get(change.After, root), attr.Get(change.After, attr.Top("manifest")))
	return changes
}

// isSame allows for a number that a manifest gives where the API has text.
func isSame(a, b any) bool {
	if attr.IsContainer(a) || attr.IsContainer(b) {
		return attr.Equal(a, b) || (attr.Blank(a) && attr.Blank(b))
	}
	return attr.Text(a) == attr.Text(b)
}
