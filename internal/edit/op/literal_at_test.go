package op

import (
	"strings"
	"testing"
	"unicode"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestLiteralAtIsPrintableAndSetsTheSameValue(t *testing.T) {
	state, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"terraform_data","name":"a",
"provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"attributes":{"id":"12","input":{"value":"x","type":"string"},
"lines":"a\n\tb\u001b[2J` + "\u009b\u202e\U000e0001" + `","list":[ 1, 12345678901234567890 ],"none":null}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	o := state.Objects()[0]
	for text, want := range map[string]bool{"input.type": true, "input.value": false, "input.value.type": false, "list.type": false} {
		if path, _ := statefile.ParsePath(text); InStoredType(o, path) != want {
			t.Errorf("InStoredType(%s) is not %t", text, want)
		}
	}
	for name := range jsonspan.Value(o.Attributes()).Members() {
		literal := LiteralAt(o, statefile.Path{statefile.StringKey(name)})
		editor, _ := state.Edit()
		err := (&Draft{Editor: editor}).Apply(Set{Place: Place{Address: "terraform_data.a", Path: name}, Value: literal})
		if err != nil || strings.ContainsFunc(literal.Text, func(r rune) bool { return !unicode.IsPrint(r) }) ||
			!jsonspan.Equal(jsonspan.Value(editor.Object(o.Ref()).Attributes()), jsonspan.Value(o.Attributes())) || name == "input" && literal.Text != "x" {
			t.Errorf("%s: %+v: %v", name, literal, err)
		}
	}
}
