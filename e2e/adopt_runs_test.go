package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// countRuns returns a function that runs a write, and wants the first words of the commands that it gives Terraform.
func countRuns(t *testing.T, p *testenv.Project) func(want string, args ...string) {
	dir := t.TempDir()
	logged, log := filepath.Join(dir, "terraform"), filepath.Join(dir, "log")
	script := fmt.Appendf(nil, "#!/bin/sh\necho \"$1\" >>'%s'\nexec '%s' \"$@\"\n", log, p.Tool)
	if err := os.WriteFile(logged, script, 0o700); err != nil {
		t.Fatal(err)
	}
	return func(want string, args ...string) {
		t.Helper()
		if err := os.WriteFile(log, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		p.MustSurgeon(append(args, "--yes", "--terraform", logged)...)
		commands, err := os.ReadFile(log)
		if got := strings.Join(strings.Fields(string(commands)), " "); err != nil || got != want {
			t.Errorf("%q ran\n%s, want\n%s (%v)", args, got, want, err)
		}
	}
}

const startRuns, proofRuns = "version version ", " plan show"

// The doc of package engine gives the reason for each of these runs.
func TestAdoptRunsTerraformNoMoreThanItMust(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `
resource "random_integer" "first" {
  min = 1
  max = 9
}`})
	cloud := p.UseFixtureProvider()
	p.Init()
	runs := countRuns(t, p)

	runs(startRuns+"providers plan"+proofRuns, "adopt", "random_integer.first", "5,1,9")

	p.Write("second.tf", `
resource "random_integer" "second" {
  min = random_integer.first.min
  max = 9
}`)
	runs(startRuns+"plan"+proofRuns, "adopt", "random_integer.second", "6,1,9")
	runs(startRuns+"plan"+proofRuns, "adopt", "random_id.generated", "AAAA")

	p.Write("many.csv", "address,id\nrandom_id.a,BBBB\nrandom_id.b,CCCC\n")
	runs(startRuns+"plan"+proofRuns, "adopt", "--from", "many.csv")
	runs("", "adopt", "--from", "many.csv")

	if err := os.WriteFile(filepath.Join(cloud, "c-1234.json"), []byte(`{"id":"c-1234","name":"c","nodes":{}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	p.Write("cluster.tf", `
resource "fixture_cluster" "c" {
  name  = "c"
  nodes = {}
}`)
	runs(startRuns+"providers plan plan show plan"+proofRuns, "adopt", "fixture_cluster.c", "c-1234")
}

// rescue searches as adopt --planned does, and a log gives it a match without a cloud. The write
// finds the search's plans remembered: the first, the import and the proof.
func TestASearchRepeatsNoPlan(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf":   "resource \"terraform_data\" \"made\" {}\nresource \"terraform_data\" \"unmade\" {}\n",
		"apply.log": "terraform_data.made: Creation complete after 0s [id=one]\n",
	})
	p.Init()
	runs := countRuns(t, p)
	runs(startRuns+"plan show providers plan"+proofRuns, "rescue", "--log", "apply.log")
	runs(startRuns+"plan show", "adopt", "--planned")
}
