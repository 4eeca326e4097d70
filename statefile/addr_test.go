package statefile_test

import (
	"slices"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestAddressesAreSpelledAsTerraformSpellsThem(t *testing.T) {
	for text, want := range map[string]string{
		`a.b`: `a.b`, ` data.a.b[ 0 ] `: `data.a.b[0]`, `resource.a.b`: `a.b`, `resource.b`: `resource.b`, `a.1st`: `a.1st`,
		`module.m`: `module.m`, `module.m["x.y"].module.n[2].a.b["]"]`: `module.m["x.y"].module.n[2].a.b["]"]`,
		`a.b["\u00e9\t\"\\"]`: `a.b["é\t\"\\"]`, `a.b["$${x} %%{y} $$"]`: `a.b["$${x} %%{y} $$"]`, "a.b[\"\x1b\"]": `a.b["\u001b"]`, `a.b[""]`: `a.b[""]`,
	} {
		equal(t, ref(text).Addr.String(), want)
	}
}

func TestBadAddresses(t *testing.T) {
	for text, says := range map[string]string{
		``: "name is missing", `a`: "TYPE.NAME", `a.b.c`: "unexpected", `a.b[x]`: "single quotes", `a.b["x`: "not closed",
		`module.`: "name is missing", `module.m.`: "name is missing", `a.b[0][1]`: "unexpected", `a.b["\q"]`: "escape", `a.b["\`: "escape",
	} {
		_, err := statefile.ParseAddr(text)
		wantError(t, err, says)
	}
}

func TestContains(t *testing.T) {
	for _, c := range []struct {
		outer, inner string
		want         bool
	}{
		{"a.b", "a.b[0]", true}, {"a.b[0]", "a.b", false}, {"a.b[0]", `a.b["0"]`, false}, {"a.b", "module.m.a.b", false},
		{"module.m", `module.m["k"].module.n.a.b`, true}, {"module.m", "module.mm.a.b", false},
		{"module.m[1]", "module.m[10].a.b", false}, {"module.m.a.b", "module.m[0].a.b", false},
	} {
		if got := ref(c.outer).Addr.Contains(ref(c.inner).Addr); got != c.want {
			t.Errorf("%s contains %s: got %v", c.outer, c.inner, got)
		}
	}
}

func TestListOrder(t *testing.T) {
	ordered := []string{"data.z.z", "a.b", "a.b[2]", "a.b[10]", `a.b["1"]`, "module.m[2].a.b", "module.m[10].a.b", "module.z.a.b", "module.a.module.a.a.b"}
	got := slices.Clone(ordered)
	slices.Reverse(got)
	slices.SortFunc(got, func(a, b string) int { return ref(a).Compare(ref(b)) })
	equal(t, got, ordered)
}

func FuzzAddr(f *testing.F) {
	for _, seed := range []string{`module.m["a"].data.t.n[0]`, `a.b["$${\n"]`, `a.b["$$${"]`, `module.a.module.b`, `a.b[-1]`, `rule[0].port`, `resource.resource.x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if addr, err := statefile.ParseAddr(text); err == nil {
			if again, err := statefile.ParseAddr(addr.String()); err != nil || again != addr {
				t.Errorf("%q printed as %q, which reads as %q, %v", text, addr, again, err)
			}
		}
		if p, err := statefile.ParsePath(text); err == nil {
			if again, err := statefile.ParsePath(p.String()); err != nil || !slices.Equal(again, p) {
				t.Errorf("path %q printed as %q, which reads as %q, %v", text, p, again, err)
			}
		}
	})
}

func TestOrderOfModulesThatShareSteps(t *testing.T) {
	ordered := []string{
		`module.a["x].y"]`, `module.a["x].z"]`,
		`module.a[1].module.b[2]`, `module.a[1].module.b[10]`, `module.a[1].module.c`,
		`module.a["q\"].module.z"].module.b[2]`, `module.a["q\"].module.z"].module.b[10]`,
		`module.a[1].module.a.module.a`,
	}
	var addrs []statefile.Addr
	for _, text := range ordered {
		addr, err := statefile.ParseAddr(text + ".t.n")
		if err != nil {
			t.Fatal(err)
		}
		for _, earlier := range addrs {
			if earlier.Compare(addr) >= 0 || addr.Compare(earlier) <= 0 {
				t.Errorf("%s must come before %s", earlier, addr)
			}
		}
		addrs = append(addrs, addr)
	}
}
