package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// site is a copy of one fixture, in a folder of its own.
type site struct {
	t        *testing.T
	set, dir string
	env      []string
}

// inEverySet runs a test on what each earlier version left after the named recipe.
func inEverySet(t *testing.T, recipe string, test func(site)) {
	t.Parallel()
	fixtures, _ := filepath.Glob(filepath.Join(testenv.Fixture(t, "compat"), "*", recipe))
	if len(fixtures) == 0 {
		t.Fatalf("no set has %s", recipe)
	}
	for _, fixture := range fixtures {
		set := filepath.Dir(fixture)
		t.Run(filepath.Base(set), func(t *testing.T) {
			dir := realPath(t, t.TempDir())
			copyTree(t, fixture, dir, func(string) bool { return true }, folderMark, dir)
			test(site{t, set, dir, append(testenv.Env(t), "TFSURGEON_HOME="+filepath.Join(dir, "home"), "PWD="+dir)})
		})
	}
}

func (s site) exits(code int, command string) testenv.Result {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), testenv.Binary(s.t), words(s.t, command)...)
	cmd.Dir, cmd.Env = s.dir, s.env
	result := testenv.Capture(s.t, cmd)
	if result.Code != code {
		s.t.Fatalf("this is a compatibility break: tfsurgeon %s must exit %d: %s", command, code, result)
	}
	return result
}

func (s site) decode(command string, document any) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.exits(0, command+" --json").Stdout), document); err != nil {
		s.t.Fatalf("this is a compatibility break: tfsurgeon %s: %v", command, err)
	}
}

func (s site) expect(what string, got, want any) {
	s.t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		s.t.Errorf("this is a compatibility break: %s (-want +got):\n%s", what, difference)
	}
}

func (s site) text(path string) string { return string(read(s.t, filepath.Join(s.dir, path))) }

var serial = regexp.MustCompile(`"serial": \d+`)

// isAsAtStart compares a state's bytes with those before the recipe, but for the serial.
func (s site) isAsAtStart(module string, serialNow int) {
	s.t.Helper()
	path := filepath.Join(module, "terraform.tfstate")
	start := string(read(s.t, filepath.Join(s.set, "start", path)))
	s.expect(path, s.text(path), serial.ReplaceAllString(start, fmt.Sprintf(`"serial": %d`, serialNow)))
}

// holds takes each object as NAME=ID, with its status if that is of note.
func (s site) holds(location string, objects ...string) {
	s.t.Helper()
	var listed struct {
		Objects []struct{ Address, ID, Status string }
	}
	s.decode("list --state "+location, &listed)
	var got []string
	for _, o := range listed.Objects {
		entry := strings.Replace(o.Address, "terraform_data.", "", 1) + "=" + o.ID
		if o.Status == "tainted" {
			entry += " tainted"
		}
		got = append(got, entry)
	}
	s.expect("the objects in "+location, got, objects)
}

type transaction struct {
	ID, User, Command, Status, Undoes string
	UndoneBy                          string `json:"undone_by"`
	Verified                          bool
	Files                             []struct{ Path, Action string }
	States                            []struct {
		Location string
		Before   int `json:"serial_before"`
		After    int `json:"serial_after"`
		Changes  struct {
			Objects []struct{ Action, Address string }
		}
	}
}

// hasHistory opens each transaction, newest first, and compares a summary of it.
func (s site) hasHistory(summaries ...string) []transaction {
	s.t.Helper()
	var history struct{ Transactions []transaction }
	s.decode("history --all", &history)
	var got []string
	for _, listed := range history.Transactions {
		var shown transaction
		s.decode("history "+listed.ID, &shown)
		s.expect("the user", shown.User == "", false)
		summary := shown.Status + " " + strings.Fields(shown.Command)[1]
		if shown.Verified {
			summary += ", verified"
		}
		for _, state := range shown.States {
			summary += fmt.Sprintf("; %s %d>%d", strings.TrimSuffix(state.Location, "/terraform.tfstate"), state.Before, state.After)
			for _, change := range state.Changes.Objects {
				summary += " " + change.Action + " " + change.Address
			}
		}
		for _, file := range shown.Files {
			summary += "; " + file.Action + " " + file.Path
		}
		got = append(got, strings.NewReplacer(s.dir+"/", "", "terraform_data.", "").Replace(summary))
	}
	if s.expect("the history", got, summaries); len(got) != len(summaries) {
		s.t.FailNow()
	}
	return history.Transactions
}

const unplanned = " --yes --verify=off"

func TestStoredEditsAreListedComparedAndUndone(t *testing.T) {
	inEverySet(t, "edits", func(s site) {
		history := s.hasHistory(
			"committed undo, verified; app 4>5 added c",
			"committed rm; app 3>4 removed c",
			"committed taint, verified; app 2>3 changed b",
			"committed mv; app 1>2 moved renamed",
		)
		undo, rm, mv := history[0], history[1], history[3]
		s.expect("the undo's links", []string{undo.Undoes, rm.UndoneBy}, []string{rm.ID, undo.ID})
		s.exits(2, fmt.Sprintf("-C app diff %s:before %[1]s:after", mv.ID))
		s.exits(0, fmt.Sprintf("-C app diff %s:before %s:after", rm.ID, undo.ID))

		s.exits(0, "-C app undo"+unplanned)
		s.holds("app", "b=2", "c=3", "renamed=1")
		s.exits(0, "-C app undo"+unplanned)
		s.isAsAtStart("app", 7)
	})
}

func TestStoredEditsOfAnEncryptedStateAreListedAndUndone(t *testing.T) {
	inEverySet(t, "encrypted", func(s site) {
		s.env = append(s.env, "TFSURGEON_TERRAFORM="+testenv.Tool(s.t, "tofu"))
		listed := s.exits(0, "-C app history --object terraform_data.renamed").Stdout
		s.expect("the move is listed", strings.Contains(listed, "moved"), true)
		s.exits(0, "-C app undo"+unplanned)
		s.exits(0, "-C app undo"+unplanned)
		s.holds("app", "a=1", "b=2", "c=3")
		s.expect("it is encrypted", strings.Contains(s.text("app/terraform.tfstate"), "encrypted_data"), true)
	})
}

func TestAStoredMoveBetweenStatesIsUndone(t *testing.T) {
	inEverySet(t, "two-states", func(s site) {
		s.hasHistory("committed mv; data 1>2 added c; app 1>2 removed c")
		s.exits(0, "-C app undo"+unplanned)
		s.isAsAtStart("app", 3)
		s.isAsAtStart("data", 3)
	})
}

func TestStoredGeneratedFilesAreUndone(t *testing.T) {
	inEverySet(t, "generated", func(s site) {
		s.hasHistory(
			"committed adopt, verified; app 2>3 added second; update app/adopted.tf",
			"committed adopt, verified; app 1>2 added first; create app/adopted.tf",
		)
		s.exits(0, "-C app undo"+unplanned)
		s.expect("adopted.tf", s.text("app/adopted.tf"), configuration("first"))
		s.exits(0, "-C app undo"+unplanned)
		_, err := os.Stat(filepath.Join(s.dir, "app", "adopted.tf"))
		s.expect("adopted.tf is gone", os.IsNotExist(err), true)
		s.isAsAtStart("app", 5)
	})
}

func TestAStoredHalfWrittenStateIsRepaired(t *testing.T) {
	inEverySet(t, "half-written", func(s site) {
		pending := s.hasHistory("pending rm; app 1>2 removed a")[0]
		s.expect("a read names the transaction", strings.Contains(s.exits(1, "-C app list").Stderr, pending.ID), true)
		s.exits(0, "-C app repair"+unplanned)
		s.isAsAtStart("app", 1)
		s.hasHistory("aborted rm; app 1>2 removed a")
	})
}

func TestAStoredHalfDoneMoveIsCompleted(t *testing.T) {
	inEverySet(t, "half-moved", func(s site) {
		s.hasHistory("pending mv; data 1>2 added c; app 1>2 removed c")
		s.exits(0, "-C app repair"+unplanned)
		s.holds("app", "a=1", "b=2")
		s.holds("data", "c=3", "d=4")
		s.hasHistory("committed mv; data 1>2 added c; app 1>2 removed c")
	})
}

func (s site) hasApplied(files ...string) {
	s.t.Helper()
	var status struct {
		Migrations []struct {
			File    string
			Applied bool
		}
	}
	s.decode("run --status", &status)
	var got []string
	for _, migration := range status.Migrations {
		if migration.Applied {
			got = append(got, migration.File)
		}
	}
	s.expect("the applied files", got, files)
}

func TestStoredScriptsRunOnce(t *testing.T) {
	inEverySet(t, "scripts", func(s site) {
		s.hasApplied("1_swap.hcl", "2_split.json", "3_copy.hcl")
		s.exits(0, "run"+unplanned)
		s.holds("app", `module.m["a b"].a=it is ${literal} tainted`)
		s.holds("copy.tfstate", "c=3", "d=4")
		s.hasApplied("1_swap.hcl", "2_split.json", "3_copy.hcl", "4_pending.hcl")

		// Only the history knows that this state lives on elsewhere.
		s.exits(0, "--state data rm terraform_data.d --record migrations/5_late.hcl")
		s.expect("the refusal names the copy", strings.Contains(s.exits(1, "run"+unplanned).Stderr, "copy.tfstate"), true)
	})
}

func TestStoredScriptsDoWhatTheyDid(t *testing.T) {
	inEverySet(t, "scripts", func(s site) {
		must(s.t, os.Remove(filepath.Join(s.dir, "history.json")))
		must(s.t, os.Remove(filepath.Join(s.dir, "copy.tfstate")))
		copyTree(s.t, filepath.Join(s.set, "start"), s.dir, func(string) bool { return true })
		s.exits(0, "run 1_swap.hcl 2_split.json 3_copy.hcl"+unplanned)
		s.holds("app", "a=2", "b=1")
		s.holds("copy.tfstate", "c=3", "d=4")
	})
}

// A swap that ran twice would be none, so this shows that the history's note was understood.
func TestAStoredInterruptedRunIsCompleted(t *testing.T) {
	for name, keepJournal := range map[string]bool{"with the journal": true, "on another machine": false} {
		t.Run(name, func(t *testing.T) {
			inEverySet(t, "interrupted-run", func(s site) {
				if !keepJournal {
					must(s.t, os.RemoveAll(filepath.Join(s.dir, "home")))
				}
				s.exits(0, "run"+unplanned)
				s.holds("app", "a=2", "b=1")
				s.holds("data", "c=4", "d=3")
				s.hasApplied("1_swap.hcl", "2_split.hcl", "3_swap.hcl")
			})
		})
	}
}
