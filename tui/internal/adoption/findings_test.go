package adoption

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/discover"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/inventory"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
)

func found(ids ...string) *findings {
	d := &discover.Result{}
	for _, id := range ids {
		d.Objects = append(d.Objects, discover.Object{Row: inventory.Row{Type: "x_role", ID: id}})
	}
	root := &tfconfig.Module{Resources: map[string]*tfconfig.Resource{"x_role.written": {}}}
	return newFindings(d, "", root, strings.NewReplacer("hunter2", "(sensitive)").Replace)
}

func holding(t *testing.T, name string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"x_role","name":"` + name +
		`","provider":"provider[\"registry.terraform.io/hashicorp/x\"]","instances":[{"index_key":0,"attributes":{"id":"1"}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestCheckRefusesBadAndTakenAddresses(t *testing.T) {
	s, f := &stage.Stage{Base: holding(t, "stored"), Working: holding(t, "moved")}, found("a", "b", "c")
	f.name(f.objects[0], "x_role.own")
	f.name(f.objects[1], "x_role.other")
	f.name(f.objects[2], `x_role.each["c"]`)
	for text, want := range map[string]string{
		"":                      "With no name",
		"x_role.":               "With no name",
		" x_role.own ":          "A block is generated",
		"x_role.written":        "Your block",
		"module.m.x_role.other": "that module",
		`x_role.each["a"]`:      "A block",
		"x_role.stored[1]":      "A block",
		"x_role.stored":         "already in the stored state",
		"x_role.moved[0]":       "a staged edit",
		"x_role.other":          "already given to b",
		"x_role.other[0]":       "already given to b",
		"x_role.each":           "already given to c",
		"x_user.a":              "the type must stay x_role",
		"x_role.1st":            "must start with a letter",
		"data.x_role.a":         "managed resource",
		"x_role.a b":            "not an address",
	} {
		_, got, err := f.check(s, f.objects[0], text)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestTickAllTakesOnlyWhatTheFilterShows(t *testing.T) {
	f := found("web-Prod", "web-test", "db-prod")
	tickAll(f.matching("PROD web"))
	if got, batch := f.requests(); len(got) != 1 || got[0].ID != "web-Prod" || batch.Origins[0] != "web-Prod" {
		t.Errorf("ticked %v", got)
	}
	for _, want := range []int{3, 0} {
		if tickAll(f.objects); countTicked(f.objects) != want {
			t.Errorf("ticked %d, want %d", countTicked(f.objects), want)
		}
	}
}

func TestListShowsIDsAsMaskedTextAndAdoptsThemAsTheyAre(t *testing.T) {
	ids := []string{"a\x1b]0;title\a", "hunter2", strings.Repeat("漢字", 40)}
	l := newList(nil, found(ids...))
	l.cursor.Index = 2
	view := l.View(80, 20)
	for line := range strings.Lines(view) {
		if ansi.StringWidth(line) > 80 || strings.Contains(line, "\x1b]") || strings.Contains(line, "hunter2") {
			t.Errorf("shows %q", line)
		}
	}
	tickAll(l.objects)
	requests, _ := l.requests()
	for i, request := range requests {
		if request.ID != ids[i] {
			t.Errorf("asks for %q, want %q", request.ID, ids[i])
		}
	}
}
