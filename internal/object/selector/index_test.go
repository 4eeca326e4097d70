package selector

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// An index that has followed many edits must answer as one that is made afresh from the written state.
func TestFollowingAgreesWithTheWrittenState(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	modules := []string{"", "module.m", `module.m["k.x"]`, `module.m["k.x"].module.n[1]`, "module.mm"}
	anyRef := func() statefile.Ref {
		text := "t." + pick("a", "ab", "b") + pick("", "[0]", "[1]", `["x"]`)
		if module := pick(modules...); module != "" {
			text = module + "." + text
		}
		addr, err := statefile.ParseAddr(text)
		if err != nil {
			t.Fatal(err)
		}
		return statefile.Ref{Addr: addr, Deposed: pick("", "", "00000001")}
	}
	var resources []string
	for _, module := range modules {
		resources = append(resources, resource(module, "a", "0", "1", `"x"`), resource(module, "b", "null"))
	}
	base, err := statefile.Parse([]byte(`{"version":4,"resources":[` + strings.Join(resources, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	editor, err := base.Edit()
	if err != nil {
		t.Fatal(err)
	}
	following := Following(editor)
	for step := range 400 {
		// Many of these are refused, which must leave no trace either.
		_ = editor.Move(statefile.Move{From: anyRef(), To: anyRef()})
		if step%10 == 0 {
			_ = editor.Remove(anyRef())
			_ = editor.Add(anyRef(), base.Objects()[0])
		}
		data, err := editor.Bytes()
		if err != nil {
			t.Fatal(err)
		}
		written, err := statefile.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		addr := anyRef().Addr
		for _, arg := range []string{addr.String(), unquote(addr.String()), "*" + addr.Name, "module.*.t.a[*]", "module.m", "t.aa"} {
			got := answer(following, arg)
			if want := answer(New(written.Objects()), arg); got != want {
				t.Fatalf("step %d, %s:\ngot  %s\nwant %s", step, arg, got, want)
			}
		}
		for _, scope := range []statefile.Addr{addr, addr.Resource(), {Module: addr.Module}, {Module: addr.Module.Config()}} {
			sameRef := func(a, b *statefile.Object) bool { return a.Ref() == b.Ref() }
			if !slices.EqualFunc(editor.Select(scope), written.Select(scope), sameRef) {
				t.Fatalf("step %d: the editor selects other objects in %s", step, scope)
			}
		}
	}
}

func answer(x *Index, arg string) string {
	found, err := x.Find(arg)
	text := fmt.Sprint(err)
	for _, m := range found {
		text += fmt.Sprintln(m.Object.Ref(), m.Scope, m.Captures)
	}
	return text
}
