package pullpush

import (
	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Same implements backend.Rewriter.
func (s *session) Same(a, b []byte) bool {
	x, errX := statefile.Parse(a)
	y, errY := statefile.Parse(b)
	if errX != nil || errY != nil {
		return false
	}
	return x.Lineage() == y.Lineage() && sealed.SameContent(x, y)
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
