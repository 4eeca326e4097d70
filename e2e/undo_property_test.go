package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var serialField = regexp.MustCompile(`"serial": ?\d+`)

func TestUndoRestoresTheBytesAfterRandomEdits(t *testing.T) {
	t.Parallel()
	states := map[string]string{"varied": variedState()}
	for _, name := range []string{"damaged/crlf", "damaged/future-field", "states/tofu", "states/v1", "legacy/local-011/terraform", "legacy/local-012/terraform", "legacy/deposed-011/terraform"} {
		states[name] = fileText(t, testenv.Fixture(t, name+".tfstate"))
	}
	for name, original := range states {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, env := filepath.Join(t.TempDir(), "s.tfstate"), testenv.Env(t)
			if err := os.WriteFile(path, []byte(original), 0o600); err != nil {
				t.Fatal(err)
			}
			run := func(args ...string) testenv.Result {
				cmd := surgeonCommand(t, append(args, "--state", path, "--yes")...)
				cmd.Env = env
				return testenv.Capture(t, cmd)
			}
			random := rand.New(rand.NewPCG(1, uint64(len(original))))
			var earlier []string
			for step := range 14 {
				before := fileText(t, path)
				args := randomSurgery(random, parsedState(t, before), step)
				result := run(args...)
				t.Log(args, result.Stderr)
				// An old format refuses some addresses, and that must change nothing.
				if changed := fileText(t, path) != before; changed != strings.Contains(result.Stdout, "Written.") || result.Code > 1 {
					t.Fatalf("changed is %v after:\n%s", changed, result)
				} else if changed {
					earlier = append(earlier, before)
				}
			}
			if len(earlier) < 4 {
				t.Fatalf("only %d edits were written", len(earlier))
			}
			for i := len(earlier) - 1; i >= 0; i-- {
				serial := parsedState(t, fileText(t, path)).Serial()
				expect(t, run("undo"), 0)
				got := fileText(t, path)
				if d := cmp.Diff(serialField.ReplaceAllString(earlier[i], ""), serialField.ReplaceAllString(got, "")); d != "" || parsedState(t, got).Serial() != serial+1 {
					t.Fatalf("after the undo of edit %d, want serial %d and no difference:\n%s", i, serial+1, d)
				}
			}
		})
	}
}

func randomSurgery(random *rand.Rand, state *statefile.State, step int) []string {
	o := state.Objects()[random.IntN(len(state.Objects()))]
	addr := o.Addr().String()
	switch kind := random.IntN(6); {
	case o.Ref().Deposed != "":
		return []string{[]string{"promote", "rm"}[kind%2], addr, "--deposed", o.Ref().Deposed}
	case kind == 0 && o.Tainted():
		return []string{"untaint", addr}
	case kind == 0:
		return []string{"taint", addr}
	case kind == 1:
		name, _, _ := strings.Cut(o.Addr().Type, "_")
		return []string{"replace-provider", name, fmt.Sprint(name, ".n", step), o.Addr().Resource().String()}
	case kind == 2 && len(state.Outputs()) > 0:
		return []string{"rm", "output." + state.Outputs()[0].Name}
	}
	return randomMoveOrRemoval(random, state, step)
}
