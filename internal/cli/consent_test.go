//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// stateOf builds a state from objects such as `t.a {"id":"1"}`.
func stateOf(serial int, objects ...string) string {
	var resources []string
	for _, object := range objects {
		address, attributes, _ := strings.Cut(object, " ")
		resourceType, name, _ := strings.Cut(address, ".")
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":%q,"name":%q,"provider":"provider[\"a.io/b/t\"]","instances":[{"attributes":%s}]}`,
			resourceType, name, attributes))
	}
	return fmt.Sprintf(`{"version":4,"serial":%d,"lineage":"l","resources":[%s]}`+"\n", serial, strings.Join(resources, ",\n"))
}

func (s splitSite) put(file, text string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, file), []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s splitSite) ours() string {
	s.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, "ours"))
	if err != nil {
		s.Fatal(err)
	}
	return string(data)
}

// exits requires an exit code, and each text in the output.
func (s splitSite) exits(want int, line string, texts ...string) string {
	s.Helper()
	code, output := s.run(s.Context(), line)
	if code != want {
		s.Fatalf("%s: exit code %d, want %d\n%s", line, code, want, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			s.Fatalf("%s: want %q in\n%s", line, text, output)
		}
	}
	return output
}

// offered returns the arguments of the first command that an output offers on a line of its own.
func (s splitSite) offered(output string) string {
	s.Helper()
	_, rest, found := strings.Cut(output, "  tfsurgeon ")
	if !found {
		s.Fatalf("no command is offered:\n%s", output)
	}
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

const (
	server      = `t.server {"id":"i-1","size":"small"}`
	oldPassword = `random_password.db {"id":"none","result":"hush-old"}`
	newPassword = `random_password.db {"id":"none","result":"hush-new"}`
)

func TestYesLosesNothingThatIsNotNamed(t *testing.T) {
	stored := stateOf(5, server, newPassword, `t.key {"id":"k","password":"hush-key"}`)
	edited := func(old, replacement string) string {
		return strings.NewReplacer(`"serial":5`, `"serial":6`, old, replacement).Replace(stored)
	}
	others := map[string]struct{ text, lost string }{
		"a plain edit":        {edited("small", "large"), ""},
		"a rename":            {edited(`"name":"db"`, `"name":"database"`), ""},
		"another password":    {edited("hush-new", "hush-old"), "random_password.db"},
		"another secret":      {edited("hush-key", "hush-old"), "t.key"},
		"another object":      {edited("i-1", "i-0"), "t.server"},
		"one object the less": {stateOf(6, newPassword, `t.key {"id":"k","password":"hush-key"}`), "t.server"},
	}
	for _, line := range []string{
		"push other --state ours --yes",
		"push other --state ours --replace-serial 5 --yes",
		"merge other --base base --state ours --yes",
		"migrate other ours --overwrite --yes",
	} {
		for name, other := range others {
			t.Run(line+", "+name, func(t *testing.T) {
				s := newSplitSite(t, "")
				s.put("ours", stored)
				s.put("base", stored)
				s.put("other", other.text)
				if other.lost == "" {
					s.exits(exitOK, line)
					return
				}
				s.exits(exitOK, line+" --dry-run", "--discard "+other.lost)
				s.exits(exitFindings, line+" --discard t.unrelated")
				refusal := s.exits(exitFindings, line, other.lost+": ", "--discard "+other.lost+"\n")
				if s.ours() != stored || strings.Contains(refusal, "hush") {
					t.Fatalf("the refusal wrote the state, or shows a secret:\n%s", refusal)
				}
				s.exits(exitOK, s.offered(refusal))
				if s.ours() == stored {
					t.Error("the command that was offered wrote nothing")
				}
			})
		}
	}
}

func TestARefusedPushOffersACommandThatWorks(t *testing.T) {
	s := newSplitSite(t, "")
	s.put("ours", stateOf(5, server, newPassword))
	s.put("old", stateOf(2, oldPassword))
	refusal := s.exits(exitRetry, "push old --state ours --yes", "--replace-serial 5 --discard random_password.db --discard t.server")
	s.exits(exitOK, s.offered(refusal), "Written")
}

func TestAScriptNamesWhatItsMigrationDiscards(t *testing.T) {
	s := newSplitSite(t, "")
	s.put("ours", stateOf(5, server, newPassword))
	s.put("other", stateOf(6, server))
	s.exits(exitOK, "migrate other ours --overwrite --record blind.hcl")
	s.exits(exitFindings, "run blind.hcl --yes", `add to the script: discard = ["random_password.db"]`)
	s.exits(exitOK, "migrate other ours --overwrite --discard random_* --record named.hcl")
	s.exits(exitOK, "run named.hcl --yes")
}

func TestOnlyAnAnswerOfItsOwnGivesUpAGeneratedValueInAMerge(t *testing.T) {
	s := newSplitSite(t, "")
	s.put("ours", stateOf(5, newPassword))
	s.put("theirs", stateOf(5, oldPassword))
	s.exits(exitFindings, "merge theirs --state ours --theirs --yes", "--discard random_password.db")
	s.exits(exitOK, "merge theirs --state ours --keep random_password.db=theirs --yes", "Written")
}

func TestWhatADamagedFileStillHoldsIsNotLostUnnamed(t *testing.T) {
	whole := stateOf(5, newPassword, server, `t.last {"id":"z"}`)
	cut := whole[:len(whole)-20]
	conflict := "<<<<<<< ours\n" + stateOf(5, newPassword) + "=======\n" + stateOf(5, oldPassword) + ">>>>>>> theirs\n"
	for _, c := range []struct{ stored, line, flags string }{
		{cut, "push backup", "--discard random_password.db --discard t.server"},
		{cut, "repair --restore backup", "--discard random_password.db --discard t.server"},
		{conflict, "repair --choose git-conflict=theirs", "--discard random_password.db"},
	} {
		s := newSplitSite(t, "")
		s.put("ours", c.stored)
		s.put("backup", stateOf(4, oldPassword))
		refusal := s.exits(exitFindings, c.line+" --state ours --yes", c.flags+"\n")
		s.exits(exitOK, s.offered(refusal), "Written")
	}

	s := newSplitSite(t, "")
	s.put("ours", cut)
	s.put("backup", whole)
	s.exits(exitOK, "repair --restore backup --state ours --yes", "Written")
}

func TestARestoreNamesWhatIsLegibleOfAnObjectThatIsCutOff(t *testing.T) {
	const restore = "repair --state ours --yes --choose truncated=restore"
	cutAt := func(text, mark string) string { return text[:strings.LastIndex(text, mark)] }
	password := func(result string) string {
		return `random_password.db {"id":"none","keepers":{"a":["b"]},"length":20,"result":"` + result + `","upper":true}`
	}
	for name, c := range map[string]struct {
		stored string
		lost   string
	}{
		"a newer password":     {cutAt(stateOf(6, password("hush-new")), "upper"), "random_password.db"},
		"a newer object":       {cutAt(stateOf(6, password("hush-old"), `t.b {"id":"b","size":1}`), "size"), "t.b"},
		"the same password":    {cutAt(stateOf(6, password("hush-old")), "upper"), ""},
		"before the password":  {cutAt(stateOf(6, password("hush-old")), "-old"), ""},
		"in a number":          {cutAt(stateOf(6, password("hush-old")), `0,"result`), ""},
		"in a nested value":    {cutAt(stateOf(6, password("hush-old")), `"b"]`), ""},
		"before any attribute": {cutAt(stateOf(6, password("hush-old")), `"id"`), ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSplitSite(t, "")
			s.put("ours.backup", stateOf(5, password("hush-old")))
			s.put("ours", c.stored)
			if c.lost == "" {
				s.exits(exitOK, restore, "Written")
				return
			}
			s.exits(exitFindings, restore, "--discard "+c.lost)
			if s.ours() != c.stored {
				t.Fatalf("a refusal wrote:\n%s", s.ours())
			}
			s.exits(exitOK, restore+" --discard "+c.lost, "Written")
		})
	}
}

func TestRepairDoesNotChooseBetweenTwoValues(t *testing.T) {
	for name, stored := range map[string]string{
		"one key twice":       stateOf(5, `t.a {"id":"1","password":"hush-1","password":"hush-2"}`),
		"two states in a row": stateOf(5, `t.a {"id":"1","password":"hush-1"}`) + stateOf(6, `t.a {"id":"1","password":"hush-2"}`),
		"flat beside typed":   stateOf(5, `t.a {"id":"1","password":"hush-1"},"attributes_flat":{"id":"1","password":"hush-2"}`),
		"another code page":   stateOf(5, "t.a {\"id\":\"1\",\"name\":\"\xe8\xec\xff\"}"),
		"and a stray comma":   stateOf(5, "t.a {\"id\":\"1\",\"name\":\"\xe8\xec\xff\",}"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSplitSite(t, "")
			s.put("ours", stored)
			_, refusal := s.run(t.Context(), "repair --state ours --yes")
			if s.ours() != stored || strings.Contains(refusal, "hush") {
				t.Fatalf("--yes chose, or a secret is shown:\n%s", refusal)
			}
			code, output := s.run(t.Context(), s.offered(refusal))
			if _, discard, refused := strings.Cut(output, "If you mean that"); refused {
				code, output = s.run(t.Context(), s.offered(discard))
			}
			if code != exitOK || s.ours() == stored {
				t.Errorf("exit code %d\n%s", code, output)
			}
		})
	}

	s := newSplitSite(t, "")
	s.put("ours", stateOf(5, `t.a {"id":"1","size":1,"size":1}`))
	s.exits(exitOK, "repair --state ours --yes", "Written")
}

func TestAGitConflictKeepsBothSides(t *testing.T) {
	const driver = "merge --git base ours theirs"
	for _, finish := range []string{"merge --git --state ours --yes", "merge theirs --base base --state ours --yes", driver} {
		s := newSplitSite(t, "")
		s.put("base", stateOf(1, `t.a {"id":"a","n":0}`))
		s.put("ours", stateOf(2, `t.a {"id":"a","n":1}`, `t.ours {"id":"ours"}`))
		s.put("theirs", stateOf(3, `t.a {"id":"a","n":2}`, `t.theirs {"id":"theirs"}`))
		s.exits(exitFindings, driver, "conflict markers", "tfsurgeon merge --git\n")
		marked := s.ours()
		s.exits(exitError, "list --state ours", "conflict markers")
		s.exits(exitFindings, "doctor --state ours", "git-conflict")
		s.exits(exitError, "merge base --state ours --yes", "Finish that first")
		s.exits(exitFindings, finish, "Conflict at t.a")
		if s.ours() != marked {
			t.Fatalf("%s changed the marked file:\n%s", finish, s.ours())
		}
		s.exits(exitOK, finish+" --keep t.a=theirs")
		if got := s.ids("ours"); got != "a ours theirs" {
			t.Errorf("%s: got %q", finish, got)
		}
	}
}

// cutMoveInHalf kills a move once only its destination is written, and then writes the source as an apply would.
func cutMoveInHalf(t *testing.T) splitSite {
	for step := 0; ; step++ {
		s := newSplitSite(t, "resident")
		if !s.kill(splitCommand, step) {
			t.Fatal("the move was never cut in half")
		}
		if s.holds() == "go_a go_b stay | go_a go_b resident" {
			s.store("from.tfstate", "go_a go_b later stay")
			return s
		}
	}
}

func TestAHalfFinishedMoveStaysOpenUntilEachObjectIsInOneState(t *testing.T) {
	const repair = "repair --state from.tfstate --yes"
	for name, c := range map[string]struct{ after, want string }{
		"finished":   {"To finish the move:", "later stay | go_a go_b resident"},
		"taken back": {"To take it back:", "go_a go_b later stay | resident"},
		"repeated":   {"", "later stay | go_a go_b resident"},
	} {
		t.Run(name, func(t *testing.T) {
			s := cutMoveInHalf(t)
			s.exits(exitFindings, repair, "t.go_a and 1 more are in both states")
			s.exits(exitFindings, repair+" --json", `"in_both_states"`)
			advice := s.exits(exitFindings, repair)
			if c.after == "" {
				s.mustRun(splitCommand)
			} else {
				_, commands, _ := strings.Cut(advice, c.after)
				s.mustRun(s.offered(commands) + " --yes")
				s.exits(exitOK, repair, "superseded")
			}
			s.exits(exitOK, repair, "No transaction is unfinished")
			if got := s.holds(); got != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}
