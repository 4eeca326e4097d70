package revert_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/write/revert"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func init() { _ = flag.Set("rapid.seed", "1") }

type edit func(*statefile.Editor) error

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ref(text string) statefile.Ref { return statefile.Ref{Addr: must(statefile.ParseAddr(text))} }

func loadClean(t *testing.T) *statefile.State {
	return must(statefile.Parse(must(os.ReadFile(testenv.Fixture(t, "damaged/clean.tfstate")))))
}

func write(state *statefile.State, edits ...edit) *statefile.State {
	e := must(state.Edit())
	for _, edit := range edits {
		must(0, edit(e))
	}
	e.SetSerial(state.Serial() + 1)
	return must(statefile.Parse(must(e.Bytes())))
}

func move(from, to string) edit {
	return func(e *statefile.Editor) error { return e.Move(statefile.Move{From: ref(from), To: ref(to)}) }
}

func remove(addr string) edit { return func(e *statefile.Editor) error { return e.Remove(ref(addr)) } }

func set(addr, path, value string) edit {
	return func(e *statefile.Editor) error {
		return e.SetAttribute(ref(addr), must(statefile.ParsePath(path)), []byte(value))
	}
}

func TestRestoresTheTextUnderAHigherSerial(t *testing.T) {
	before := loadClean(t)
	after := write(before, remove("random_pet.name"))
	current := write(after) // as undoing a later change leaves it
	want := strings.Replace(string(before.Bytes()), fmt.Sprint(`"serial": `, before.Serial()), fmt.Sprint(`"serial": `, before.Serial()+3), 1)
	if got, whole, err := revert.State(before, after, current); err != nil || !whole || string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestRefusesWhatWasChangedAgain(t *testing.T) {
	before := loadClean(t)
	again := func(e *statefile.Editor) error {
		return e.Add(ref("random_pet.again"), before.Object(ref("random_pet.name")))
	}
	for says, c := range map[string]struct{ ours, theirs edit }{
		"changed again":         {set("random_pet.name", "length", "5"), set("random_pet.name", "length", "6")},
		"another object now":    {move("random_pet.name", "random_pet.b"), set("random_pet.b", "id", `"other"`)},
		"no longer in the":      {move("random_pet.name", "random_pet.b"), remove("random_pet.b")},
		"already in the state":  {remove("random_id.n[0]"), move("random_id.n[1]", "random_id.n[0]")},
		"managed as random_pet": {remove("random_pet.name"), again},
	} {
		after := write(before, c.ours)
		if _, _, err := revert.State(before, after, write(after, c.theirs)); !errors.Is(err, revert.ErrMovedOn) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestKeepsLaterWritesToOtherObjects(t *testing.T) {
	before := loadClean(t)
	theirs := set("terraform_data.spare", "input", `"theirs"`)
	want := write(before, theirs)
	rapid.Check(t, func(t *rapid.T) {
		var edits []edit
		for i, o := range before.Objects() {
			addr := o.Addr().String()
			choices := []edit{
				set(addr, "extra", `{"a":[1]}`), move(addr, fmt.Sprintf("module.m.%s.n%d[1]", o.Addr().Type, i)), remove(addr),
				func(e *statefile.Editor) error { return e.SetTainted(o.Ref(), true) },
			}
			if choice := rapid.IntRange(0, 5).Draw(t, addr); choice < len(choices) && addr != "terraform_data.spare" {
				edits = append(edits, choices[choice])
			}
		}
		after := write(before, edits...)
		data, _, err := revert.State(before, after, write(after, theirs))
		got := must(statefile.Parse(must(data, err)))
		for _, change := range diff.Compare(want, got).Objects {
			t.Errorf("%s %s: %s %s", change.Kind, change.Ref(), change.Attributes, change.Fields)
		}
	})
}

func TestAPasswordMadeAgainIsAnotherObject(t *testing.T) {
	add := func(result string) edit {
		made := must(statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"random_password",
			"name":"made","provider":"provider.random","instances":[{"attributes":{"id":"none","result":%q}}]}]}`, result))).Objects()[0]
		return func(e *statefile.Editor) error { return e.Add(made.Ref(), made) }
	}
	without := loadClean(t)
	with := write(without, add("old"))
	forgotten := write(with, remove("random_password.made"))
	again := write(forgotten, add("new"))
	for undone, change := range map[string][2]*statefile.State{"addition": {without, with}, "removal": {with, forgotten}} {
		if _, _, err := revert.State(change[0], change[1], again); !errors.Is(err, revert.ErrMovedOn) {
			t.Errorf("the %s: got %v", undone, err)
		}
	}
}
