package generate

import (
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
)

var content = lazy.Regexp(`^(\w+_)?content(_base64)?$`)

// UnreadContent names the optional arguments that would hold the object's content, if the provider
// read none of them. No schema tells an argument that is never returned from one that is unset.
func (d *Draft) UnreadContent() (names []string) {
	for _, name := range value.Keys(d.schema.Fields) {
		if field := d.schema.Fields[name]; !field.Settable() || field.Kind != schema.String || !content().MatchString(name) {
			continue
		}
		if !value.Empty(d.real[name]) || d.args[name] != nil {
			return nil
		}
		names = append(names, name)
	}
	return names
}
