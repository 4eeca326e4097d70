package operate

import (
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func sample(t *testing.T, addresses ...string) *statefile.State {
	t.Helper()
	seed, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"t","name":"seed",
"provider":"provider[\"registry.terraform.io/hashicorp/t\"]","instances":[{"attributes":{"id":"1"}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	editor, _ := statefile.New().Edit()
	for _, address := range addresses {
		addr, _ := statefile.ParseAddr(address)
		if err := editor.Add(statefile.Ref{Addr: addr}, seed.Objects()[0]); err != nil {
			t.Fatal(err)
		}
	}
	data, _ := editor.Bytes()
	state, err := statefile.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestMarksBecomeAPatternOnlyIfItSelectsNothingElse(t *testing.T) {
	state := sample(t, "t.web_a", "t.web_b", "t.db_a", "t.db_b", "t.db_c", `t.k["x"]`, `t.k["y"]`, "t.n[0]", "t.n[1]")
	for want, marked := range map[string][]string{
		"t.web_*": {"t.web_a", "t.web_b"}, "": {"t.db_a", "t.db_b"}, `t.k["**"]`: {`t.k["x"]`, `t.k["y"]`}, "t.n[*]": {"t.n[0]", "t.n[1]"}, "t.*_a": {"t.web_a", "t.db_a"},
	} {
		editor, _ := state.Edit()
		if got := (mover{marked: marked}).source(state, &op.Draft{Editor: editor}); got != want {
			t.Errorf("%v: %q, want %q", marked, got, want)
		}
	}
}

func TestNoEditOfAKeylessInstanceReachesItsSiblings(t *testing.T) {
	state := sample(t, "t.a", "t.a[1]")
	sel := ui.Selection{Addresses: []string{"t.a"}, Object: state.Objects()[0], Path: statefile.Path{statefile.StringKey("id")}}
	host := ui.NewHost(t.Context(), &stage.Stage{Base: state, Working: state}, func(tea.Msg) {})
	for _, action := range Actions(host) {
		if key := action.Help().Key; slices.Contains([]string{"d", "t", "e", "E"}, key) {
			host.Notify("")
			if action.Run(sel); host.Status().Text != ui.Keyless || len(host.Jobs()) > 0 {
				t.Fatalf("%s was not refused", key)
			}
		}
	}
}

func TestOutermost(t *testing.T) {
	got := outermost([]string{"module.m", `module.m["k"].t.a`, "module.mm.t.a", "t.a[0]", "t.a", "t.ab"})
	if !slices.Equal(got, []string{"module.m", "module.mm.t.a", "t.a", "t.ab"}) {
		t.Error(got)
	}
}

func TestTabAddsWhatIsSharedAndThenGoesRound(t *testing.T) {
	c, text := completion{candidates: storedAddresses(sample(t, "module.net[0].t.a", "t.b"))}, "m"
	c.offer(text)
	for _, want := range []string{"module.net", "module.net[0]", "module.net[0].t.a", "module.net[0].t.a"} {
		if text = c.complete(text); text != want {
			t.Fatalf("%q, want %q", text, want)
		}
	}
	c = completion{candidates: []string{"t.é", "t.è"}}
	c.offer("t.")
	if got := []string{c.complete("t."), c.complete("t.é"), c.complete("t.è")}; !slices.Equal(got, []string{"t.é", "t.è", "t.é"}) {
		t.Error(got)
	}
}
