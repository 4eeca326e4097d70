package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// appliedFixtureCluster returns a project with one cluster, the folder of real objects, and the cluster's ID.
func appliedFixtureCluster(t *testing.T) (p *testenv.Project, folder, id string) {
	t.Helper()
	p = testenv.NewProject(t, "terraform", map[string]string{"main.tf": `
resource "fixture_cluster" "main" {
  name  = "main"
  nodes = { a = { ip = "10.0.0.1" }, "b.1" = { ip = "10.0.0.2" } }
}
`})
	folder = p.UseFixtureProvider()
	p.Init()
	p.MustRun("apply", "-auto-approve")
	return p, folder, strings.TrimSpace(p.MustSurgeon("show", "fixture_cluster.main", "id", "--raw").Stdout)
}

func TestSetChangesOneNestedAttributeOfAFrameworkResource(t *testing.T) {
	t.Parallel()
	p, folder, id := appliedFixtureCluster(t)
	object := fileText(t, filepath.Join(folder, id+".json"))
	want := strings.NewReplacer(`"10.0.0.2"`, `"10.0.0.9"`).Replace(p.Read("terraform.tfstate"))

	set := []string{"set", "fixture_cluster.main", `nodes["b.1"].ip`, "10.0.0.9", "--yes"}
	expect(t, p.Surgeon(set...), 2, "the next refresh overwrites nodes")
	p.MustSurgeon(append(set, "--allow-unverified")...)

	_, got, _ := strings.Cut(p.Read("terraform.tfstate"), `"lineage"`)
	if _, want, _ = strings.Cut(want, `"lineage"`); got != want {
		t.Errorf("after the serial, the state has\n%s\nwant\n%s", got, want)
	}
	expect(t, p.Run("plan", "-refresh=false", "-detailed-exitcode", "-no-color"), 2, `"10.0.0.9" -> "10.0.0.2"`, "(known after apply)")
	if fileText(t, filepath.Join(folder, id+".json")) != object {
		t.Error("the real object changed")
	}
}

func TestSkeletonAdoptsAFrameworkResourceWithNoImporter(t *testing.T) {
	t.Parallel()
	p, _, id := appliedFixtureCluster(t)
	nodes := p.MustSurgeon("show", "fixture_cluster.main", "nodes").Stdout
	p.MustRun("state", "rm", "fixture_cluster.main")
	emptied := p.Read("terraform.tfstate")

	if got := p.Surgeon("adopt", "fixture_cluster.main", "cluster-absent", "--mode", "skeleton", "--yes"); got.Code == 0 || p.Read("terraform.tfstate") != emptied {
		t.Fatalf("an object that does not exist was adopted:\n%s", got)
	}
	expect(t, p.Surgeon("adopt", "fixture_cluster.main", id, "--yes"), 0, "skeleton", "Verified")
	if got := p.MustSurgeon("show", "fixture_cluster.main", "nodes").Stdout; got != nodes {
		t.Errorf("the nodes are\n%s\nwant\n%s", got, nodes)
	}
	expect(t, p.Run("plan", "-detailed-exitcode"), 0)
}
