package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// damage is what repair makes of one file in fixtures/damaged.
type damage struct {
	cause   string   // what repair --yes must say; "" for a file that it rightly leaves alone
	refused bool     // --yes alone writes nothing
	answer  string   // the flag that then repairs it; "" if none can
	lacks   []string // what clean.tfstate has, and this file does not hold whole
	adds    []string
}

const (
	restoreClean = "--restore=clean.tfstate"
	num, spare   = "terraform_data.num", "terraform_data.spare"
	eachA, eachE = `terraform_data.each["a"]`, `terraform_data.each["é<b>"]`
)

var damages = map[string]damage{
	"big-numbers": {}, "clean": {}, "crlf": {}, "future-field": {}, "newer-terraform-version": {}, "serial-2pow53": {},
	// These load. What is wrong with them is for a person, or a provider's schema, to tell.
	"deposed": {}, "mixed-index-keys": {lacks: []string{"random_id.n[1]"}, adds: []string{`random_id.n["1"]`}},
	"same-remote-id": {}, "schema-version-newer": {}, "unknown-attribute": {},

	"bom-utf8": {cause: "byte order mark"}, "gzip": {cause: "gzip"}, "utf16le-bom-crlf": {cause: "UTF-16LE"}, "latin1-byte": {cause: "not-utf8"},
	"log-prefix": {cause: "log-lines"}, "trailing-comma": {cause: "trailing-comma"}, "trailing-nuls": {cause: "nul-bytes"},
	"concatenated": {cause: "concatenated"}, "git-conflict": {cause: "git-conflict"}, "trunc-last-brace": {cause: "truncated"},
	"garbage-tail": {cause: "garbage-tail", lacks: []string{num}},
	"base64":       {cause: "inside base64"}, "quoted": {cause: "quoted JSON string"}, "missing-comma": {cause: "missing-comma"}, "comments": {cause: "no comments"},

	"dangling-deps": {cause: "dangling-dependency"}, "dep-cycle": {cause: "dependency-cycle"},
	"dep-cycle-orphans": {cause: "dependency-cycle", adds: []string{"terraform_data.x", "terraform_data.y"}},
	"dup-key-resources": {cause: "duplicate-key"}, "dup-key-serial": {cause: "duplicate-key"},
	"dup-resource-disjoint-keys": {cause: "duplicate-resource"}, "float-index-key": {cause: "bad-key"},
	"key-case": {cause: "miscased-field"}, "key-typo-instances": {cause: "misspelt-field"},
	"missing-lineage": {cause: "bad-lineage"}, "serial-string": {cause: "bad-serial"},

	"dup-index-key":     {cause: "duplicate-instance", refused: true, answer: "--choose=duplicate-instance=keep-both", lacks: []string{"random_id.n[1]"}},
	"dup-resource":      {cause: "duplicate-instance", refused: true, answer: "--choose=duplicate-instance@random_pet.name=keep-both"},
	"dup-key-attribute": {cause: "duplicate-key", refused: true, answer: "--choose=duplicate-key=keep-last"},

	"trunc-4096":              {cause: "cut short", refused: true, answer: "--salvage", lacks: []string{eachE, num, spare}},
	"trunc-half":              {cause: "cut short", refused: true, answer: "--salvage", lacks: []string{eachA, eachE, num, spare}},
	"trunc-between-resources": {cause: "cut short", refused: true, answer: "--salvage", lacks: []string{spare}},
	"trunc-header":            {cause: "cut short", refused: true, answer: restoreClean},
	"all-nuls":                {cause: "NUL bytes", refused: true, answer: restoreClean},
	"whitespace-only":         {cause: "white space", refused: true, answer: restoreClean},
	"zero-bytes":              {cause: "is empty", refused: true, answer: restoreClean},
	"version-5":               {cause: "format version 5", refused: true},
}

func damagedText(t testing.TB, name string) string {
	t.Helper()
	return fileText(t, testenv.Fixture(t, "damaged/"+name))
}

func serialIn(t testing.TB, text string) uint64 {
	t.Helper()
	var header struct{ Serial uint64 }
	if err := json.Unmarshal([]byte(text), &header); err != nil {
		t.Fatal(err)
	}
	return header.Serial
}

func TestDamagedFiles(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(testenv.Fixture(t, "damaged") + "/*.tfstate")
	if len(paths) != len(damages) {
		t.Errorf("%d files, but %d cases", len(paths), len(damages))
	}
	clean := damagedText(t, "clean.tfstate")
	all := []string{"random_id.n[0]", "random_id.n[1]", "random_password.db", "random_pet.name", eachA, eachE, num, spare}
	for name, c := range damages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			original := damagedText(t, name+".tfstate")
			p := testenv.NewProject(t, "terraform", map[string]string{"s.tfstate": original, "clean.tfstate": clean})
			repair := []string{"repair", "--state", "s.tfstate", "--yes"}
			if c.refused {
				expect(t, p.Surgeon(repair...), 2, c.cause, "Nothing was written")
				if p.Read("s.tfstate") != original {
					t.Fatal("a refusal changed the file")
				}
				if c.answer == "" {
					return
				}
				repair = append(repair, c.answer)
			}
			expect(t, p.Surgeon(repair...), 0, c.cause)
			if untouched := p.Read("s.tfstate") == original; untouched != (c.cause == "") {
				t.Errorf("untouched: %t", untouched)
			}
			for _, seen := range regexp.MustCompile(`"[Ss]erial": "?(\d+)`).FindAllStringSubmatch(original, -1) {
				if got := serialIn(t, p.Read("s.tfstate")); c.cause != "" && got <= serialIn(t, `{"serial":`+seen[1]+`}`) {
					t.Errorf("serial %d is not above %s", got, seen[1])
				}
			}
			want := append(slices.DeleteFunc(slices.Clone(all), func(a string) bool { return slices.Contains(c.lacks, a) }), c.adds...)
			got := strings.Fields(p.MustRun("state", "list", "-state=s.tfstate").Stdout)
			if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
				t.Errorf("Terraform lists %q, want %q", got, want)
			}
			expect(t, p.Surgeon("repair", "--state", "s.tfstate", "--yes"), 0, "Nothing to change")
		})
	}
}

func TestRepairInARootModule(t *testing.T) {
	t.Parallel()
	const state = "terraform.tfstate"
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": "resource \"terraform_data\" \"a\" {}\nresource \"terraform_data\" \"c\" {}\n"})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("b.tf", `resource "terraform_data" "b" {}`)
	p.MustRun("apply", "-auto-approve")
	whole := p.Read(state)
	cut, _, _ := strings.Cut(whole, `"name": "c"`)
	p.Write(state, cut)

	// The backup has a and c, and the file a and b.
	expect(t, p.Surgeon("repair", "--yes"), 2, "terraform.tfstate.backup", "only the backup has terraform_data.c", "only the damaged file has terraform_data.b")
	expect(t, p.Surgeon("repair", "--salvage", "--dry-run"), 0, "create", "terraform_data.c")

	// With b no longer configured, the plan would destroy it.
	p.Write("b.tf", "")
	expect(t, p.Surgeon("repair", "--choose", "truncated=combine", "--yes"), 2, "destroy")
	if p.Read(state) != cut {
		t.Fatal("the state was written")
	}
	p.Write("b.tf", `resource "terraform_data" "b" {}`)
	p.MustSurgeon("repair", "--choose", "truncated=combine", "--yes")
	p.MustRun("plan", "-detailed-exitcode")
	repaired := serialIn(t, p.Read(state))

	expect(t, p.Surgeon("undo", "--yes"), 2, "tfsurgeon undo --yes --allow-unverified")
	undo := p.Surgeon("undo", "--yes", "--allow-unverified")
	expect(t, undo, 0, "they are damaged", "Not verified")
	if p.Read(state) != cut {
		t.Fatal("the undo did not restore the exact bytes")
	}
	p.MustSurgeon("undo", regexp.MustCompile(`tfsurgeon undo (\S+)\s*$`).FindStringSubmatch(undo.Stdout)[1], "--yes")
	p.MustRun("plan", "-detailed-exitcode")
	if got := serialIn(t, p.Read(state)); got != repaired+1 || repaired != serialIn(t, whole)+1 {
		t.Errorf("serials %d, %d, %d do not rise by one", serialIn(t, whole), repaired, got)
	}

	// The journal's copy is now later than Terraform's backup.
	p.Write(state, "")
	expect(t, p.Surgeon("repair", "--choose", "empty=restore", "--yes"), 0, "3 objects")
	p.MustRun("plan", "-detailed-exitcode")
}

func TestRepairGuards(t *testing.T) {
	t.Parallel()
	clean, cut := damagedText(t, "clean.tfstate"), damagedText(t, "trunc-half.tfstate")
	p := testenv.NewProject(t, "terraform", map[string]string{
		"whole": clean, "cut": cut, "spoiled": "\x18" + clean[1:], "conflict": damagedText(t, "git-conflict.tfstate"), "pushed": cut,
		"stranger":              strings.Replace(clean, `"lineage": "`, `"lineage": "x`, 1),
		"cut.1700000000.backup": strings.Replace(clean, `"serial": 9`, `"serial": 8`, 1),
		"errored.tfstate":       strings.Replace(clean, `"serial": 9`, `"serial": 20`, 1),
	})
	run := func(state string, args ...string) testenv.Result {
		return p.Surgeon(append(args, "--state", state, "--yes")...)
	}
	expect(t, run("whole", "repair", "--restore", "errored.tfstate"), 1, "tfsurgeon push", "Nothing was written")
	expect(t, run("cut", "repair", "--restore", "stranger"), 1, "another state")
	expect(t, run("cut", "repair", "--choose", "truncated=ours"), 1, "the options are salvage, restore")
	expect(t, run("cut", "repair", "--choose", "truncatd=salvage"), 1, "not the code")
	expect(t, run("cut", "repair"), 2, "errored.tfstate (serial 20")
	expect(t, run("cut", "repair", "--salvage"), 0, "serial 21")
	if err := os.Remove(filepath.Join(p.Dir, "errored.tfstate")); err != nil {
		t.Fatal(err)
	}

	expect(t, run("spoiled", "repair"), 2, "interrupted-write", "mixture")
	expect(t, run("spoiled", "repair", "--salvage"), 0, "serial 10")

	// The serial is above that of the side which was not chosen, too.
	repaired := run("conflict", "repair", "--choose", "git-conflict=ours", "--json")
	var document struct {
		Transaction string
		Cures       []struct{ Option string }
	}
	if err := json.Unmarshal([]byte(repaired.Stdout), &document); err != nil || len(document.Cures) != 1 || document.Cures[0].Option != "ours" || serialIn(t, p.Read("conflict")) != 12 {
		t.Fatalf("%v:\n%s", err, repaired)
	}
	expect(t, run("conflict", "taint", spare), 0)
	expect(t, run("conflict", "undo", document.Transaction), 1, "would lose the later writes")
	expect(t, run("conflict", "undo"), 0)
	expect(t, run("conflict", "undo"), 0, "they are damaged")

	expect(t, run("pushed", "push", "whole"), 0)
	expect(t, run("pushed", "undo"), 0, "they are damaged")
	if p.Read("pushed") != cut || p.Read("conflict") != damagedText(t, "git-conflict.tfstate") {
		t.Error("an undo did not restore the exact bytes")
	}
}
