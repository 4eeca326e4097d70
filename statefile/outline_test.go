package statefile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestPathsIntoLargeObjects(t *testing.T) {
	pad := strings.Repeat("x", 10000)
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"resources":[{"mode":"managed","type":"t","name":"a","instances":[
		{"index_key":0,"attributes":{"m":{"a.b":"first","a.b":"v","pad":%[1]q},"l":[%[1]q,"v"],"d":{"value":{"k":"v","pad":%[1]q},"type":["map","string"]}}},
		{"index_key":1,"attributes_flat":{"m.%%":"2","m.a.b":"w","m.pad":%[1]q,"l.#":"2","l.111":"u","l.222":"w"}}]}]}`, pad))
	if err != nil {
		t.Fatal(err)
	}
	editor, err := state.Edit()
	if err != nil {
		t.Fatal(err)
	}
	typed := state.Objects()[0]
	flat := state.Objects()[1]
	check := func(o *statefile.Object, text, want string) statefile.Path {
		t.Helper()
		path, err := statefile.ParsePath(text)
		if got, _ := o.Attribute(path); err != nil || string(got) != want {
			t.Errorf("%s of %s: got %.20s (%v), want %s", text, o.Addr(), got, err, want)
		}
		return path
	}
	check(typed, "m.a.b", `"v"`)
	check(flat, "m.a.b", `"w"`)
	check(typed, "d.k", `"v"`)
	check(typed, "l[2]", "")
	check(typed, "l[1]", `"v"`)
	path := check(flat, "l.222", `"w"`)

	if err := editor.SetAttribute(flat.Ref(), path, []byte(`"z"`)); err != nil {
		t.Fatal(err)
	}
	check(editor.Object(flat.Ref()), "l[1]", `"z"`)
	check(flat, "l[1]", `"w"`)
}
