package e2e

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestDiffOfHistoryEntries(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"terraform.tfstate": fileText(t, testenv.Fixture(t, "damaged/clean.tfstate"))})
	var written struct{ Transaction string }
	if err := json.Unmarshal([]byte(p.MustSurgeon("mv", "random_id.n", "random_id.m", "--yes", "--verify=off", "--json").Stdout), &written); err != nil {
		t.Fatal(err)
	}
	id := written.Transaction
	expect(t, p.Surgeon("diff", id+":before", id+":after"), 2, "serial: 9 -> 10", "> random_id.n[0] -> random_id.m[0]")
	expect(t, p.Surgeon("diff", id[:4]+":after"), 0, "No differences")
	expect(t, p.Surgeon("diff", id+":after:2"), 1, "choose one", id+":after:1")
}

func TestDiffAsGitDriver(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	state := fileText(t, testenv.Fixture(t, "damaged/clean.tfstate"))
	p := testenv.NewProject(t, "terraform", map[string]string{".gitattributes": "*.tfstate diff=tfstate\n", "-a b.tfstate": state})
	git := func(args ...string) testenv.Result {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = p.Dir, slices.Concat(p.Env, []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"})
		result := testenv.Capture(t, cmd)
		if result.Code != 0 || strings.Contains(result.Stdout, "A*Z4otA6h") {
			t.Fatalf("git failed, or showed a secret:\n%s", result)
		}
		return result
	}
	git("init")
	git("config", "diff.tfstate.command", "'"+testenv.Binary(t)+"' diff --git --")
	git("add", ".")
	expect(t, git("diff", "--cached"), 0, "--- a/-a b.tfstate (no state)", "+ random_id.n[0]")
	git("commit", "-m", "first")

	p.Write("-a b.tfstate", strings.Replace(state, "bd655276", "changed", 1))
	expect(t, git("diff"), 0, `hex: "bd655276" -> "changed"`)
	git("mv", "--", "-a b.tfstate", "renamed.tfstate")
	expect(t, git("diff", "-M", "HEAD"), 0, "+++ b/renamed.tfstate", `"changed"`)
	p.Write("renamed.tfstate", state[:len(state)-20])
	expect(t, git("diff"), 0, "Not compared: b/renamed.tfstate", "cut short")
	git("rm", "-f", "renamed.tfstate")
	expect(t, git("diff", "HEAD"), 0, "- random_id.n[0]")
}
