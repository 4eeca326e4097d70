//go:build unix

package torture

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// aftermath is what a fault left of a write.
type aftermath struct {
	record, state string
	locked        bool
}

func (a aftermath) String() string { return fmt.Sprintf("%s | %s | %t", a.record, a.state, a.locked) }

// settle checks what an interrupted write left, and that repair makes it the old state or the new.
func (s *site) settle() aftermath {
	s.Helper()
	left := aftermath{record: s.status(), state: s.holds()}
	if want, ended := map[string]string{"none": "old", "aborted": "old", "committed": "new"}[left.record]; ended && left.state != want {
		s.Fatalf("the record is %s and the state is %s", left.record, left.state)
	}
	left.locked = s.repair()

	// A request that was on its way may land after a kill, so old may become new.
	switch now, record := s.holds(), s.status(); {
	case now == "new" && record == "committed":
		s.serial++
	case now == "old" && left.state != "new" && (record == "aborted" || record == "none"):
	default:
		s.Fatalf("left %s; after repair, %s and %s", left, record, now)
	}
	s.clearJournal()
	return left
}

// repair does as a user would after a crash, and reports whether a lock was left.
func (s *site) repair() (locked bool) {
	s.Helper()
	if s.status() == "pending" {
		next := testenv.Capture(s, s.onState("list"))
		if id := s.records()[0].Name(); !strings.Contains(next.Stderr, id) || !strings.Contains(next.Stderr, "unfinished") {
			s.Fatalf("the next command does not name %s: %s", id, next.Stderr)
		}
	}
	locked = s.releaseLocks()
	s.must(s.onState("repair", "--yes", patience))
	return locked
}

func (s *site) releaseLocks() bool {
	s.Helper()
	if s.kind == "pg" { // the server frees it
		return false
	}
	var found struct{ Locks []struct{ ID string } }
	result := testenv.Capture(s, s.onState("lock", "--json"))
	if err := json.Unmarshal([]byte(result.Stdout), &found); err != nil {
		s.Fatalf("lock: %s", result)
	}
	ids := map[string]bool{} // a lock file and a DynamoDB row share one
	for _, lock := range found.Locks {
		ids[lock.ID] = true
	}
	for id := range ids {
		s.must(s.onState("unlock", id, "--yes"))
	}
	return len(ids) > 0
}

// claims are what a command can say of its write, and what may then be stored.
var claims = []struct {
	name   string
	words  *regexp.Regexp
	states []string
}{
	{"not written", regexp.MustCompile(`(?i)(nothing|no state) was written`), []string{"old"}},
	{"written", regexp.MustCompile(`the whole change was written|(?m)^Written\. `), []string{"new"}},
	{"half written", regexp.MustCompile(`is half written`), []string{"unparsable"}},
	{"unknown", regexp.MustCompile(`what is stored now is unknown`), []string{"old", "new"}},
}

// judge holds a write that met a fault to its word, and settles it. The fault must be over. It returns the claim.
func (s *site) judge(fault string, result testenv.Result) string {
	s.Helper()
	output, left := result.Stdout+result.Stderr, s.settle()
	fail := func(why string) {
		s.Helper()
		s.Errorf("%s: %s. It left %s\n%s", fault, why, left, brief(result))
	}
	var made []string
	for _, claim := range claims {
		if claim.words.MatchString(output) {
			if made = append(made, claim.name); !slices.Contains(claim.states, left.state) {
				fail("it claims that the state is " + claim.name)
			}
		}
	}
	switch {
	case len(made) != 1:
		fail(fmt.Sprintf("it must say one thing of its write, and says %q", made))
	case result.Code != 0 && result.Code != 1, result.Code == 0 && (made[0] != "written" || left.record != "committed"):
		fail("the exit code misleads")
	case left.record == "pending" && !strings.Contains(output, "`tfsurgeon repair`"):
		fail("it leaves a transaction open, and does not say so")
	case left.locked && s.kind != "local" && !strings.Contains(output, "`tfsurgeon unlock "):
		fail("it leaves a lock, and does not say so")
	}
	return strings.Join(made, " and ")
}

// tally counts outcomes.
type tally map[string]int

// report logs how often each outcome occurred, and fails unless the faults had each of the wanted outcomes.
func (s *site) report(outcomes tally, wanted ...string) {
	s.Helper()
	var table strings.Builder
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		fmt.Fprintf(&table, "\n| %s | %s | %d |", s.Name(), outcome, outcomes[outcome])
	}
	s.Log(table.String())
	for _, outcome := range wanted {
		if outcomes[outcome] == 0 {
			s.Errorf("no fault ended as %q", outcome)
		}
	}
}
