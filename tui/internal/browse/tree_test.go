package browse

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/match"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func resource(module string, instances ...string) string {
	return fmt.Sprintf(`{"module":%q,"mode":"managed","type":"t","name":"a","provider":"provider[\"registry.terraform.io/x/t\"]","instances":[%s]}`,
		module, strings.Join(instances, ","))
}

func stateOf(t *testing.T, resources ...string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","outputs":{"o":{"value":1,"type":"number"}},"resources":[%s]}`, strings.Join(resources, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func sample(t *testing.T) *statefile.State {
	t.Helper()
	return stateOf(t,
		resource("module.z", `{"attributes":{"id":"1"}}`),
		resource(`module.k["x"].module.deep`, `{"index_key":0,"attributes":{"id":"2"}}`, `{"index_key":1,"attributes":{"id":"3"}}`),
		resource("", `{"attributes":{"id":"4"}}`, `{"deposed":"0000000a","attributes":{"id":"5"}}`))
}

func TestTreeOrdersAndFindsEveryRow(t *testing.T) {
	t.Parallel()
	tree := newTree(sample(t))
	tree.setOpen(true)
	var labels []string
	for _, n := range tree.rows(nil) {
		labels = append(labels, strings.Repeat(" ", indentOf(n)/2)+n.label())
		if tree.find(n.place()) != n || tree.find(parsePlace(n.name())) != n {
			t.Errorf("%s is not found again", n.name())
		}
	}
	want := []string{"t.a", "t.a deposed 0000000a", "module.k", ` ["x"]`, "  module.deep", "   t.a", "    [0]", "    [1]", "module.z", " t.a", "output.o"}
	if !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}
}

// stagedScreen is a screen whose jobs never report.
func stagedScreen(t *testing.T, base *statefile.State) (s *screen, restage func(moves map[string]string)) {
	t.Helper()
	host := ui.NewHost(t.Context(), &stage.Stage{Base: base, Working: base, Changes: &diff.Result{}}, nil)
	s = &screen{host: host, loading: &ui.Job{}}
	s.StageChanged()
	host.Open(s)
	return s, func(moves map[string]string) {
		editor, _ := base.Edit()
		for from, to := range moves {
			if err := editor.Move(statefile.Move{From: parsePlace(from).ref, To: parsePlace(to).ref}); err != nil {
				t.Fatal(err)
			}
		}
		data, _ := editor.Bytes()
		working, err := statefile.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		host.SetStage(&stage.Stage{Base: base, Working: working, Changes: diff.Compare(base, working)})
	}
}

func TestCursorFoldsAndFindingsFollowAMoveAndItsUndo(t *testing.T) {
	t.Parallel()
	const old = `module.k["x"].module.deep.t.a`
	s, restage := stagedScreen(t, sample(t))
	s.findings = []doctor.Finding{{Severity: doctor.Error, Address: old + "[1]"}, {Severity: doctor.Note, Address: old + "[0]"}}
	s.fold(s.tree.find(parsePlace(old)), false)
	restage(map[string]string{old + "[0]": "t.b[0]", old + "[1]": "t.b[1]"})
	if n := s.current(); n.name() != "t.b" || n.open || n.within != hasError|isMoved || n.children[0].own != isMoved {
		t.Errorf("after the move: %s, open %t, signs %q", n.name(), n.open, n.within)
	}
	restage(nil)
	if n := s.current(); n.name() != old || n.open || n.within != hasError {
		t.Errorf("after the undo: %s, open %t, signs %q", n.name(), n.open, n.within)
	}
}

func password(name, result string) string {
	return strings.Replace(resource("", `{"attributes":{"id":"none","result":"`+result+`"}}`), `"name":"a"`, `"name":"`+name+`"`, 1)
}

func TestAnotherWriteLeavesNoMarkOrCursorOnAnotherObject(t *testing.T) {
	t.Parallel()
	s, _ := stagedScreen(t, stateOf(t, password("a", "1"), password("b", "2"), password("c", "3"), password("d", "4")))
	s.toggleMark(s.rows[0])
	s.toggleMark(s.rows[1])
	s.cursor.Index = 3
	written := stateOf(t, password("a", "1"), password("b", "3"), password("e", "4"))
	s.host.SetStage(&stage.Stage{Base: written, Working: written, Changes: &diff.Result{}})
	if got := s.selection().Addresses; !slices.Equal(got, []string{"t.a"}) || s.current().name() != "t.e" {
		t.Errorf("%q are marked, and the cursor is on %s", got, s.current().name())
	}
}

func TestSelectionHoldsNoAddressTwiceAndNoDeposedObject(t *testing.T) {
	t.Parallel()
	s, _ := stagedScreen(t, sample(t))
	s.toggleMark(s.rows[1])
	if len(s.marked()) > 0 {
		t.Error("marking a deposed object selected its instance")
	}
	s.markAll()
	s.toggleMark(s.tree.find(parsePlace("module.k")))
	got, want := s.selection(), []string{"t.a", "module.k", "module.z.t.a", "output.o"}
	if !slices.Equal(got.Addresses, want) || got.Object != nil {
		t.Errorf("got %q and %v, want %q and no object", got.Addresses, got.Object, want)
	}
}

func TestAKeylessInstanceAmongKeyedOnesIsNeverMarked(t *testing.T) {
	t.Parallel()
	s, _ := stagedScreen(t, stateOf(t, resource("", `{"attributes":{"id":"1"}}`, `{"index_key":1,"attributes":{"id":"2"}}`)))
	if s.toggleMark(s.rows[1]); len(s.marked()) > 0 {
		t.Error("its mark would select the whole resource")
	}
	s.markAll()
	if got, want := s.selection().Addresses, []string{"t.a[1]", "output.o"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestValuesMatchOnlyWhatShows(t *testing.T) {
	t.Parallel()
	tree := newTree(stateOf(t, resource("", `{"attributes":{"id":"1","note":"\u003cCaf\u00e9\u003e A_B","password":"sensitive-swordfish",`+
		`"env":`+string(jsonspan.Quote(`[{"name":"DB_PASSWORD", "value":"tuna\",\"value"}, {"name":"HOST", "value":"db.internal"}]`))+
		`,"vault":{"innerkey":"mackerel"}},"sensitive_attributes":[[{"type":"get_attr","value":"vault"}]]}`)))
	for text, want := range map[string]string{
		"<CAFÉ>": "note", "a_b": "note", "t.a café": "note", "db.int": "env",
		"swordfish": "", "sensitive": "", "tuna": "", `","value`: "", "mackerel": "", "innerkey": "",
	} {
		var got string
		if found := valueAt(&match.Values{Query: match.Parse(text)}, tree.names()[0]); found != nil {
			got = found.Path.String()
		}
		if got != want {
			t.Errorf("%q matched %q, want %q", text, got, want)
		}
	}
}

func TestCutMiddleNeverOverflows(t *testing.T) {
	t.Parallel()
	for width := 2; width < 30; width++ {
		if got := ui.CutMiddle(`t.東京a東京東京b東京["大阪大阪"]`, width); ansi.StringWidth(got) > width || !strings.HasSuffix(got, "]") {
			t.Errorf("at %d: %q", width, got)
		}
	}
}
