package op

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

func TestBlocksAreJudgedByWhatBecomesOfTheirObjects(t *testing.T) {
	t.Parallel()
	d := draftOf(t, movableState(t, `t.a[0] t.k module.m[1].t.x t.gone t.other`))
	if _, err := d.Blocks(Move{pairsOf(`t.a t.b t.k t.k[0] module.m module.n`)}, Remove{Addresses: []string{"t.gone"}}); err != nil {
		t.Fatal(err)
	}
	// A change is its kind, its address and any previous one.
	for change, want := range map[string]string{
		"move t.b[0] t.a[0]": "expected", "move t.b[1] t.earlier[1]": "expected", "move t.k[0] t.k": "expected", "forget t.gone": "expected",
		"destroy t.a[0]": "averted", "forget t.a[0]": "averted", "destroy t.a[1] t.earlier[1]": "averted", "destroy t.b[0] t.a[0]": "averted",
		"destroy module.m[1].t.x": "averted", "destroy t.gone": "averted", "destroy t.z t.gone": "averted", "move t.z t.gone": "averted",
		"destroy t.other": "", "destroy t.k[1]": "", "move t.z t.other": "", "update t.b[0] t.a[0]": "",
	} {
		words := append(strings.Fields(change), "")
		c, got := tfrun.Change{Kind: tfrun.Kind(words[0]), Address: words[1], PreviousAddress: words[2]}, ""
		if d.Averts(c) {
			got = "averted"
		} else if d.Expects(c) {
			got = "expected"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", change, got, want)
		}
	}
}

func TestAnObjectThatSplitBlocksMissIsStillWatched(t *testing.T) {
	t.Parallel()
	d := draftOf(t, movableState(t, `module.m.t.a module.m.t.b module.n.t.c`))
	_, err := d.Blocks(Move{pairsOf(`module.m module.n`)}, Move{pairsOf(`module.n.t.a t.z`)})
	if err == nil && !d.Averts(tfrun.Change{Kind: tfrun.KindDestroy, Address: "module.m.t.a"}) {
		t.Error("its destruction would pass")
	}
}
