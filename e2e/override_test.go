package e2e

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestAdoptNamesTheOverrideThatItDisagreesWith(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf":     "resource \"random_integer\" \"a\" {\n  min = 1\n  max = 9\n}\n",
		"override.tf": `resource "random_integer" "a" { max = 7 }`,
	})
	p.Init()
	expect(t, p.Surgeon("adopt", "random_integer.a", "3,1,9", "--yes"), 2, "main.tf line 1, as overridden in override.tf")
}

func TestTerraformsBackendIsNotOverriddenByATofuFile(t *testing.T) {
	t.Parallel()
	server := testenv.StartHTTPState(t)
	backend := func(path string) string { return "terraform {\n" + server.Block(path) + "\n}\n" }
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": `resource "terraform_data" "a" {}`, "backend.tf": backend("/ours"), "other_override.tofu": backend("/other"),
	})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	if got := p.MustSurgeon("list"); got.Stdout != "terraform_data.a\n" || got.Stderr != "" {
		t.Errorf("got %s", got)
	}
}
