package op

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const removable = `{"version":4,"serial":1,"lineage":"l","outputs":{"a":{"value":1,"type":"number"},"b":{"value":1,"type":"number"}},"resources":[
{"mode":"data","type":"t","name":"d","provider":"provider.t","instances":[{"attributes":{"id":"d"}}]},
{"mode":"managed","type":"t","name":"a","provider":"provider.t","instances":[
 {"index_key":0,"attributes":{"id":"a0"}},{"index_key":0,"deposed":"00000001","attributes":{"id":"old"}},
 {"index_key":1,"attributes":{"id":"a1"}},{"index_key":1,"deposed":"00000001","status":"tainted","attributes":{"id":"older"}}]},
{"mode":"managed","type":"t","name":"b","provider":"provider.t","instances":[{"attributes":{"id":"a1"},"dependencies":["t.a"]}]},
{"mode":"managed","type":"t","name":"c","provider":"provider.t","instances":[
 {"attributes":{"id":"hunter22"},"sensitive_attributes":[[{"type":"get_attr","value":"id"}]],"dependencies":["t.b"]}]},
{"mode":"managed","type":"t","name":"none","provider":"provider.t","instances":[]},
{"module":"module.m[0]","mode":"managed","type":"t","name":"x","provider":"provider.t","instances":[{"attributes":{"id":"x0"}}]},
{"module":"module.m[1]","mode":"managed","type":"t","name":"x","provider":"provider.t","instances":[{"attributes":{"id":"x1"}}]}]}`

func TestRemovingAndMarking(t *testing.T) {
	list := strings.Fields
	// The IDs that are left, with ! for tainted and ~ for deposed, and then the notes; or the error.
	for want, edit := range map[string]Op{
		"d a0 a1 a1 hunter22 x0 x1 |":              Remove{Addresses: list("t.*"), AllDeposed: true},
		"d a0 a1 older!~ a1 hunter22 x0 x1 |":      Remove{Addresses: list("t.a[0]"), Deposed: "00000001"},
		"d a1 hunter22 |":                          Remove{Addresses: list("t.a t.a[0] module.* output.* output.a")},
		"(sensitive)  (t.c)":                       Remove{Addresses: list("t.c")},
		"a1  (t.b; t.a[1] has the same ID":         Remove{Addresses: list("t.b")},
		"2 objects have the deposed key":           Remove{Addresses: list("t.a"), Deposed: "00000001"},
		"t.b has no deposed objects":               Remove{Addresses: list("t.b"), AllDeposed: true},
		"whose outputs are a, b":                   Remove{Addresses: list("t.b output.c")},
		"d a0 old~ older! a1~ a1 hunter22 x0 x1 |": Promote{Address: "t.a[1]", Deposed: "00000001"},
		"name one instance":                        Promote{Address: "t.a", Deposed: "00000001"},
		"choose a deposed object":                  Promote{Address: "t.a[0]"},
		"d a0! old~ a1! older!~ a1! hunter22! x0!": Taint{Addresses: list("*")},
		"only data sources or deposed":             Taint{Addresses: list("t.b data.t.d")},
		"d a0 old~ a1 older!~ a1":                  Untaint{Addresses: list("t.a")},
		"name all of t.a":                          ReplaceProvider{From: "t", To: "t.west", Addresses: list("t.a[0]")},
		"its provider becomes provider.t.west":     ReplaceProvider{From: "t", To: "t.west", Addresses: list("t.none")},
		"in use: provider.t":                       ReplaceProvider{From: "acme/t", To: "other/t"},
	} {
		d := draftOf(t, parseState(t, removable))
		var got strings.Builder
		if err := d.Apply(edit); err != nil {
			got.WriteString(err.Error())
		} else {
			for _, o := range d.Editor.Select(statefile.Addr{}) {
				got.WriteString(o.ID() + map[bool]string{true: "!"}[o.Tainted()] + map[bool]string{true: "~"}[o.Ref().Deposed != ""] + " ")
			}
			fmt.Fprint(&got, "| ", d.Notes)
		}
		if !strings.Contains(got.String(), want) {
			t.Errorf("%+v: want %q in %q", edit, want, got.String())
		}
	}
}

func TestRemovedBlocksNeverWiden(t *testing.T) {
	for args, want := range map[string]string{
		"t.a data.t.d":             "[t.a]",
		"t.a[0] t.a[1]":            "[t.a] [The block for t.a has no keys",
		"module.m module.m[*].t.x": "[module.m]",
		"module.m[*].t.x":          "[module.m.t.x]",
		"t.a[0]":                   "would also forget t.a[1]",
		"module.m[0]":              "would also forget module.m[1].t.x",
		"module.m[1].t.x":          "would also forget module.m[0].t.x",
		"data.t.d":                 "cannot name a data source",
		"t.b output.a":             "cannot name an output",
	} {
		d := draftOf(t, parseState(t, removable))
		removal, err := Remove{Addresses: strings.Fields(args)}.Resolve(d)
		if err != nil {
			t.Fatal(err)
		}
		blocks, err := removal.Blocks(d)
		var from []any
		for _, block := range blocks {
			from = append(from, block.Attrs[0].Value)
		}
		if got := fmt.Sprint(from, d.Notes, err); !strings.Contains(got, want) || d.Editor.Changed() {
			t.Errorf("%s: want %q in %q, and no edit", args, want, got)
		}
	}
}

func TestTaintExpectsOnlyWhatFollowsFromIt(t *testing.T) {
	d := draftOf(t, parseState(t, removable))
	if err := d.Apply(Taint{Addresses: []string{"t.a[0]"}}); err != nil {
		t.Fatal(err)
	}
	for change, want := range map[string]bool{
		"replace t.a[0]": true, "update t.b": true, "replace t.c": true,
		"replace t.a[1]": false, "destroy t.a[0]": false, "destroy t.b": false, "update module.m[0].t.x": false,
	} {
		kind, address, _ := strings.Cut(change, " ")
		if d.Expects(tfplan.NewChange(tfplan.Kind(kind), address, "")) != want {
			t.Errorf("%s: want %v", change, want)
		}
	}
}

func TestRemovalSeesEarlierOps(t *testing.T) {
	d := draftOf(t, parseState(t, removable))
	err := d.Apply(
		Remove{Addresses: []string{"*.c"}},
		Move{Pairs: pairsOf("t.b t.moved")},
		Set{Place: Place{Address: "module.m[0].t.x", Path: "id"}, Value: Literal{Text: "a0"}},
		Remove{Addresses: []string{"t.a"}},
		Remove{Addresses: []string{"*.moved"}},
	)
	if err != nil {
		t.Fatal(err)
	}
	notes := strings.Join(d.Notes, "\n")
	for _, want := range []string{"a0  (t.a[0]; module.m[0].t.x has the same ID", "a1  (t.a[1]; t.moved has the same ID", "a1  (t.moved)"} {
		if !strings.Contains(notes, want) {
			t.Errorf("want %q in %q", want, notes)
		}
	}
}
