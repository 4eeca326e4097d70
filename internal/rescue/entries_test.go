package rescue

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

func TestAGoneEntryIsFoundBehindAMove(t *testing.T) {
	t.Parallel()
	state, reused := holding(t, "old"), tfrun.Change{Address: "net.a", Kind: tfrun.KindCreate}
	change := tfrun.Change{Address: "net.b", PreviousAddress: "net.a", Kind: tfrun.KindCreate}
	if gone := goneEntries(state, &tfrun.Plan{Changes: []tfrun.Change{reused, change}}); len(gone) != 1 || gone[0].Address != "net.a" || gone[0].planned != "net.b" {
		t.Errorf("got %+v", gone)
	}
	change.Kind = tfrun.KindMove
	if gone := goneEntries(state, &tfrun.Plan{Changes: []tfrun.Change{reused, change}}); len(gone) != 0 {
		t.Errorf("an object that only moves is called gone: %+v", gone)
	}
}
