//go:build unix

package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	splitCommand = "mv t.go_* t.$1 --state from.tfstate --to to.tfstate --yes"
	undoCommand  = "undo --state from.tfstate --yes"
	tornState    = "(torn)"
)

// splitSite is a folder with two states.
type splitSite struct {
	*testing.T
	dir string
}

func newSplitSite(t *testing.T, resident string) splitSite {
	s := splitSite{t, t.TempDir()}
	s.store("from.tfstate", "go_a go_b stay")
	if resident != "" {
		s.store("to.tfstate", resident)
	}
	t.Setenv("TFSURGEON_HOME", filepath.Join(s.dir, "home"))
	return s
}

func (s splitSite) store(file, names string) {
	var resources []string
	for name := range strings.FieldsSeq(names) {
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":"provider[\"a.io/b/t\"]","instances":[{"attributes":{"id":%[1]q}}]}`, name))
	}
	text := fmt.Sprintf(`{"version":4,"serial":1,"lineage":%q,"resources":[%s]}`, file, strings.Join(resources, ","))
	if err := os.WriteFile(filepath.Join(s.dir, file), []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s splitSite) ids(file string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, file))
	if len(data) == 0 {
		return ""
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return tornState
	}
	var ids []string
	for _, o := range state.Objects() {
		ids = append(ids, o.ID())
	}
	return strings.Join(ids, " ")
}

func (s splitSite) holds() string { return s.ids("from.tfstate") + " | " + s.ids("to.tfstate") }

func (s splitSite) run(ctx context.Context, line string) (code int, output string) {
	var out bytes.Buffer
	code = Run(ctx, "test", append([]string{"-C", s.dir}, strings.Fields(line)...), Streams{In: strings.NewReader(""), Out: &out, Err: &out})
	return code, out.String()
}

func (s splitSite) mustRun(line string) {
	s.Helper()
	if code, output := s.run(s.Context(), line); code != 0 {
		s.Fatalf("%s: exit code %d\n%s", line, code, output)
	}
}

// kill runs a command in a process that dies before the given step, and reports whether it came that far.
func (s splitSite) kill(line string, step int) bool {
	cmd := exec.CommandContext(s.Context(), os.Args[0], "-test.run=^TestTransferKilledAtEveryStep$")
	cmd.Env = append(os.Environ(), "SPLIT_DIR="+s.dir, "SPLIT_COMMAND="+line, "SPLIT_STEP="+strconv.Itoa(step))
	out, err := cmd.CombinedOutput()
	killed := cmd.ProcessState.ExitCode() == -1
	if err != nil && !killed {
		s.Fatalf("%v\n%s", err, out)
	}
	return killed
}

func (s splitSite) runAndDie() {
	left, _ := strconv.Atoi(os.Getenv("SPLIT_STEP"))
	ctx := fault.With(s.Context(), func(string) error {
		if left--; left < 0 {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
		return nil
	})
	if code, output := s.run(ctx, os.Getenv("SPLIT_COMMAND")); code != 0 {
		s.Fatal(output)
	}
}

// repeatElsewhere has no journal, so it can finish only if both files can be read.
func (s splitSite) repeatElsewhere() {
	home, found := os.Getenv("TFSURGEON_HOME"), s.holds()
	s.Setenv("TFSURGEON_HOME", s.TempDir())
	code, output := s.run(s.Context(), splitCommand)
	switch {
	case strings.Contains(found, tornState):
		if code == 0 || s.holds() != found {
			s.Fatalf("wrote beside a torn state:\n%s", output)
		}
		s.Setenv("TFSURGEON_HOME", home)
		s.mustRun(splitCommand)
	case code != 0 && !strings.Contains(output, "nothing is left to do"):
		s.Fatal(output)
	}
}

func TestTransferKilledAtEveryStep(t *testing.T) {
	if dir := os.Getenv("SPLIT_DIR"); dir != "" {
		splitSite{t, dir}.runAndDie()
		return
	}
	repair := func(s splitSite) { s.mustRun("repair --state from.tfstate --yes") }
	repeat := func(s splitSite) {
		if code, output := s.run(s.Context(), splitCommand); code != 0 && !strings.Contains(output, "nothing is left to do") {
			s.Fatal(output)
		}
	}
	for name, test := range map[string]struct {
		resident, command string
		recover           func(splitSite)
		mayTakeBack       bool
	}{
		"repair":               {"there", splitCommand, repair, true},
		"repair a first state": {"", splitCommand, repair, true},
		"repeat":               {"there", splitCommand, repeat, false},
		"repeat elsewhere":     {"there", splitCommand, splitSite.repeatElsewhere, false},
		"repair an undo":       {"there", undoCommand, repair, true},
	} {
		t.Run(name, func(t *testing.T) {
			full := strings.TrimSpace("go_a go_b " + test.resident)
			joined, split, both := "go_a go_b stay | "+test.resident, "stay | "+full, "go_a go_b stay | "+full
			start, goal, tearing := joined, split, []string{"go_a go_b stay | " + tornState, tornState + " | " + full}
			if test.command == undoCommand {
				start, goal = split, joined
			}
			seen := map[string]bool{}
			for step := 0; ; step++ {
				s := newSplitSite(t, test.resident)
				if test.command == undoCommand {
					s.mustRun(splitCommand)
				}
				if !s.kill(test.command, step) {
					break
				}
				found := s.holds()
				if seen[found] = true; found != joined && found != split && found != both && found != tearing[0] && found != tearing[1] {
					t.Fatalf("step %d left %s", step, found)
				}
				test.recover(s)
				if now := s.holds(); now != goal && (now != start || !test.mayTakeBack || found == both) {
					t.Fatalf("step %d left %s, which became %s", step, found, now)
				}
			}
			if len(seen) != 5 {
				t.Errorf("the kills reached only %v", seen)
			}
		})
	}
}

func TestTransferRefusesBadDestinations(t *testing.T) {
	s := newSplitSite(t, "a")
	for flags, want := range map[string]string{
		"--to to.tfstate":                  "another ID",
		"--to from.tfstate":                "the destination is the source",
		"--to example.com":                 "example.com does not exist",
		"--to-workspace absent":            "Drop --to-workspace",
		"--to infar":                       "infar does not exist",
		"--to=":                            "empty value",
		"--to -":                           "can be written",
		"--to new.tfstate --emit":          "within one state",
		"--to to.tfstate --to-workspace w": "no workspaces",
	} {
		code, output := s.run(t.Context(), "mv t.go_a t.a --yes --state from.tfstate "+flags)
		if code != 1 || !strings.Contains(output, want) || s.holds() != "go_a go_b stay | a" {
			t.Errorf("%s: exit code %d, left %s\n%s", flags, code, s.holds(), output)
		}
	}
	for _, line := range []string{"mv t.typo t.a --yes", "mv t.go_a t.a --dry-run"} {
		s.run(t.Context(), line+" --state from.tfstate --to new.tfstate")
		if _, err := os.Stat(filepath.Join(s.dir, "new.tfstate")); err == nil {
			t.Errorf("%s left a file behind", line)
		}
	}
}
