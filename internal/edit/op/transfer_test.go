package op

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func transferOf(words string) Transfer { return Transfer{Pairs: pairsOf(words)} }

func TestTransferPlacesObjectsAndCanBeRepeated(t *testing.T) {
	for _, test := range []struct{ source, pairs, stays, goes string }{
		{"t.a t.b", "t.a t.c", "t.b", "t.c"},
		{"t.a[0] t.a[0]~00000001 t.a[1]", "t.a[0] t.c", "t.a[1]", "t.c t.c~00000001"},
		{"module.m.t.a module.m.data.t.d t.b", "module.m .", "t.b", "t.a data.t.d"},
		{"t.a module.m.t.b", ". module.m", "", "module.m.t.a module.m.module.m.t.b"},
		{"t.a module.m.t.b", ". .", "", "t.a module.m.t.b"},
		{"t.a t.b u.c", "t.a t.first t.* t.$1_2", "u.c", "t.first t.b_2"},
		{"t.a u.c", "t.* module.m", "u.c", "module.m.t.a"},
		{"module.m.t.a u.c", "module.m.t.a .", "u.c", "t.a"},
		{"module.m[0].t.a u.c", "module.m module.n", "u.c", "module.n[0].t.a"},
	} {
		t.Run(test.pairs, func(t *testing.T) {
			source, destination, transfer := movableState(t, test.source), statefile.New(), transferOf(test.pairs)
			transfer.Resume = true
			// From the start, after the destination's write, and after both.
			for round := range 3 {
				from, to := draftOf(t, source), draftOf(t, destination)
				if err := transfer.Apply(from, to); err != nil {
					t.Fatal(round, err)
				}
				if to.Editor.Changed() != (round == 0) || from.Editor.Changed() != (round < 2) {
					t.Errorf("round %d changed the wrong states", round)
				}
				if destination = stateOf(t, to); round > 0 {
					source = stateOf(t, from)
				}
				if stays, goes := addressesByID(stateOf(t, from)), addressesByID(destination); stays != test.stays || goes != test.goes {
					t.Fatalf("round %d left %q and %q", round, stays, goes)
				}
			}
		})
	}
}

func TestTransferRefusals(t *testing.T) {
	for _, test := range []struct {
		pairs, want string
		resume      bool
	}{
		{"t.a t.x", "another ID", false},
		{"t.a u.a", "types differ", false},
		{"t.a t.c t.b t.c", "would both become t.c", false},
		{"t.typo t.x", "if an earlier run moved it", false},
		{"t.typo t.typo", "t.typo", true},
		{"t.typo .", "t.typo", true},
		{"t.a t.c t.a t.c", "t.a", true},
	} {
		transfer := transferOf(test.pairs)
		transfer.Resume = test.resume
		err := transfer.Apply(draftOf(t, movableState(t, "t.a t.b")), draftOf(t, movableState(t, "t.w t.x")))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.pairs, err, test.want)
		}
	}
}

func transferEntry(module, name, provider, attributes, dependencies string) string {
	return fmt.Sprintf(`{"module":%q,"mode":"managed","type":"t","name":%q,"provider":%q,"instances":[{"attributes":{%s},"dependencies":[%s]}]}`,
		module, name, provider, attributes, dependencies)
}

func transferState(t *testing.T, entries ...string) *Draft {
	t.Helper()
	return draftOf(t, parseState(t, `{"version":4,"serial":1,"lineage":"l","resources":[`+strings.Join(entries, ",")+`]}`))
}

const transferProvider = `provider["a.io/b/t"]`

func TestTransferKnowsTheSameObject(t *testing.T) {
	const uuid = `"id":"0b1c2d3e-0000-4000-8000-123456789abc"`
	for _, test := range []struct {
		ours, theirs string
		same         bool
	}{
		{`"id":"admin","n":1`, `"n":1, "id":"admin"`, true},
		{`"n":1`, `"n":1`, true},
		{`"n":1`, `"n":2`, false},
		{``, `"n":2`, false},
		{`"id":"admin","n":1`, `"id":"admin","n":2`, false},
		{`"id":"admin","arn":"arn:1","n":1`, `"id":"admin","arn":"arn:1","n":2,"region":"new"`, true},
		{`"id":"admin","arn":"arn:1"`, `"id":"admin","arn":"arn:2"`, false},
		{uuid + `,"n":1`, uuid + `,"n":2`, true},
		{uuid + `,"tenant_id":"a"`, uuid + `,"tenant_id":"b"`, false},
	} {
		from := transferState(t, transferEntry("", "a", transferProvider, test.ours, ""))
		to := transferState(t, transferEntry("", "a", transferProvider, test.theirs, ""))
		if err := transferOf("t.a t.a").Apply(from, to); (err == nil) != test.same || to.Editor.Changed() {
			t.Errorf("%s and %s: %v", test.ours, test.theirs, err)
		}
	}
	from := transferState(t, transferEntry("", "a", transferProvider, uuid, ""))
	to := transferState(t, transferEntry("", "a", transferProvider+".west", uuid, ""))
	if err := transferOf("t.a t.a").Apply(from, to); err == nil {
		t.Error("objects of different providers count as one")
	}
}

func transferDependencies(state *statefile.State) string {
	var words []string
	for _, o := range state.Objects() {
		words = append(words, fmt.Sprint(o.Addr(), o.Dependencies()))
	}
	return strings.Join(words, " ")
}

func TestTransferDependenciesAndNotes(t *testing.T) {
	from := transferState(t,
		transferEntry("", "base", transferProvider, `"id":"1"`, ""),
		transferEntry("", "old", transferProvider, `"id":"2"`, `"t.base"`),
		transferEntry("", "top", transferProvider, `"id":"4"`, `"module.m.t.b","t.base"`),
		transferEntry("module.m", "b", "module.m."+transferProvider, `"id":"3"`, `"t.base","t.old"`))
	to := transferState(t, transferEntry("", "twin", transferProvider, `"id":"2"`, ""))
	if err := from.Apply(Move{Pairs: []Pair{{From: "t.old", To: "t.a"}}}); err != nil {
		t.Fatal(err)
	}
	if err := transferOf("module.m . t.a t.new").Apply(from, to); err != nil {
		t.Fatal(err)
	}
	got := transferDependencies(stateOf(t, from)) + " | " + transferDependencies(stateOf(t, to))
	if want := "t.base [] t.top [t.base] | t.b [t.new] t.new [] t.twin []"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	notes := strings.Join(from.Notes, "\n")
	for _, want := range []string{
		":\n  module.m.t.b (moves) on t.base (stays)\n  t.a (moves) on t.base (stays)\n  t.top (stays) on module.m.t.b (moves)\nThese share",
		"t.new and t.twin", "nothing in module.m",
	} {
		if !strings.Contains(notes, want) {
			t.Errorf("want %q in:\n%s", want, notes)
		}
	}
}

func TestTransferOfLegacyStates(t *testing.T) {
	legacy := func(resources string) *Draft {
		return draftOf(t, parseState(t, `{"version":3,"serial":1,"lineage":"l","modules":[{"path":["root"],"resources":{`+resources+`}}]}`))
	}
	const resources = `"t.a":{"type":"t","primary":{"id":"1"}},"t.b":{"type":"t","depends_on":["t.a","t.c"],"primary":{"id":"2"}},"t.c":{"type":"t","primary":{"id":"3"}}`
	from, to := legacy(resources), legacy("")
	if err := transferOf("t.a t.x t.b t.y").Apply(from, to); err != nil {
		t.Fatal(err)
	}
	if got := transferDependencies(stateOf(t, to)); got != "t.x [] t.y [t.x]" {
		t.Error(got)
	}
	for _, ends := range [][2]*Draft{{legacy(resources), transferState(t)}, {draftOf(t, movableState(t, "t.a")), legacy("")}} {
		if err := transferOf("t.a t.a").Apply(ends[0], ends[1]); !strings.Contains(fmt.Sprint(err), "tfsurgeon upgrade") {
			t.Errorf("mixing formats: %v", err)
		}
	}
}
