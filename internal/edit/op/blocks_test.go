package op

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestBlocksAreJudgedByWhatBecomesOfTheirObjects(t *testing.T) {
	t.Parallel()
	d := draftOf(t, movableState(t, `t.a[0] t.k module.m[1].t.x t.gone t.other`))
	if _, err := d.Blocks(Move{Pairs: pairsOf(`t.a t.b t.k t.k[0] module.m module.n`)}, Remove{Addresses: []string{"t.gone"}}); err != nil {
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
		c, got := tfplan.NewChange(tfplan.Kind(words[0]), words[1], words[2]), ""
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
	_, err := d.Blocks(Move{Pairs: pairsOf(`module.m module.n`)}, Move{Pairs: pairsOf(`module.n.t.a t.z`)})
	if err == nil && !d.Averts(tfplan.NewChange(tfplan.KindDestroy, "module.m.t.a", "")) {
		t.Error("its destruction would pass")
	}
}

func TestBlocksJoinARenameToTheOneBefore(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ state, moves, want string }{
		{`t.a[0]`, `t.a t.x, t.x t.y, t.y t.z`, `moved { from = t.a to = t.z } <nil>`},
		{`module.m.t.a`, `module.m module.x, module.x module.y`, `moved { from = module.m to = module.y } <nil>`},
		{`t.a t.b`, `t.a t.x, t.b t.c, t.x t.a`, `moved { from = t.b to = t.c } <nil>`},
		{`t.a`, `t.a t.x, t.x t.a`, `the moves leave everything where it was`},
		{`t.a t.b`, `t.a t.x, t.b t.a, t.x t.b`, `moved blocks cannot swap`},
		{`t.a t.b`, `t.a t.b t.b t.c`, `moved blocks cannot swap`},
		{`t.a[0] t.x[1]`, `t.a t.x, t.x t.y`, `moved blocks cannot swap`},    // t.x[1] goes too
		{`t.a t.a[1]`, `t.a t.x[0], t.x[0] t.y`, `moved blocks cannot swap`}, // t.a[1] stays
	} {
		var ops []Op
		for words := range strings.SplitSeq(c.moves, ",") {
			ops = append(ops, Move{Pairs: pairsOf(words)})
		}
		blocks, err := draftOf(t, movableState(t, c.state)).Blocks(ops...)
		if got := strings.Join(strings.Fields(fmt.Sprint(string(tfconfig.Render(blocks...)), err)), " "); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.moves, got, c.want)
		}
	}
}
