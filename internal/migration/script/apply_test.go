package script

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// draftOf returns a state with one object at each of the addresses, whose ID is its position.
func draftOf(t *testing.T, addresses string) *op.Draft {
	seed, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[
{"mode":"data","type":"t","name":"d","provider":"provider[\"registry.terraform.io/-/t\"]","instances":[{"attributes":{"id":""}}]},
{"mode":"managed","type":"t","name":"a","provider":"provider[\"registry.terraform.io/-/t\"]","instances":[{"attributes":{"id":""}}]}]}`))
	must(t, err)
	editor, err := statefile.New().Edit()
	must(t, err)
	for i, text := range strings.Fields(addresses) {
		addr, err := statefile.ParseAddr(text)
		must(t, err)
		object := seed.Objects()[1]
		if addr.Mode == statefile.Data {
			object = seed.Objects()[0]
		}
		must(t, editor.Add(statefile.Ref{Addr: addr}, object))
		must(t, editor.SetAttribute(statefile.Ref{Addr: addr}, statefile.Path{statefile.StringKey("id")}, json.RawMessage(fmt.Sprintf(`"%d"`, i))))
	}
	return &op.Draft{Editor: editor}
}

func TestEffects(t *testing.T) {
	for _, c := range []struct{ state, action, want, failure string }{
		{"t.a[0] t.a[1]", "mv t.a t.b", "t.b[0]=0 t.b[1]=1", ""},
		{"t.a[0] t.a[1]", `mv t.a[1] 't.a["k"]'`, `t.a[0]=0 t.a["k"]=1`, ""},
		{"t.a t.a[1]", `mv t.a t.a[0]`, `t.a[0]=0 t.a[1]=1`, ""},
		{"module.m.t.a", "mv module.m module.n[0]", "module.n[0].t.a=0", ""},
		{`t.a["*"] t.a["x"]`, `mv 't.a["*"]' 't.b["$1\\*$${.id}"]'`, `t.a["x"]=1 t.b["$1\\*$${.id}"]=0`, ""},
		{`t.a["x"]`, `mv 't.a["**"]' t.b`, "", "not in the state"},
		{"t.a t.a[1]", "mv t.a t.b", "", "with and without a key"},
		{"t.a t.b", "mv t.a t.b", "", "already"},
		{"t.a", "xmv t.a 't.b[\"$1\"]'", `t.b["$1"]=0`, ""},
		{"t.a", "xmv t.* 'module.m[\"$1\"].t.this'", `module.m["a"].t.this=0`, ""},
		{"t.a", "xmv t.* module.m.$0", `module.m.t.a=0`, ""},
		{"t.a", "xmv t.* 't.a[\"$$$1\"]'", `t.a["$a"]=0`, ""},
		{"t.a", "xmv t.a* t.b$1", `t.b=0`, ""},
		{"t.a_b_c", "xmv t.*_* t.${2}_$1", `t.c_a_b=0`, ""},
		{`data.t.d module.x["k"].t.a`, "xmv * module.m.$1", `module.m.data.t.d=0 module.m.module.x["k"].t.a=1`, ""},
		{"t.a t.xa", "xmv t.* t.x$1", "", "already"},
		{"t.a", "xmv u.* u.$1", "t.a=0", ""},
		{"t.a[0]", "xmv t.* t.${1}2", "", "t.a[0]2"},
		{"module.m.t.a", "xmv t.* t.x_$1", "", "only the part t.a of module.m.t.a"},
		{"data.t.a", "xmv t.* t.x_$1", "", "only the part t.a of data.t.a"},
		{"module.m.t.ab", "xmv module.*.t.a module.x_$1.t.a", "", "only the part"},
		{"module.m.t.a[1]", "xmv module.*.t.a module.x_$1.t.a", "module.x_m.t.a[1]=0", ""},
		{"module.m.t.a[0] module.m.t.a[1]", "xmv module.*.t.a module.x_$1.t.a", "", "once for each"},
		{"t.a[0] t.a[1] t.b module.m[0].t.a", "rm t.a module.m t.a[1] t.gone", "t.b=2", ""},
		{`t.a["x"]`, `rm 't.a["**"]'`, "", "not in the state"},
		{"t.a", "replace-provider acme/u acme/v", "t.a=0", ""},
	} {
		action, err := parseAction(c.action)
		must(t, err)
		d := draftOf(t, c.state)
		if err = d.Apply(action.Ops...); c.failure != "" {
			wantError(t, c.action, err, c.failure)
			continue
		}
		var got []string
		for _, o := range d.Editor.Select(statefile.Addr{}) {
			got = append(got, o.Addr().String()+"="+o.ID())
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, %v", c.action, got, err)
		}
	}
}

func TestReplaceProviderTakesSourcesAsTerraformDoes(t *testing.T) {
	for text, namespace := range map[string]string{"registry.terraform.io/-/t acme/t": "acme", "-/t t": "hashicorp", "t acme/t": "-"} {
		action, err := parseAction("replace-provider " + text)
		must(t, err)
		d := draftOf(t, "t.a")
		must(t, d.Apply(action.Ops...))
		if got := d.Editor.Select(statefile.Addr{})[0].Provider(); got != `provider["registry.terraform.io/`+namespace+`/t"]` {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestPairsMergeAWholeState(t *testing.T) {
	action, err := parseAction("xmv * $1")
	must(t, err)
	got, err := action.Pairs(draftOf(t, "t.a[0] data.t.d").Editor)
	if want := [][]op.Pair{{{From: "data.t.d", To: "data.t.d"}}, {{From: "t.a[0]", To: "t.a[0]"}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestASpelledMoveDoesWhatTheOpDoes(t *testing.T) {
	for state, want := range map[string]string{"t.a[0] t.a[1]": "mv t.a t.b", "t.a t.a[1]": "move t.a t.b"} {
		d := draftOf(t, state)
		text := join(OpWords(op.Move{Pairs: []op.Pair{{From: "t.a", To: "t.b"}}}, d.Editor, ""))
		action, err := parseAction(text)
		must(t, err)
		if err := d.Apply(action.Ops...); err != nil || text != want {
			t.Errorf("%s: got %q, %v", state, text, err)
		}
	}
}
