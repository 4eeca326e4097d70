package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func parse(t testing.TB, resources ...string) *Index {
	t.Helper()
	state, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[` + strings.Join(resources, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return New(state.Objects())
}

func resource(module, name string, keys ...string) string {
	for i, key := range keys {
		keys[i] = `{"index_key":` + key + `,"attributes":{}}`
	}
	return fmt.Sprintf(`{"module":%q,"mode":"managed","type":"t","name":%q,"provider":"provider.t","instances":[%s]}`, module, name, strings.Join(keys, ","))
}

func sample(t *testing.T) *Index {
	return parse(t,
		resource("", "a", `"vm"`, `"7"`, `"*.x"`, `"www.x"`, `"it's"`, `"its"`), resource("", "ab", "0", "1"),
		resource(`module.m["k].\""]`, "c", "null"), resource("module.mm.module.n[0]", "c", "null"))
}

func TestFind(t *testing.T) {
	x := sample(t)
	for arg, want := range map[string]string{
		`t.ab`:              `t.ab|[0] t.ab|[1]`,
		`t.a[vm]`:           `t.a["vm"]|`,
		`t.a['vm']`:         `t.a["vm"]|`,
		`t.a[7]`:            `t.a["7"]|`,
		`t.a[“vm”]`:         `t.a["vm"]|`,
		`t.a["*.x"]`:        `t.a["*.x"]|`,
		`t.a["\*.x"]`:       `t.a["*.x"]|`,
		`t.a["w*.*"]`:       `t.a["www.x"]|<ww,x>`,
		`t.a[v*]`:           `t.a["vm"]|<m>`,
		`t.ab[*]`:           `t.ab[0]|<0> t.ab[1]|<1>`,
		`*.ab`:              `t.ab|[0]<t> t.ab|[1]<t>`,
		`module.m`:          `module.m|["k].\""].t.c`,
		`module.*.module.n`: `module.mm.module.n|[0].t.c<mm>`,
	} {
		found, err := x.Find(arg)
		var got []string
		for _, m := range found {
			text := m.Scope + "|" + m.Rest
			if m.Captures != nil {
				text += "<" + strings.Join(m.Captures, ",") + ">"
			}
			got = append(got, text)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v; want %s", arg, got, err, want)
		}
	}
}

func TestFindRefuses(t *testing.T) {
	x := sample(t)
	for arg, want := range map[string]string{
		`t.a[its]`: `could mean t.a["it's"] or t.a["its"]`,
		`t.ab[2]`:  "Did you mean:\n  t.ab[0]",
		`t.c`:      "  module.mm.module.n[0].t.c",
		`a*`:       "nothing in the state matches",
		``:         "nothing in the state matches",
		"\xff*":    "nothing in the state matches",
	} {
		if _, err := x.Find(arg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", arg, err, want)
		}
	}
	if _, err := x.FindAll([]string{"t.a", "t.z"}); !errors.Is(err, statefile.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

// The repeats pass the point at which the Index stops scanning.
func TestAddressesSelectAsContainsDoes(t *testing.T) {
	x := sample(t)
	for _, address := range slices.Repeat(x.addresses, 6) {
		for scope := range scopes(address) {
			addr, err := statefile.ParseAddr(scope)
			if err != nil {
				t.Fatal(err)
			}
			want := slices.DeleteFunc(slices.Clone(x.objects), func(o *statefile.Object) bool { return !addr.Contains(o.Addr()) })
			if got, err := x.FindAll([]string{scope, address}); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %d objects, %v; want %d", scope, len(got), err, len(want))
			}
		}
	}
}

func TestNearestFindsATypoAmongSimilarNames(t *testing.T) {
	candidates := make([]string, 2000)
	for i := range candidates {
		candidates[i] = fmt.Sprintf("module.service_%d.t.instance_%d", i/2, i*50)
	}
	got := Nearest("module.service_999.t.instnace_99950", candidates)
	if len(got) == 0 || got[0] != candidates[1999] {
		t.Errorf("got %v", got)
	}
}

func BenchmarkNoMatchAmong100000(b *testing.B) {
	resources := make([]string, 100_000)
	for i := range resources {
		resources[i] = resource(fmt.Sprintf("module.service_%d", i/100), fmt.Sprintf("instance_%d", i), "0")
	}
	x := parse(b, resources...)
	for b.Loop() {
		if _, err := x.Find("module.service_999.t.instnace_99950"); err == nil {
			b.Fatal("a typo matched")
		}
	}
}
