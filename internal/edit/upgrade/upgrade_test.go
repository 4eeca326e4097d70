package upgrade

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func flatState(t *testing.T, flat string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"resources":[{"mode":"managed","type":"x_a","name":"b",
		"provider":"provider.x","instances":[{"schema_version":1,"attributes_flat":%s}]}]}`, flat))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// Traps 7 and 18 to 21.
func TestOnlyAnObjectOfTheCurrentSchemaIsTypedAndPruned(t *testing.T) {
	t.Parallel()
	shape := cty.Object(map[string]cty.Type{
		"check": cty.List(cty.Object(map[string]cty.Type{"port": cty.Number, "on": cty.Bool})), "ports": cty.Map(cty.String), "size": cty.Number,
	})
	for version, want := range map[uint64]string{
		1: `{"schema_version":1,"attributes":{"check":[{"on":true,"port":80}],"ports":{"443":"x"},"size":null}}`,
		2: `{"schema_version":1,"attributes_flat":{"check.#":"1","check.0.on":"1","check.0.port":"80","gone":"g","ports.%":"1","ports.443":"x","size":""}}`,
	} {
		u := &upgrader{state: flatState(t, `{"check.#":"1","check.9876.port":"80","check.9876.on":"1","gone":"g","ports.#":"1","ports.443":"x","size":""}`)}
		if err := u.edit(func(e *statefile.Editor) error { return u.fit(e, u.state.Objects()[0], &resourceType{version, shape}) }); err != nil {
			t.Fatal(err)
		}
		if got := u.state.Objects()[0].JSON(); !jsonspan.Equal(jsonspan.Value(got), jsonspan.Value(want)) || len(u.notes) != 1 {
			t.Errorf("schema version %d gives %s, with notes %v", version, got, u.notes)
		}
	}
}

func TestReconcileTakesOnlyDifferencesThatAreNotReal(t *testing.T) {
	t.Parallel()
	configured := map[string]*tfjson.Expression{"a": {ExpressionData: &tfjson.ExpressionData{}}}
	for _, c := range []struct {
		name, stored, before, after string
		arguments                   map[string]*tfjson.Expression
		want                        bool
	}{
		{"a default", `null`, `null`, `"0777"`, nil, true},
		{"a configured value", `null`, `null`, `"0777"`, configured, false},
		{"a configured false", `null`, `null`, `false`, configured, false},
		{"a real value", `"0600"`, `"0600"`, `"0777"`, nil, false},
		{"a value that the provider lost", `"0600"`, `null`, `"0777"`, nil, false},
		{"a dynamic block", `[]`, `[]`, `[{"k":"v"}]`, nil, false},
		{"an argument of a dynamic block", `[{}]`, `[{"k":null}]`, `[{"k":"v"}]`, nil, false},
		{"a map's key", `{"k":""}`, `{"k":"","l":"1"}`, `{"l":"1"}`, configured, false},
		{"a digest", `null`, `"11f6ad8ec52a2984abaafd7c3b516503785c2072"`, `"x\n"`, configured, true},
		{"another value's digest", `null`, `"11f6ad8ec52a2984abaafd7c3b516503785c2072"`, `"y"`, configured, false},
	} {
		wrap := func(text string) jsonspan.Value { return jsonspan.Wrap("a", jsonspan.Value(text)) }
		top := place{stored: wrap(c.stored), before: wrap(c.before), after: wrap(c.after), blocks: []map[string]*tfjson.Expression{c.arguments}}
		if value, _, ok := top.member("a").reconcile(); ok != c.want || ok && string(value) != c.after {
			t.Errorf("%s gives %s, %t", c.name, value, ok)
		}
	}
}

func TestAFixThatRefreshOverwritesIsTakenBack(t *testing.T) {
	t.Parallel()
	state := flatState(t, `{"id":"1"}`)
	u := &upgrader{state: state, fixes: map[statefile.Ref]*objectFixes{}, types: map[typeKey]*resourceType{
		typeOf(state.Objects()[0]): {1, cty.Object(map[string]cty.Type{"on": cty.Bool})},
	}}
	change := &tfjson.Change{Before: map[string]any{"on": nil}, After: map[string]any{"on": false}}
	config := &tfjson.Config{RootModule: &tfjson.ConfigModule{Resources: []*tfjson.ConfigResource{{Address: "x_a.b"}}}}
	update := tfplan.NewChange(tfplan.KindUpdate, "x_a.b", "")
	update.Resource = &tfjson.ResourceChange{Change: change}
	plan := &tfplan.Plan{JSON: &tfjson.Plan{Config: config}, Changes: []tfplan.Change{update}}
	for round, want := range []struct {
		changed bool
		notes   int
	}{{true, 1}, {true, 0}, {false, 0}} {
		if changed := u.learn(plan); changed != want.changed || len(u.fixNotes()) != want.notes {
			t.Errorf("round %d: changed %t, with notes %v", round+1, changed, u.fixNotes())
		}
	}
}

func TestAnIndexThatSavesNothingIsTakenBack(t *testing.T) {
	t.Parallel()
	u := &upgrader{state: flatState(t, `{"id":"1"}`)}
	for round, want := range []string{"x_a.b[0]", "x_a.b", "x_a.b"} {
		plan := &tfplan.Plan{Changes: []tfplan.Change{
			tfplan.NewChange(tfplan.KindDestroy, u.state.Objects()[0].Addr().String(), ""),
			tfplan.NewChange(tfplan.KindCreate, "x_a.c", ""),
		}}
		err := u.edit(func(e *statefile.Editor) error { _, err := u.tryTwins(e, plan); return err })
		if got := u.state.Objects()[0].Addr().String(); got != want || err != nil || len(u.notes) > 0 {
			t.Errorf("round %d: at %s, with notes %v and error %v", round+1, got, u.notes, err)
		}
	}
}

func TestAnOldPluginDirectoryIsNamedAsACause(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	without := installAdvice(dir)
	if err := os.CopyFS(dir, fstest.MapFS{".terraform/plugin_path": {}}); err != nil {
		t.Fatal(err)
	}
	if with := installAdvice(dir); !strings.Contains(with, "plugin_path") || strings.Contains(without, "plugin_path") {
		t.Errorf("with the record: %s\nwithout: %s", with, without)
	}
}
