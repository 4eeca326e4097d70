package generate

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var content = lazy.Regexp(`^(\w+_)?content(_base64)?$`)

// UnreadContent names the optional arguments that would hold the object's content, if the provider
// read none of them. No schema tells an argument that is never returned from one that is unset.
func UnreadContent(node *schema.Node, object attr.Object) (names []string) {
	for _, name := range attr.Keys(node.Fields) {
		field := node.Fields[name]
		if !field.Settable() || field.Kind != schema.String || !content().MatchString(name) {
			continue
		}
		if !attr.Empty(object[name]) {
			return nil
		}
		if field.Optional {
			names = append(names, name)
		}
	}
	return names
}

// UnreadSecrets names the optional secrets that are blank, and that the object may have all the same.
// A provider shows that it keeps one to itself by offering a write-only form of it.
func UnreadSecrets(node *schema.Node, object attr.Object) (names []string) {
	for _, name := range attr.Keys(node.Fields) {
		field := node.Fields[name]
		hasWriteOnlyForm := node.Fields[name+"_wo"] != nil
		if hasWriteOnlyForm && field.Optional && field.Kind == schema.String && attr.Empty(object[name]) {
			names = append(names, name)
		}
	}
	return names
}

// UnreadRequired names the required texts that are blank.
func UnreadRequired(node *schema.Node, object attr.Object) (names []string) {
	for _, name := range attr.Keys(node.Fields) {
		field := node.Fields[name]
		if field.Required && field.Kind == schema.String && object[name] == nil {
			names = append(names, name)
		}
	}
	return names
}

// Blanks lists the placeholders for which the state holds nothing. Under ignore_changes, that blank is what an update gets.
func (d *Draft) Blanks() []statefile.Path {
	return slices.DeleteFunc(d.Placeholders(), func(path statefile.Path) bool { return !attr.Empty(attr.Get(d.real, path)) })
}

// Heeding returns a copy of the block that does not ignore changes to the paths.
func (d *Draft) Heeding(paths []statefile.Path) *Draft {
	heeding := *d
	heeding.ignored = slices.DeleteFunc(slices.Clone(d.ignored), func(n Note) bool { return attr.OverlapsAny(paths, n.Path) })
	return &heeding
}
