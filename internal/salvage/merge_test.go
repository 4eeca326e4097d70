package salvage_test

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/salvage"
)

func conflict(ours, theirs string) string {
	return "<<<<<<< HEAD\n" + ours + "=======\n" + theirs + ">>>>>>> b\n"
}

func TestSidesAreCheckedAgainstGitsCopies(t *testing.T) {
	ours, theirs := stateOf(6, "a=1"), stateOf(5, "b=2 old=3")
	for _, c := range []struct{ name, rebuilt, want string }{
		{"faithful", theirs, "! union(a=1 b=2 old=3) ours(a=1) theirs(b=2 old=3)"},
		{"our ID under their name", stateOf(5, "b=2 old=1"), "union(a=1 b=2 old=3) ours(a=1) theirs(b=2 old=3)"},
		{"a foreign attribute", stateOf(5, "b=2 old=3=x"), "union(a=1 b=2 old=3) ours(a=1) theirs(b=2 old=3)"},
	} {
		reading, err := salvage.ReadMerged([]byte(conflict(ours, c.rebuilt)), func() (_, _ []byte) { return []byte(ours), []byte(theirs) })
		if err != nil {
			t.Fatal(err)
		}
		if got := offered(t, reading.Dilemma); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestABackupIsComparedWithEverySide(t *testing.T) {
	reading := read(t, conflict(stateOf(6, "a=1"), stateOf(5, "a=2 b=3")))
	reading.Offer(salvage.Backup{Name: "copy", State: parse(t, []byte(stateOf(4, "a=1 c=4")))})
	last := reading.Dilemma.Options[len(reading.Dilemma.Options)-1]
	if last.Name != salvage.Restore || !strings.HasSuffix(last.Summary, "only the damaged file has t.b; the two differ on t.a") {
		t.Errorf("got %s: %s", last.Name, last.Summary)
	}
}

func TestADroppedOutputValueIsNamed(t *testing.T) {
	with := func(serial int, value string) string {
		return strings.Replace(stateOf(serial, "a=1"), `"resources"`, `"outputs":{"o":{"value":"`+value+`","type":"string"}},"resources"`, 1)
	}
	summary := read(t, conflict(with(6, "new"), with(5, "hunter2"))).Dilemma.Options[0].Summary
	if !strings.Contains(summary, "output.o of their side") || strings.Contains(summary, "hunter2") {
		t.Error(summary)
	}
}
