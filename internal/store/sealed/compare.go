package sealed

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// keptFields are those that every Terraform stores as given. It drops or reorders others.
var keptFields = []string{"provider", "status", "schema_version", "private", "dependencies", "create_before_destroy"}

// SameContent reports whether two states have the same objects and outputs, whichever tool serialised them.
func SameContent(a, b *statefile.State) bool { return firstDifference(a, b) == "" }

// firstDifference names an object or output that differs, or is "".
func firstDifference(a, b *statefile.State) string {
	changes := diff.Compare(a, b)
	for _, c := range changes.Objects {
		changesKeptField := slices.ContainsFunc(c.Fields, func(f diff.ValueChange) bool { return slices.Contains(keptFields, f.Path[:1].String()) })
		if c.Kind != diff.Changed || len(c.Attributes) > 0 || changesKeptField {
			return c.Ref().String()
		}
	}
	if len(changes.Outputs) > 0 {
		return "output " + changes.Outputs[0].Name
	}
	return ""
}

// WithSerial returns a state's text with another serial.
func WithSerial(state *statefile.State, serial uint64) ([]byte, error) {
	if state.Serial() == serial {
		return state.Text(), nil
	}
	editor, err := state.Edit()
	if err != nil {
		return nil, err
	}
	editor.SetSerial(serial)
	return editor.Bytes()
}
