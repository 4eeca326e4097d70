package rescue

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestAGoneEntryIsFoundBehindAMove(t *testing.T) {
	t.Parallel()
	state, reused := holding(t, "old"), tfplan.Change{Address: "net.a", Kind: tfplan.KindCreate}
	change := tfplan.Change{Address: "net.b", PreviousAddress: "net.a", Kind: tfplan.KindCreate}
	if gone := goneEntries(state, &tfplan.Plan{Changes: []tfplan.Change{reused, change}}); len(gone) != 1 || gone[0].Address != "net.a" || gone[0].planned != "net.b" {
		t.Errorf("got %+v", gone)
	}
	change.Kind = tfplan.KindMove
	if gone := goneEntries(state, &tfplan.Plan{Changes: []tfplan.Change{reused, change}}); len(gone) != 0 {
		t.Errorf("an object that only moves is called gone: %+v", gone)
	}
}
