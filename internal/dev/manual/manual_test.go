package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/cli"
)

func TestTheReferenceIsCurrent(t *testing.T) {
	stored, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(stored), reference(cli.Tree())); diff != "" {
		t.Errorf("docs/commands.md is stale; run make docs:\n%s", diff)
	}
}

func TestSharedFlagsAreDescribedOnce(t *testing.T) {
	root := cli.Tree()
	page := reference(root)
	for _, o := range append(writeOptions(root), ownOptions(root)...) {
		if n := strings.Count(page, "` | "+escapeGitHub(o.usage)+" |"); n != 1 {
			t.Errorf("--%s is described %d times", o.name, n)
		}
	}
}

func TestHelpStaysText(t *testing.T) {
	cmd := &cobra.Command{
		Use: "try [A|B]", Run: func(*cobra.Command, []string) {},
		Long: "Match *a* or <b> for $1.\n.hidden files too\n\n  keep *this*",
	}
	cmd.Flags().String("pick", "a", "take `a|b`")
	(&cobra.Command{Use: "tool"}).AddCommand(cmd)
	for page, wanted := range map[string][]string{
		strings.Join(section(cmd, nil), "\n"): {`Match \*a\* or \<b\> for \$1.`, "```\nkeep *this*\n```", "| `--pick a\\|b` | take a\\|b (default a) |"},
		string(manPage(cmd, "1.0.0")):         {"tool try [A|B]", "Match *a* or <b> for $1.", "\n\\&.hidden", "keep *this*", "--pick a|b"},
	} {
		for _, want := range wanted {
			if !strings.Contains(page, want) {
				t.Errorf("no %q in:\n%s", want, page)
			}
		}
	}
}
