package generate

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

var content = lazy.Regexp(`^(\w+_)?content(_base64)?$`)

// UnreadContent names the optional arguments that would hold the object's content, if the provider
// read none of them. No schema tells an argument that is never returned from one that is unset.
func UnreadContent(node *schema.Node, object value.Object) (names []string) {
	for _, name := range value.Keys(node.Fields) {
		field := node.Fields[name]
		if !field.Settable() || field.Kind != schema.String || !content().MatchString(name) {
			continue
		}
		if !value.Empty(object[name]) {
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
func UnreadSecrets(node *schema.Node, object value.Object) (names []string) {
	for _, name := range value.Keys(node.Fields) {
		field := node.Fields[name]
		hasWriteOnlyForm := node.Fields[name+"_wo"] != nil
		if hasWriteOnlyForm && field.Optional && field.Kind == schema.String && value.Empty(object[name]) {
			names = append(names, name)
		}
	}
	return names
}

// UnreadRequired names the required texts that are blank.
func UnreadRequired(node *schema.Node, object value.Object) (names []string) {
	for _, name := range value.Keys(node.Fields) {
		field := node.Fields[name]
		if field.Required && field.Kind == schema.String && object[name] == nil {
			names = append(names, name)
		}
	}
	return names
}

// Blanks lists the placeholders for which the state holds nothing. Under ignore_changes, that blank is what an update gets.
func (d *Draft) Blanks() []value.Path {
	return slices.DeleteFunc(d.Placeholders(), func(path value.Path) bool { return !value.Empty(value.Get(d.real, path)) })
}

// Heeding returns a copy of the block that does not ignore changes to the paths.
func (d *Draft) Heeding(paths []value.Path) *Draft {
	heeding := *d
	heeding.ignored = slices.DeleteFunc(slices.Clone(d.ignored), func(n Note) bool { return slices.ContainsFunc(paths, n.Path.Overlaps) })
	return &heeding
}
