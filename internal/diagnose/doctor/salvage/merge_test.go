package salvage_test

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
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
		reading, err := salvage.ReadMerged([]byte(conflict(ours, c.rebuilt)), func() (_, _, _ []byte) { return nil, []byte(ours), []byte(theirs) })
		if err != nil {
			t.Fatal(err)
		}
		if got := offered(t, reading.Dilemma); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestMergeTakesEachSidesChanges(t *testing.T) {
	ancestor := stateOf(1, "a=1 b=2 c=3")
	for _, c := range []struct{ ours, theirs, want, named string }{
		{"a=1=x b=2 d=4", "a=1 b=2=y c=3 e=5", "merge(a=1=x b=2=y d=4 e=5)", "our side removed or replaced, which is t.c"},
		{"a=1 b=2 c=3 d=4", "a=1 b=2 z=3", "merge(a=1 b=2 d=4 z=3)", "moved or removed"},
		{"a=1 b=2 c=3=x", "a=1 b=2 z=3", "merge(a=1 b=2 z=3=x)", "moved or removed"},
		{"a=1 b=2 c=4", "a=1 b=2 z=3", "", ""},
		{"a=1=x b=2 c=3", "a=1=y b=2 c=3", "", ""},
		{"a=1=x b=2 c=3", "b=2 c=3 d=4", "", ""},
		{"a=1 b=2 y=3", "a=1 b=2 z=3", "", ""},
	} {
		ours, theirs := stateOf(3, c.ours), stateOf(2, c.theirs)
		reading, err := salvage.ReadMerged([]byte(conflict(ours, theirs)), func() (_, _, _ []byte) { return []byte(ancestor), []byte(ours), []byte(theirs) })
		if err != nil {
			t.Fatal(err)
		}
		got, first := offered(t, reading.Dilemma), reading.Dilemma.Options[0]
		if strings.Contains(got, "merge") != (c.want != "") || !strings.HasPrefix(got, c.want) || !strings.Contains(first.Summary, c.named) {
			t.Errorf("%s and %s give %s: %s", c.ours, c.theirs, got, first.Summary)
		}
	}
}

func TestOnlyWhatAMergeByObjectGivesIsTakenUnasked(t *testing.T) {
	for _, c := range []struct{ name, ours, theirs, rebuiltOurs, rebuiltTheirs, want string }{
		{"two additions", "a=1 b=2 c=3", "a=1 b=2 d=4", "a=1 b=2 c=3", "a=1 b=2 d=4", "! union(a=1 b=2 c=3 d=4)"},
		{"a removal that git took", "b=2 c=3", "a=1 b=2 d=4", "b=2 c=3", "b=2 d=4", "! union(b=2 c=3 d=4)"},
		{"a removal inside the markers", "b=2", "a=1 b=2 d=4", "b=2", "a=1 b=2 d=4", "merge(b=2 d=4)"},
		{"two moves that git took", "b=2 m=1", "b=2 z=1", "b=2 m=1 z=1", "b=2 m=1 z=1", "ours(b=2 m=1) theirs(b=2 z=1)"},
		{"an object that git lost", "a=1 b=2 c=3", "a=1 b=2 d=4", "a=1 c=3", "a=1 d=4", "merge(a=1 b=2 c=3 d=4)"},
	} {
		reading, err := salvage.ReadMerged([]byte(conflict(stateOf(3, c.rebuiltOurs), stateOf(2, c.rebuiltTheirs))), func() (_, _, _ []byte) {
			return []byte(stateOf(1, "a=1 b=2")), []byte(stateOf(3, c.ours)), []byte(stateOf(2, c.theirs))
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := offered(t, reading.Dilemma); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWithoutGitsCopiesADoubledIDIsNotTakenUnasked(t *testing.T) {
	for objects, lossless := range map[string]bool{"m=1 z=1": false, "m=1 z=2": true, "m=none z=none": true} {
		d := read(t, conflict(stateOf(3, objects), stateOf(2, objects))).Dilemma
		if d.Lossless != lossless || strings.Contains(d.Message, "t.m, t.z") == lossless {
			t.Errorf("%s: lossless is %t: %s", objects, d.Lossless, d.Message)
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

func TestPasswordsAreToldApartByValue(t *testing.T) {
	passwords := strings.NewReplacer(`"type":"t"`, `"type":"random_password"`, `"v":`, `"result":`).Replace
	cut := read(t, passwords(head(6)+strings.TrimSpace(resources("a=none=x"))+`,{"mode"`))
	cut.Offer(salvage.Backup{Name: "copy", State: parse(t, []byte(passwords(stateOf(5, "z=none=y"))))})
	if last := cut.Dilemma.Options[len(cut.Dilemma.Options)-1]; last.Name != salvage.Combine || len(parse(t, last.Text).Objects()) != 2 {
		t.Errorf("two passwords cannot be combined: %s", last.Summary)
	}
	if read(t, passwords(stateOf(5, "a=none=x")+stateOf(6, "a=none=y"))).Dilemma.Lossless {
		t.Error("a password is dropped unasked")
	}
	for result, lossless := range map[string]bool{"x": true, "y": false} {
		tail := `"attributes":{"id":"none","result":"` + result + `"}}]}` + "\n]}\n"
		if d := read(t, passwords(stateOf(5, "a=none=x"))+tail).Dilemma; d.Lossless != lossless {
			t.Errorf("a tail with %s: %s", result, d.Options[0].Summary)
		}
	}
}
