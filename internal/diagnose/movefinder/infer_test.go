package movefinder

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// parseObject reads "ADDRESS JSON", in which "?" is unknown and a string that starts with ! is sensitive.
func parseObject(text string) *object {
	address, values, _ := strings.Cut(text, " ")
	o := &object{addr: must(statefile.ParseAddr(address))}
	decoder := json.NewDecoder(strings.NewReader(values))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		panic(err)
	}
	o.unknown = mapLeaves(tree, func(leaf any) any { return leaf == "?" })
	o.sensitive = mapLeaves(tree, func(leaf any) any { return strings.HasPrefix(fmt.Sprint(leaf), "!") })
	o.values = mapLeaves(tree, func(leaf any) any {
		if leaf == "?" {
			return nil
		}
		return leaf
	})
	return o
}

func mapLeaves(tree any, change func(any) any) any {
	switch tree := tree.(type) {
	case map[string]any:
		out := map[string]any{}
		for name, item := range tree {
			out[name] = mapLeaves(item, change)
		}
		return out
	case []any:
		out := []any{}
		for _, item := range tree {
			out = append(out, mapLeaves(item, change))
		}
		return out
	}
	return change(tree)
}

func parseObjects(text string) (objects []*object) {
	for part := range strings.SplitSeq(text, "; ") {
		objects = append(objects, parseObject(part))
	}
	return objects
}

func TestPairing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, destroys, creates, ignore, byValues, byName string }{
		{"unique", `t.a {"n":1,"id":"x"}; t.b {"n":2}`, `t.y {"n":2}; t.z {"n":1,"id":"?"}`, "", "t.b>t.y t.a>t.z", ""},
		{"other type", `t.a {"n":1}`, `u.a {"n":1}`, "", "", ""},
		{"big numbers", `t.a {"n":9007199254740993}`, `t.z {"n":9007199254740992}`, "", "", ""},
		{"stored blanks", `t.a {"n":1,"s":"","l":[],"b":false}`, `t.z {"n":1,"s":null}`, "", "t.a>t.z", ""},
		{"zero is a value", `t.a[0] {"n":0}; t.a[1] {"n":1}`, `t.z[0] {"n":0}`, "", "t.a[0]>t.z[0]", ""},
		{"lost argument", `t.a {"n":1,"s":"x"}`, `t.z {"n":1}`, "", "", ""},
		{"ignored", `t.a {"n":1,"m":{"k":"x"}}`, `t.z {"n":1,"m":{"k":"y"}}`, "t.m.k", "t.a>t.z", ""},
		{"ignore is no text prefix", `t.a {"n":1,"mm":1}`, `t.z {"n":1,"mm":2}`, "t.m", "", ""},
		{"ignored is no evidence", `t.a {"m":1}`, `t.z {"m":1}`, "*.m", "", ""},
		{"blocks reordered", `t.a {"r":[{"p":1,"g":"x"},{"p":2,"g":"y"}]}`, `t.z {"r":[{"p":2,"g":"y"},{"p":1,"g":"?"}]}`, "", "t.a>t.z", ""},
		{"list reordered", `t.a {"l":[1,2]}`, `t.z {"l":[2,1]}`, "", "", ""},
		{"nothing known", `t.a {"id":"x"}`, `module.m.t.a {"id":"?"}`, "", "", "t.a>module.m.t.a"},
		{"twins", `t.a[0] {"n":1}; t.a[1] {"n":1}`, `module.m[1].t.a {"n":1}; module.m[0].t.a {"n":1}`, "", "", "t.a[0]>module.m[0].t.a t.a[1]>module.m[1].t.a"},
		{"two suitors", `t.a {"n":1}`, `module.m.t.a {"n":1}; module.n.t.a {"n":1}`, "", "", ""},
		{"a less known suitor", `t.a {"n":1,"v":1}`, `t.y {"n":1,"v":1}; t.z {"n":1,"v":"?"}`, "", "", ""},
		{"names do not beat values", `t.a {"n":1}`, `module.m.t.a {"n":2}`, "", "", ""},
		{"dependant waits", `t.a {"n":1}; t.b {"n":2}`, `t.y {"n":1}; t.z {"n":"?"}`, "", "t.a>t.y", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var ignored ignores
			if c.ignore != "" {
				ignored = ignores{must(ParseIgnore(c.ignore))}
			}
			spell := func(find func(*table) []pair) string {
				var words []string
				for _, table := range tabulate(parseObjects(c.destroys), parseObjects(c.creates), ignored) {
					for _, p := range find(table) {
						words = append(words, p.from.String()+">"+p.to.String())
					}
				}
				return strings.Join(words, " ")
			}
			if values, names := spell((*table).byValues), spell((*table).byName); values != c.byValues || names != c.byName {
				t.Errorf("got %q by values and %q by name", values, names)
			}
		})
	}
}

func TestDefaultsAreNoEvidence(t *testing.T) {
	t.Parallel()
	create := parseObject(`t.z {"length":2}`)
	create.arguments = map[string]bool{}
	if pairs := newTable(parseObjects(`t.a {"length":2}`), []*object{create}, nil).byValues(); len(pairs) > 0 {
		t.Errorf("got %v", pairs)
	}
}

func TestComparisonsGrowLinearly(t *testing.T) {
	t.Parallel()
	const n = 3000
	for values, want := range map[string]int{`{"size":"s","name":"N"}`: n, `{"size":"s"}`: 0} {
		var destroys, creates []*object
		for i := range n {
			own := strings.Replace(values, "N", fmt.Sprint(i), 1)
			destroys, creates = append(destroys, parseObject(fmt.Sprintf("t.a[%d] %s", i, own))), append(creates, parseObject(fmt.Sprintf("t.z[%d] %s", i, own)))
		}
		if table := newTable(destroys, creates, nil); len(table.byValues()) != want || table.compared > n {
			t.Errorf("%s: %d pairs after %d comparisons", values, len(table.byValues()), table.compared)
		}
	}
}

// stateOf stores each address, with the instance fields that follow a space.
func stateOf(entries ...string) *statefile.State {
	editor := must(statefile.New().Edit())
	for _, entry := range entries {
		address, fields, _ := strings.Cut(entry, " ")
		o := must(statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"t","name":"x",
			"provider":"provider[\"a.io/b/t\"]","instances":[{` + fields + `"schema_version":0,"attributes":{"id":"x"}}]}]}`))).Objects()[0]
		if err := editor.Add(statefile.Ref{Addr: must(statefile.ParseAddr(address)), Deposed: o.Ref().Deposed}, o); err != nil {
			panic(err)
		}
	}
	return must(statefile.Parse(must(editor.Bytes())))
}

func change(kind tfplan.Kind, old, planned string) tfplan.Change {
	c := tfplan.Change{Kind: kind, Resource: &tfjson.ResourceChange{Change: &tfjson.Change{}}}
	if values := c.Resource.Change; old != "" {
		o := parseObject(old)
		c.Address, values.Before, values.BeforeSensitive = o.addr.String(), o.values, o.sensitive
	}
	if values := c.Resource.Change; planned != "" {
		o := parseObject(planned)
		c.Address, values.After, values.AfterUnknown, values.AfterSensitive = o.addr.String(), o.values, o.unknown, o.sensitive
	}
	c.Addr = must(statefile.ParseAddr(c.Address))
	c.StoredAddr = c.Addr
	return c
}

// run answers with first until something has moved, and then with second. It returns the last moves planned.
func run(t *testing.T, state *statefile.State, first []tfplan.Change, second ...tfplan.Change) (result *Result, last []statefile.Move) {
	t.Helper()
	result = must(Run(t.Context(), Request{State: state, Plan: func(_ context.Context, moves []statefile.Move) (*tfplan.Plan, error) {
		if last = moves; len(moves) == 0 {
			return &tfplan.Plan{JSON: &tfjson.Plan{}, Changes: first}, nil
		}
		return &tfplan.Plan{JSON: &tfjson.Plan{}, Changes: second}, nil
	}}))
	return result, last
}

func TestThePlanAfterAMoveJudgesIt(t *testing.T) {
	t.Parallel()
	const old = `t.a {"n":1,"v":"x"}`
	deposed := change(tfplan.KindDestroy, old, "")
	deposed.Deposed = "deadbeef"
	first := []tfplan.Change{change(tfplan.KindDestroy, old, ""), deposed, change(tfplan.KindCreate, "", `t.z {"n":1,"v":"?"}`)}
	const tainted = `"status":"tainted",`
	for _, c := range []struct {
		name, fields string
		kind         tfplan.Kind
		value        string
		stands       bool
	}{
		{"no change", "", "", "x", true},
		{"replace", "", tfplan.KindReplace, "?", false},
		{"update to another value", "", tfplan.KindUpdate, "y", false},
		{"still unknown", "", tfplan.KindUpdate, "?", false},
		{"not found by the new provider", "", tfplan.KindCreate, "x", false},
		{"tainted", tainted, tfplan.KindReplace, "x", true},
		{"tainted and different", tainted, tfplan.KindReplace, "y", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			second := change(c.kind, old, `t.z {"n":1,"v":"`+c.value+`"}`)
			result, moves := run(t, stateOf("t.a "+c.fields, `t.a "deposed":"deadbeef",`), first, second)
			if c.stands && (len(result.Matches) != 1 || len(moves) != 2 || !result.Expects(second)) {
				t.Errorf("want the object moved with its deposed one, got %v and %+v", moves, result)
			}
			if !c.stands && (len(moves) != 0 || result.Expects(second) || result.Unmatched[0].Reasons[0].Cause != Contradicted) {
				t.Errorf("want the move dropped, got %v and %+v", moves, result)
			}
		})
	}
}

func TestReasonsMaskSecrets(t *testing.T) {
	t.Parallel()
	result, _ := run(t, stateOf("t.a"), []tfplan.Change{
		change(tfplan.KindDestroy, `t.a {"n":1,"v":"hidden1","password":"hidden2","env":[{"name":"API_TOKEN","value":"hidden3"}]}`, ""),
		change(tfplan.KindCreate, "", `t.z {"n":2,"v":"!hidden4","password":"hidden5","env":[{"name":"API_TOKEN","value":"hidden6"}]}`),
	})
	got := string(must(json.Marshal(result)))
	if strings.Contains(got, "hidden") || !strings.Contains(got, `{"path":"n","before":1,"after":2}`) || len(result.Unmatched[0].Reasons[0].Differences) != 4 {
		t.Errorf("got %s", got)
	}
}

func TestRelocationsCollapse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, moves, others, declared, want string }{
		{"resource", "t.a[0]>t.z[0] t.a[1]>t.z[1]", "", "", "t.a>t.z"},
		{"an instance stays", "t.a[0]>t.z[0]", "t.a[1]", "", "t.a[0]>t.z[0]"},
		{"keys change", "t.a[0]>t.z[1] t.a[1]>t.z[0]", "", "", "t.a[0]>t.z[1] t.a[1]>t.z[0]"},
		{"destination in use", "t.a[0]>t.z[0]", "t.z[1]", "", "t.a[0]>t.z[0]"},
		{"source still declared", "t.a[0]>t.z[0]", "", "t.a", "t.a[0]>t.z[0]"},
		{"module call", "module.m[0].t.a>module.z[0].t.a module.m[1].module.n.t.b>module.z[1].module.n.t.b", "", "", "module.m>module.z"},
		{"module instance", `module.m[0].t.a>module.m["k"].t.a module.m[0].t.b>module.m["k"].t.b`, "", "module.m", `module.m[0]>module.m["k"]`},
		{"part of a module", "module.m.t.a>module.z.t.a", "module.m.t.b", "", "module.m.t.a>module.z.t.a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			result, stored := &Result{declared: map[statefile.Addr]bool{}}, strings.Fields(c.others)
			if c.declared != "" {
				result.declared[must(statefile.ParseAddr(c.declared))] = true
			}
			for move := range strings.FieldsSeq(c.moves) {
				from, to, _ := strings.Cut(move, ">")
				result.Matches = append(result.Matches, Match{pair: pair{must(statefile.ParseAddr(from)), must(statefile.ParseAddr(to))}})
				stored = append(stored, from)
			}
			var got []string
			for _, r := range result.Relocations(stateOf(stored...)) {
				got = append(got, r.From.String()+">"+r.To.String())
			}
			if !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q", got)
			}
		})
	}
}
