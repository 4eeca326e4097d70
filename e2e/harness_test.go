package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// TestScripts runs the transcripts in testdata/script, each in an empty
// directory with testenv's environment, $FIXTURES, $TFSURGEON, and these commands:
//
//	tfsurgeon ARG...        runs the program, which must exit 0
//	exits CODE ARG...       runs it, and requires that exit code
//	needs TOOL...           skips unless the pinned tools are installed
//	json FILE               requires exactly one document, with a format_version
func TestScripts(t *testing.T) {
	t.Parallel()
	binary := testenv.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			tb := env.T().(testing.TB)
			env.Values[testKey{}] = tb
			env.Vars = append(testenv.Env(tb), "WORK="+env.WorkDir, "TFSURGEON="+binary, "TMPDIR="+env.Getenv("TMPDIR"), "FIXTURES="+testenv.Fixture(tb, "."))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"tfsurgeon": positive(func(ts *testscript.TestScript, args []string) { expectExit(ts, 0, binary, args) }),
			"exits": positive(func(ts *testscript.TestScript, args []string) {
				code, err := strconv.Atoi(args[0])
				ts.Check(err)
				expectExit(ts, code, binary, args[1:])
			}),
			"needs": positive(func(ts *testscript.TestScript, tools []string) {
				for _, tool := range tools {
					testenv.Tool(ts.Value(testKey{}).(testing.TB), tool)
				}
			}),
			"json": positive(func(ts *testscript.TestScript, args []string) { ts.Check(oneDocument(ts.ReadFile(args[0]))) }),
		},
	})
}

type testKey struct{}

func positive(run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated; to expect a failure, use exits CODE")
		}
		run(ts, args)
	}
}

func expectExit(ts *testscript.TestScript, want int, binary string, args []string) {
	err, got := ts.Exec(binary, args...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

func oneDocument(text string) error {
	var document struct {
		FormatVersion string `json:"format_version"`
	}
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return err
	}
	if document.FormatVersion == "" {
		return errors.New("the document has no format_version")
	}
	return nil
}

// surgeonCommand is an unstarted tfsurgeon in an empty directory, for tests that
// need no Terraform. Those that do use testenv.NewProject.
func surgeonCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), args...)
	cmd.Dir, cmd.Env = t.TempDir(), testenv.Env(t)
	return cmd
}

// surgeon runs surgeonCommand to its end.
func surgeon(t testing.TB, args ...string) testenv.Result {
	t.Helper()
	return testenv.Capture(t, surgeonCommand(t, args...))
}

// expect requires an exit code, and each text on one stream or the other.
func expect(t testing.TB, got testenv.Result, code int, texts ...string) {
	t.Helper()
	if got.Code != code {
		t.Fatalf("want exit code %d, got:\n%s", code, got)
	}
	for _, text := range texts {
		if !strings.Contains(got.Stdout+got.Stderr, text) {
			t.Errorf("want %q in:\n%s", text, got)
		}
	}
}

func fileText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
