package op

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// movableState holds an object for each word of addresses. Their IDs count from 0, and attributes adds to them in order.
func movableState(t *testing.T, addresses string, attributes ...string) *statefile.State {
	t.Helper()
	var order []statefile.Addr
	instances := map[statefile.Addr][]string{}
	for i, word := range strings.Fields(addresses) {
		address, deposed, _ := strings.Cut(word, "~")
		addr, err := statefile.ParseAddr(address)
		if err != nil {
			t.Fatal(err)
		}
		fields, extra := "", ""
		if !addr.Key.IsZero() {
			key := addr.Key.String()
			fields = `"index_key":` + key[1:len(key)-1] + ","
		}
		if deposed != "" {
			fields += `"deposed":"` + deposed + `",`
		}
		if i < len(attributes) {
			extra = "," + attributes[i]
		}
		if instances[addr.Resource()] == nil {
			order = append(order, addr.Resource())
		}
		instances[addr.Resource()] = append(instances[addr.Resource()], fmt.Sprintf(`{%s"schema_version":0,"attributes":{"id":"%d"%s}}`, fields, i, extra))
	}
	var resources []string
	for _, r := range order {
		resources = append(resources, fmt.Sprintf(`{"module":%q,"mode":%q,"type":%q,"name":%q,"provider":"provider[\"a.io/b/t\"]","instances":[%s]}`,
			r.Module, r.Mode, r.Type, r.Name, strings.Join(instances[r], ",")))
	}
	return parseState(t, `{"version":4,"serial":1,"lineage":"l","resources":[`+strings.Join(resources, ",")+`]}`)
}

// applyMoves takes sources and destinations in turn, and returns the state as it would be stored.
func applyMoves(t *testing.T, state *statefile.State, words string) (*statefile.State, *Draft, error) {
	t.Helper()
	draft := draftOf(t, state)
	if err := draft.Apply(Move{Pairs: pairsOf(words)}); err != nil {
		if draft.Editor.Changed() {
			t.Error("a failed batch left edits behind")
		}
		return nil, draft, err
	}
	return stateOf(t, draft), draft, nil
}

func addressesByID(state *statefile.State) string {
	var words []string
	for _, o := range slices.SortedFunc(slices.Values(state.Objects()), func(a, b *statefile.Object) int { return cmp.Compare(a.ID(), b.ID()) }) {
		words = append(words, strings.TrimSuffix(o.Addr().String()+"~"+o.Ref().Deposed, "~"))
	}
	return strings.Join(words, " ")
}

func TestMovePlacesObjects(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, state, moves, want string }{
		{"rename", `t.a t.ab`, `t.a t.z`, `t.z t.ab`},
		{"resource keeps keys", `t.a[0] t.a[1]`, `t.a t.z`, `t.z[0] t.z[1]`},
		{"one instance", `t.a[0] t.a[1]`, `t.a[1] t.z[0]`, `t.a[0] t.z[0]`},
		{"none to count", `t.a`, `t.a t.a[0]`, `t.a[0]`},
		{"none to for_each", `t.a`, `t.a t.a["k"]`, `t.a["k"]`},
		{"count to none", `t.a[0]`, `t.a[0] t.a`, `t.a`},
		{"count to for_each", `t.a[0]`, `t.a[0] t.a["0"]`, `t.a["0"]`},
		{"for_each to none", `t.a["k"]`, `t.a["k"] t.a`, `t.a`},
		{"for_each to count", `t.a["k"]`, `t.a["k"] t.a[3]`, `t.a[3]`},
		{"deposed follows", `t.a t.a~deadbeef`, `t.a t.z[0]`, `t.z[0] t.z[0]~deadbeef`},
		{"data source", `data.t.a`, `data.t.a data.t.z`, `data.t.z`},
		{"into a module", `t.a[0] t.b`, `t.a module.m`, `module.m.t.a[0] t.b`},
		{"subtree", `module.m.t.a module.m.module.n[0].t.b module.mm.t.a`, `module.m module.z`, `module.z.t.a module.z.module.n[0].t.b module.mm.t.a`},
		{"module keeps keys", `module.m[0].t.a module.m[1].t.a`, `module.m module.z`, `module.z[0].t.a module.z[1].t.a`},
		{"module gains a key", `module.m.t.a`, `module.m module.m["k"]`, `module.m["k"].t.a`},
		{"module loses a key", `module.m[0].t.a`, `module.m[0] module.m`, `module.m.t.a`},
		{"module into itself", `module.m.t.a`, `module.m module.m.module.n`, `module.m.module.n.t.a`},
		{"hoist", `module.m.t.a module.m.module.n.t.b`, `module.m .`, `t.a module.n.t.b`},
		{"hoist a resource", `module.m.t.a module.m.t.b`, `module.m.t.a .`, `t.a module.m.t.b`},
		{"push the root down", `t.a module.n.t.b module.m.t.c`, `. module.m`, `module.m.t.a module.m.module.n.t.b module.m.t.c`},
		{"keys become modules", `t.old["a"] t.old["b"]`, `t.old["*"] module.m["$1"].t.new`, `module.m["a"].t.new module.m["b"].t.new`},
		{"modules become keys", `module.m[0].t.a module.m[1].t.a`, `module.m[*].t.a t.a[*]`, `t.a[0] t.a[1]`},
		{"captures reordered", `t.x_y`, `t.*_* t.${2}_$1`, `t.y_x`},
		{"last star is a name", `t.old_a[0] t.old_a[1]`, `t.old_* t.*_new`, `t.a_new[0] t.a_new[1]`},
		{"anchored", `t.a1 module.m.t.a2`, `t.a* t.b*`, `t.b1 module.m.t.a2`},
		{"star in a key", `t.a["*.x"] t.a["w.x"]`, `t.a["*.x"] t.z["*.x"]`, `t.z["*.x"] t.a["w.x"]`},
		{"dollar in a key", `t.a`, `t.a t.a["$1"]`, `t.a["$1"]`},
		{"stripped quotes", `t.a["vm"]`, `t.a[vm] module.m[x].t.a[y]`, `module.m["x"].t.a["y"]`},
		{"swap", `t.a t.b`, `t.a t.b t.b t.a`, `t.b t.a`},
		{"chain", `t.a[0] t.a[1]`, `t.a[0] t.a[1] t.a[1] t.a[2]`, `t.a[1] t.a[2]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got, _, err := applyMoves(t, movableState(t, c.state), c.moves)
			if err != nil {
				t.Fatal(err)
			}
			if addressesByID(got) != c.want {
				t.Errorf("got %s, want %s", addressesByID(got), c.want)
			}
		})
	}
}

func TestMoveRefusesTheWholeBatch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, state, moves, want string }{
		{"near miss", `t.web t.b`, `t.b t.c t.wbe t.z`, `t.web`},
		{"every miss", `t.a`, `t.x t.y t.missing t.z`, `t.missing`},
		{"occupied", `t.a t.b t.c`, `t.c t.d t.a t.b`, `already in the state`},
		{"hoist collides", `t.a module.m.t.a`, `module.m .`, `already in the state`},
		{"two into one", `t.a t.b`, `t.a t.z t.b t.z`, `would both become`},
		{"moved twice", `t.a`, `t.a t.y t.a t.z`, `moved twice`},
		{"type", `t.a`, `t.a u.a`, `types differ`},
		{"mode", `t.a`, `t.a data.t.a`, `data source`},
		{"module to resource", `module.m.t.a`, `module.m t.z`, `is a module`},
		{"many into one instance", `t.a[0] t.a[1]`, `t.a t.z[0]`, `instances with keys`},
		{"keyed module to the root", `module.m[0].t.a`, `module.m .`, `the root module`},
		{"too few captures", `t.a`, `t.* t.$2`, `more captures`},
		{"capture zero", `t.a`, `t.* t.z["$0"]`, `captures count from $1`},
		{"absent starred key", `t.a["w.x"]`, `t.a["*.x"] t.z["*.x"]`, `**`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if _, _, err := applyMoves(t, movableState(t, c.state), c.moves); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestMoveTakesKeysFromAttributes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, path, first, second, want, wantErr string }{
		{"strings", "k", `"k":"x"`, `"k":"y"`, `t.z["x"] t.z["y"]`, ""},
		{"nested numbers", "m.n", `"m":{"n":0}`, `"m":{"n":80}`, `t.z["0"] t.z["80"]`, ""},
		{"text stays text", "k", `"k":"a\"${b}"`, `"k":"*$1"`, `t.z["a\"$${b}"] t.z["*$1"]`, ""},
		{"null", "k", `"k":"x"`, `"k":null`, "", "is null"},
		{"empty", "k", `"k":"x"`, `"k":""`, "", "is empty"},
		{"absent", "k", `"k":"x"`, `"j":1`, "", "has no attribute k"},
		{"list", "k", `"k":"x"`, `"k":[1]`, "", "cannot be a key"},
		{"colliding", "k", `"k":"x"`, `"k":"x"`, "", "would both become"},
		{"sensitive", "password", `"password":"hunter2"`, `"password":"hunter2"`, "", "is sensitive"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got, _, err := applyMoves(t, movableState(t, `t.a[0] t.b`, c.first, c.second), "t.* "+KeyFrom("t.z", c.path))
			switch {
			case c.wantErr != "":
				if err == nil || !strings.Contains(err.Error(), c.wantErr) || strings.Contains(err.Error(), "hunter2") {
					t.Errorf("got %v, want %q", err, c.wantErr)
				}
			case err != nil:
				t.Fatal(err)
			case addressesByID(got) != c.want:
				t.Errorf("got %s, want %s", addressesByID(got), c.want)
			}
		})
	}
}

func TestMoveInLegacyStates(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(testenv.Fixture(t, "states/v1.tfstate"))
	if err != nil {
		t.Fatal(err)
	}
	for version := 1; version <= 3; version++ {
		state := parseState(t, strings.Replace(string(data), `"version": 1`, fmt.Sprint(`"version": `, version), 1))
		got, _, err := applyMoves(t, state, `aws_instance.web module.app.aws_instance.www aws_security_group.web aws_security_group.front`)
		if err != nil {
			t.Fatal(err)
		}
		moved := got.Select(statefile.Addr{Module: "module.app"})
		if got.Version() != version || len(got.Objects()) != len(state.Objects()) || len(moved) != 3 || moved[2].Addr().String() != "module.app.aws_instance.www[1]" {
			t.Errorf("version %d gave version %d with %s", version, got.Version(), addressesByID(got))
		}
		if _, _, err := applyMoves(t, state, `aws_instance.web[0] aws_instance.web["k"]`); err == nil || !strings.Contains(err.Error(), "upgrade it first") {
			t.Errorf("a string key in version %d: got %v", version, err)
		}
	}
}

func TestMoveRewritesDependencies(t *testing.T) {
	t.Parallel()
	text := strings.Replace(string(movableState(t, `t.a t.b`).Bytes()), `{"id":"1"}`, `{"id":"1"},"dependencies":["t.a"]`, 1)
	got, _, err := applyMoves(t, parseState(t, text), `t.a module.m[0].t.z`)
	if err != nil {
		t.Fatal(err)
	}
	if deps := got.Objects()[0].Dependencies(); !slices.Equal(deps, []string{"module.m.t.z"}) {
		t.Errorf("got %q", deps)
	}
}

func TestMovedBlocks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, state, moves, want string }{
		{"resource", `t.a[0] t.a[1]`, `t.a t.z`, `moved { from = t.a to = t.z }`},
		{"module", `module.m.t.a module.m.t.b`, `module.m module.z`, `moved { from = module.m to = module.z }`},
		{"hoist, without data", `module.m.t.a module.m.data.t.b`, `module.m .`, `moved { from = module.m.t.a to = t.a }`},
		{"swap", `t.a t.b`, `t.a t.b t.b t.a`, ""},
		{"shift through a wider move", `t.a module.m.t.a`, `t.a module.m.t.a module.m module.z`, ""},
		{"shift into a narrower move", `t.a[0] t.b[0]`, `t.a t.b t.b[0] t.c`, ""},
		{"gaining a key", `t.a`, `t.a t.a[0]`, `moved { from = t.a to = t.a[0] }`},
		{"module gaining a key", `module.m.t.a`, `module.m module.m[0]`, `moved { from = module.m to = module.m[0] }`},
		{"joining a resource", `t.a[0] t.a[0]~00000001 t.b[1]`, `t.a t.b`, `moved { from = t.a[0] to = t.b[0] }`},
		{"two into one", `t.a[0] t.b[1]`, `t.a t.c t.b t.c`, `moved { from = t.a[0] to = t.c[0] } moved { from = t.b[1] to = t.c[1] }`},
		{"joining a module", `module.m.t.a[0] module.m.t.a[1] module.n.data.t.b`, `module.m module.n`, `moved { from = module.m.t.a to = module.n.t.a }`},
		{"joining both", `module.m.t.a[0] module.n.t.a[1]`, `module.m module.n`, `moved { from = module.m.t.a[0] to = module.n.t.a[0] }`},
		{"beside a module's instance", `module.m[0].t.a module.n[1].t.a`, `module.m module.n`, `moved { from = module.m to = module.n }`},
		{"module into itself", `module.m.t.a`, `module.m module.m.module.x`, `moved { from = module.m.t.a to = module.m.module.x.t.a }`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			_, draft, err := applyMoves(t, movableState(t, c.state), c.moves)
			if err != nil {
				t.Fatal(err)
			}
			blocks, err := draft.MovedBlocks()
			if got := strings.Join(strings.Fields(string(tfconfig.Render(blocks...))), " "); got != c.want || (err != nil) != (c.want == "") {
				t.Errorf("got %q and %v, want %q", got, err, c.want)
			}
		})
	}
}

func TestMoveReadsKeysAsTerraformStoresThem(t *testing.T) {
	t.Parallel()
	for words, want := range map[string]string{
		"t.a[\"e\u0301\"] t.b[\"a\u0300\"]": `t.b["à"]`,
		`t.a[“é”] t.b[“x”]`:                 `t.b["x"]`,
		`t.a['é'] t.b['0']`:                 `t.b["0"]`,
		`t.a["é"] t.b["[“x”]"]`:             `t.b["[“x”]"]`,
		`t.a["é"] t.b["'x'"]`:               `t.b["'x'"]`,
	} {
		if moved, _, err := applyMoves(t, movableState(t, `t.a["é"]`), words); err != nil {
			t.Errorf("%s: %v", words, err)
		} else if got := addressesByID(moved); got != want {
			t.Errorf("%s gives %s, not %s", words, got, want)
		}
	}
}

func TestAStarInCurlyQuotesIsNoWildcard(t *testing.T) {
	t.Parallel()
	err := draftOf(t, movableState(t, `t.a["www.example.com"]`)).Apply(Remove{Addresses: []string{`t.a[“*.example.com”]`}})
	if err == nil || !strings.Contains(err.Error(), "write ** instead") {
		t.Errorf("got %v", err)
	}
}
