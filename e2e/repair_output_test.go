package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestRepairNamesADroppedValue(t *testing.T) {
	t.Parallel()
	text := strings.NewReplacer(`"separator":`, `"separator": "+", "separator":`, `"result":`, `"result": "hush-hush", "result":`).Replace(damagedText(t, "clean.tfstate"))
	p := testenv.NewProject(t, "terraform", map[string]string{"s": text})
	expect(t, p.Surgeon("repair", "--state", "s", "--yes"), 2, "--choose duplicate-key@random_password.db=keep-first", "Nothing was written")
	expect(t, p.Surgeon("repair", "--state", "s", "--choose", "duplicate-key=keep-last", "--dry-run", "--show-sensitive"), 0, `Drops the first value, "result": "hush-hush"`, `Drops the first value, "separator": "+"`)
	for _, flag := range []string{"--dry-run", "--json"} {
		got := p.Surgeon("repair", "--state", "s", "--choose", "duplicate-key=keep-last", "--yes", flag)
		if expect(t, got, 0, `the first value, (sensitive)`, "separator", "+"); strings.Contains(got.Stdout+got.Stderr, "hush") {
			t.Errorf("the secret is shown: %s", got)
		}
	}
}

func TestRepairSaysWhatAnUndoGivesBack(t *testing.T) {
	t.Parallel()
	zipped := damagedText(t, "gzip.tfstate")
	p := testenv.NewProject(t, "terraform", map[string]string{"zipped": zipped, "empty": "", "clean": damagedText(t, "clean.tfstate")})
	repaired := p.Surgeon("repair", "--state", "zipped", "--yes")
	expect(t, repaired, 0, "would store plain UTF-8, not gzip", "tfsurgeon history ID")
	p.MustSurgeon("undo", "--state", "zipped", "--yes")
	history := p.MustSurgeon("history", regexp.MustCompile(`tfsurgeon undo (\S+)`).FindStringSubmatch(repaired.Stdout)[1])
	if backup := regexp.MustCompile(`Backup: +(.*)`).FindStringSubmatch(history.Stdout)[1]; fileText(t, backup) != zipped || serialIn(t, p.Read("zipped")) != 11 {
		t.Error("want the original bytes in the backup, and plain JSON with a higher serial in the state")
	}

	expect(t, p.Surgeon("repair", "--state", "empty", "--restore", "clean", "--yes"), 0, "would leave a state with no objects")
	p.MustSurgeon("undo", "--state", "empty", "--yes")
	if after := p.Read("empty"); serialIn(t, after) != 11 || strings.Contains(after, "instances") {
		t.Errorf("after the undo: %s", after)
	}
}

func TestRepairPrintsAChoiceWithTheConsentThatItNeeds(t *testing.T) {
	t.Parallel()
	clean := damagedText(t, "clean.tfstate")
	other := regexp.MustCompile(`"result": "`).ReplaceAllString(clean, `"result": "other`)
	p := testenv.NewProject(t, "terraform", map[string]string{"s": clean + other})
	menu := p.Surgeon("repair", "--state", "s", "--yes")
	expect(t, menu, 2, "--choose concatenated=2 --discard")
	printed := regexp.MustCompile(`tfsurgeon (repair .*concatenated=2.*)`).FindStringSubmatch(menu.Stdout)
	expect(t, p.Surgeon(strings.Fields(printed[1])...), 0, "Written")
}
