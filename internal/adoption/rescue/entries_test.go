package rescue

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestAGoneEntryIsFoundBehindAMove(t *testing.T) {
	t.Parallel()
	state, reused := holding(t, "old"), tfplan.NewChange(tfplan.KindCreate, "net.a", "")
	change := tfplan.NewChange(tfplan.KindCreate, "net.b", "net.a")
	if gone := goneEntries(state, &tfplan.Plan{Changes: []tfplan.Change{reused, change}}); len(gone) != 1 || gone[0].Address != "net.a" || gone[0].planned != "net.b" {
		t.Errorf("got %+v", gone)
	}
	change.Kind = tfplan.KindMove
	if gone := goneEntries(state, &tfplan.Plan{Changes: []tfplan.Change{reused, change}}); len(gone) != 0 {
		t.Errorf("an object that only moves is called gone: %+v", gone)
	}
}
