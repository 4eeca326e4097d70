package pullpush

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Same implements backend.Rewriter.
func (s *session) Same(a, b []byte) bool {
	x, errX := statefile.Parse(a)
	y, errY := statefile.Parse(b)
	if errX != nil || errY != nil {
		return false
	}
	sameLineage := x.Lineage() == y.Lineage() || s.choosesLineage()
	return sameLineage && sameContent(x, y)
}

// keptFields are those that every Terraform stores as given. It drops or reorders others.
var keptFields = []string{"provider", "status", "schema_version", "private", "dependencies", "create_before_destroy"}

func sameContent(a, b *statefile.State) bool {
	changes := diff.Compare(a, b)
	return len(changes.Outputs) == 0 && !slices.ContainsFunc(changes.Objects, func(c diff.ObjectChange) bool {
		return c.Kind != diff.Changed || len(c.Attributes) > 0 ||
			slices.ContainsFunc(c.Fields, func(f diff.ValueChange) bool { return slices.Contains(keptFields, f.Path[:1].String()) })
	})
}

// identical compares two pulls, either of which may be nil. Their bytes may differ: check results come in any order.
func identical(a, b *statefile.State) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Serial() == b.Serial() && a.Lineage() == b.Lineage() && diff.Compare(a, b).Empty()
}

func isEmpty(state *statefile.State) bool {
	return len(state.Objects()) == 0 && len(state.Outputs()) == 0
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
