package kubernetes_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func appliedLocally(t *testing.T, tool string) *testenv.Project {
	p := testenv.NewProject(t, tool, map[string]string{"main.tf": `resource "terraform_data" "old" {}`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	return p
}

func (c cluster) numberedSuffix(t *testing.T) {
	namespace := c.newNamespace(t)
	url := c.url(namespace, "app-3")
	p := appliedLocally(t, "terraform")
	says(t, p.Surgeon("migrate", ".", url, "--write-config", "--retire-source", "--yes"), 1, "ends in a number")
	bare := testenv.NewProject(t, "terraform", map[string]string{"a.tfstate": p.Read("terraform.tfstate")})
	says(t, bare.Surgeon("migrate", "a.tfstate", url, "--yes"), 1, "ends in a number")
	if strings.Contains(c.Do(t, http.MethodGet, secretsOf(namespace), ""), "app-3") {
		t.Fatal("the state was created")
	}

	says(t, appliedLocally(t, "tofu").Surgeon("migrate", ".", url, "--write-config", "--yes"), 0, "Verified")
	says(t, bare.Surgeon("bump", "--state", url, "--yes", "--verify=off"), 0, "serial")
	says(t, p.Surgeon("migrate", ".", url, "--write-config", "--overwrite", "--yes"), 1, "ends in a number")
}

func (c cluster) suffixPatterns(t *testing.T) {
	namespace := c.newNamespace(t)
	p := appliedLocally(t, "terraform")
	p.MustSurgeon("migrate", ".", c.url(namespace, "small"), "--to-workspace", "blue", "--yes", "--verify=off")
	for _, pattern := range []string{"*", "sm*", "small/*", "*/blue", "**"} {
		says(t, p.Surgeon("list", "--states", c.url(namespace, pattern)), 0, "terraform_data.old")
	}
	says(t, p.Surgeon("list", "--states", c.url(namespace, "bl*")), 1, "no state matches")
}
