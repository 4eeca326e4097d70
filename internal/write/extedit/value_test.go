package extedit

import (
	"os"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestValueFile(t *testing.T) {
	t.Setenv("TFSURGEON_HOME", t.TempDir())
	text := func(s string) op.Literal { return op.Literal{Text: s, Reading: op.AsString} }
	asJSON := func(s string) op.Literal { return op.Literal{Text: s, Reading: op.AsJSON} }
	for _, c := range []struct {
		stored, offered, saved string
		want                   op.Literal
	}{
		{`"a"`, "a\n", "b\n", text("b")},
		{`"a"`, "a\n", "b\r\n", text("b")},
		{`"a"`, "a\n", "b\n\n", text("b\n")},
		{`""`, "\n", "12", text("12")},
		{`"a\n\tb\n"`, "a\n\tb\n", "c\n", text("c\n")},
		{`"a\r\n\u001b"`, `"a\r\n\u001b"` + "\n", `"b\r"` + "\n", asJSON(`"b\r"`)},
		{`{"n":9007199254740993}`, "{\n  \"n\": 9007199254740993\n}\n", "{\n  \"n\": 1.50\n}\n", asJSON(`{"n":1.50}`)},
		{`null`, "null\n", "{\n!\n", asJSON("{\n!")},
	} {
		state, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"t","name":"a","provider":"provider.t",
"instances":[{"attributes":{"v":` + c.stored + `}}]}]}`))
		if err != nil {
			t.Fatal(err)
		}
		file, err := NewValueFile(locate.Target{}, state.Objects()[0], statefile.Path{statefile.StringKey("v")})
		if err != nil {
			t.Fatal(err)
		}
		if offered, err := os.ReadFile(file.Path); err != nil || string(offered) != c.offered {
			t.Errorf("%s is offered as %q: %v", c.stored, offered, err)
		}
		if got := file.Literal([]byte(c.saved)); got != c.want {
			t.Errorf("%s, saved as %q, is %#v", c.stored, c.saved, got)
		}
	}
}
