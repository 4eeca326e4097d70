package diff_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// fork builds a state from words such as NAME=ID:VALUE, NAME=ID:VALUE>DEPENDENCY and output.NAME=VALUE.
func fork(t rapid.TB, serial uint64, words string) *statefile.State {
	var resources, outputs []string
	for word := range strings.FieldsSeq(words) {
		name, rest, _ := strings.Cut(word, "=")
		if output, ok := strings.CutPrefix(name, "output."); ok {
			outputs = append(outputs, fmt.Sprintf(`%q:{"value":%q,"type":"string"}`, output, rest))
			continue
		}
		rest, dependency, depends := strings.Cut(rest, ">")
		id, value, _ := strings.Cut(rest, ":")
		if depends {
			dependency = `,"dependencies":["t.` + dependency + `"]`
		}
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":"provider.t","instances":[{"attributes":{"id":%q,"v":%q}%s}]}`, name, id, value, dependency))
	}
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":%d,"lineage":"l","outputs":{%s},"resources":[%s]}`, serial, strings.Join(outputs, ","), strings.Join(resources, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func valueOf(o *statefile.Object) string {
	value, _ := o.Attribute(statefile.Path{statefile.StringKey("v")})
	return strings.Trim(string(value), `"`)
}

// spell is the reverse of fork.
func spell(state *statefile.State) string {
	var words []string
	for _, o := range state.Objects() {
		word := strings.TrimSuffix(o.Addr().Name+"="+o.ID()+":"+valueOf(o), ":")
		for _, name := range o.Dependencies() {
			word += ">" + strings.TrimPrefix(name, "t.")
		}
		words = append(words, word)
	}
	for _, output := range state.Outputs() {
		words = append(words, "output."+output.Name+"="+strings.Trim(string(output.Value), `"`))
	}
	return strings.Join(words, " ")
}

func TestMerge(t *testing.T) {
	const twoWay = "-"
	for _, c := range []struct {
		name, base, ours, theirs string
		keep                     diff.Side
		want, conflicts, dropped string
	}{
		{"union", twoWay, "a=1 b=2", "a=1 c=3", "", "a=1 b=2 c=3", "", ""},
		{"one-sided changes", "a=1 b=2 c=3", "a=1:x c=3 d=4", "a=1 b=2 c=3:y e=5", "", "a=1:x c=3:y d=4 e=5", "", "2"},
		{"one-sided replacement", "a=1", "a=1", "a=2", "", "a=2", "", "1"},
		{"their move, our change", "a=1", "a=1:x", "b=1", "", "b=1:x", "", ""},
		{"our move, their change", "a=1", "b=1", "a=1:x", "", "b=1:x", "", ""},
		{"their move and change", "a=1 c=2>a", "a=1 c=2>a", "b=1:x c=2>b", "", "b=1:x c=2>b", "", ""},
		{"their swap", "a=1 b=2", "a=1:x b=2", "a=2 b=1", "", "a=2 b=1:x", "", ""},
		{"our addition follows their move", "a=1", "a=1 c=2>a", "b=1", "", "b=1 c=2>b", "", ""},
		{"their addition follows our move", "a=1", "b=1", "a=1 c=2>a", "", "b=1 c=2>b", "", ""},
		{"their change follows our move", "a=1 c=2>a", "b=1 c=2>b", "a=1 c=2:x>a", "", "b=1 c=2:x>b", "", ""},
		{"their new dependency", "a=1 c=2", "a=1 c=2:x", "a=1 c=2>a", "", "a=1 c=2:x>a", "", ""},
		{"outputs", "output.a=1 output.b=1", "output.a=1 output.b=1 output.c=1", "output.a=2", "", "output.a=2 output.c=1", "", ""},
		{"output conflict", "output.a=1", "output.a=2", "output.a=3", diff.Theirs, "output.a=3", "values", ""},
		{"values", "a=1", "a=1:x", "a=1:y", diff.Theirs, "a=1:y", "values", ""},
		{"removed and changed", "a=1", "", "a=1:y", diff.Ours, "", "removed", "1"},
		{"two objects", twoWay, "a=1", "a=2", diff.Theirs, "a=2", "objects", "1"},
		{"replaced and changed", "a=1", "a=2", "a=1:y", diff.Ours, "a=2", "objects", "1"},
		{"moved onto an addition", "a=1", "b=1", "a=1 b=2", diff.Ours, "b=1", "objects", "2"},
		{"placeholder IDs", twoWay, "a=none:x", "a=none:y", diff.Ours, "a=none:x", "objects", "none"},
		{"placeholder IDs apart", twoWay, "a=none:x", "b=none:y", "", "a=none:x b=none:y", "", ""},
		{"two addresses", twoWay, "a=1", "b=1", diff.Theirs, "b=1", "addresses", ""},
		{"two moves", "a=1", "b=1", "c=1:y", diff.Ours, "b=1:y", "addresses", ""},
		{"a shared ID", twoWay, "a=1:x", "b=1:y", diff.Both, "a=1:x b=1:y", "addresses", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			ours, theirs := fork(t, 3, c.ours), fork(t, 7, c.theirs)
			var opts diff.MergeOptions
			if c.base != twoWay {
				opts.Base = fork(t, 1, c.base)
			}
			if open, err := diff.Merge(ours, theirs, opts); err != nil || (open.State == nil) != (c.conflicts != "") {
				t.Fatalf("with no answers: %+v, %v", open, err)
			}
			opts.Choose = func(diff.Conflict) diff.Side { return c.keep }
			result, err := diff.Merge(ours, theirs, opts)
			if err != nil {
				t.Fatal(err)
			}
			var conflicts, dropped string
			for _, conflict := range result.Conflicts {
				conflicts += string(conflict.Kind)
			}
			for _, o := range result.Dropped {
				dropped += o.ID()
			}
			if got := spell(result.State); got != c.want || conflicts != c.conflicts || dropped != c.dropped || result.State.Serial() != 8 {
				t.Errorf("got %q at serial %d, conflicts %q, dropped %q", got, result.State.Serial(), conflicts, dropped)
			}
		})
	}
}

func TestMergeRefusals(t *testing.T) {
	ours := fork(t, 1, "a=1")
	if _, err := diff.Merge(ours, statefile.New(), diff.MergeOptions{}); !errors.Is(err, diff.ErrLineage) {
		t.Errorf("another lineage: %v", err)
	}
	if _, err := diff.Merge(ours, ours, diff.MergeOptions{Base: statefile.New()}); !errors.Is(err, diff.ErrLineage) {
		t.Errorf("a base of another lineage: %v", err)
	}
	if _, err := diff.Merge(ours, fork(t, 1, "a=1 a=2"), diff.MergeOptions{}); err == nil {
		t.Error("a state with two objects at one address was accepted")
	}
	if _, err := diff.Merge(ours, fork(t, 1<<64-1, ""), diff.MergeOptions{}); err == nil {
		t.Error("the serial overflowed")
	}
	both := diff.MergeOptions{Choose: func(diff.Conflict) diff.Side { return diff.Both }}
	if result, err := diff.Merge(ours, fork(t, 1, "b=1"), both); err != nil || result.State != nil {
		t.Errorf("one object was kept at two addresses: %v", err)
	}
}

// evolve adds, replaces, imports, removes, changes, moves and swaps objects. IDs stay unique within a state.
func evolve(t *rapid.T, from map[string]string) map[string]string {
	objects, names := maps.Clone(from), rapid.SampledFrom(strings.Split("abcdef", ""))
	for range rapid.IntRange(0, 7).Draw(t, "steps") {
		name, other := names.Draw(t, "name"), names.Draw(t, "other")
		switch rapid.IntRange(0, 4).Draw(t, "step") {
		case 0, 1:
			id := fmt.Sprint(rapid.IntRange(0, 9).Draw(t, "id"), ":")
			if !slices.ContainsFunc(slices.Collect(maps.Values(objects)), func(text string) bool { return strings.HasPrefix(text, id) }) {
				objects[name] = id
			}
		case 2:
			delete(objects, name)
		case 3:
			if objects[name] != "" {
				objects[name] += other
			}
		default:
			objects[name], objects[other] = objects[other], objects[name]
		}
	}
	return objects
}

func TestMergeLosesNothingUnreported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			checkRandomMerge(t)
		}
	})
}

func checkRandomMerge(t *rapid.T) {
	build := func(objects map[string]string) *statefile.State {
		words := ""
		for _, name := range slices.Sorted(maps.Keys(objects)) {
			if objects[name] != "" {
				words += name + "=" + objects[name] + " "
			}
		}
		return fork(t, rapid.Uint64Range(0, 3).Draw(t, "serial"), words)
	}
	count := func(objects []*statefile.Object) map[string]int {
		ids := map[string]int{}
		for _, o := range objects {
			ids[o.ID()]++
		}
		return ids
	}
	origin := evolve(t, map[string]string{"a": "0:", "b": "1:"})
	ours, theirs := build(evolve(t, origin)), build(evolve(t, origin))
	opts := diff.MergeOptions{Choose: func(diff.Conflict) diff.Side {
		return rapid.SampledFrom([]diff.Side{diff.Ours, diff.Theirs}).Draw(t, "side")
	}}
	inBase := map[string]int{}
	if rapid.Bool().Draw(t, "three-way") {
		opts.Base = build(origin)
		inBase = count(opts.Base.Objects())
	}
	result, err := diff.Merge(ours, theirs, opts)
	if err != nil {
		t.Fatal(err)
	}
	disputed := map[string]bool{}
	for _, c := range result.Conflicts {
		for _, o := range []*statefile.Object{c.Ours, c.Theirs} {
			if o != nil {
				disputed[o.ID()] = true
			}
		}
	}
	kept, dropped, held := count(result.State.Objects()), count(result.Dropped), count(slices.Concat(ours.Objects(), theirs.Objects()))
	for id, sides := range held {
		if kept[id]+dropped[id] != 1 {
			t.Fatalf("%s is kept %d times and dropped %d times: %s + %s = %s", id, kept[id], dropped[id], spell(ours), spell(theirs), spell(result.State))
		}
		if removedByOne := inBase[id] == 1 && sides == 1; dropped[id] == 1 && !disputed[id] && !removedByOne {
			t.Fatalf("%s was dropped with no conflict: %s + %s", id, spell(ours), spell(theirs))
		}
	}
	if bytes.Equal(ours.Text(), theirs.Text()) {
		if result.State != ours {
			t.Fatal("a state's own copy changed it")
		}
	} else if serial := result.State.Serial(); serial <= theirs.Serial() || serial <= ours.Serial() && result.State != ours {
		t.Fatalf("serial %d", serial)
	}
	if opts.Base != nil {
		forward, err := diff.Merge(opts.Base, theirs, diff.MergeOptions{Base: opts.Base})
		if err != nil || forward.State == nil || spell(forward.State) != spell(theirs) {
			t.Fatalf("merging %s into its unchanged base %s: %+v, %v", spell(theirs), spell(opts.Base), forward, err)
		}
	}
}

func TestEqualValuesThatAreDrawnApartCanBothBeKept(t *testing.T) {
	drawn := func(words string) *statefile.State {
		state, err := statefile.Parse(bytes.ReplaceAll(fork(t, 1, words).Bytes(), []byte(`"type":"t"`), []byte(`"type":"random_integer"`)))
		if err != nil {
			t.Fatal(err)
		}
		return state
	}
	result, err := diff.Merge(drawn("a=2"), drawn("b=2"), diff.MergeOptions{Choose: func(diff.Conflict) diff.Side { return diff.Both }})
	if err != nil || result.State == nil || spell(result.State) != "a=2 b=2" {
		t.Errorf("%+v, %v", result, err)
	}
}
