package e2e

import (
	"strings"
	"testing"
)

func TestASetMigratedTwiceCountsEachWorkspaceAndIsUndoneInOrder(t *testing.T) {
	t.Parallel()
	const config = `resource "terraform_data" "x" {}`
	p := appliedProject(t, "terraform", map[string]string{"main.tf": config, "live/a/main.tf": config})
	p.MustRun("-chdir=live/a", "init")
	p.MustRun("-chdir=live/a", "apply", "-auto-approve")
	p.MustRun("-chdir=live/a", "workspace", "new", "blue")
	p.MustRun("-chdir=live/a", "apply", "-auto-approve")
	p.MustRun("-chdir=live/a", "workspace", "select", "default")

	first := p.Surgeon("migrate", "--states", "live/**", "second", "--retire-source", "--verify=off", "--yes")
	expect(t, first, 0, "in 2 states: live/a, live/a (blue)", "2 states: 2 to write", "Writing 2 states", "2 states: 2 written")
	second := p.Surgeon("migrate", "--states", "second/**", "third", "--retire-source", "--verify=off", "--yes")
	expect(t, second, 0, "2 written")
	earlier := runOf(t, first)
	later := runOf(t, second)

	refusal := p.Surgeon("undo", earlier, "--yes")
	expect(t, refusal, 2, "Undo that migration first: tfsurgeon undo "+later)
	if strings.Contains(refusal.Stderr, "--overwrite") {
		t.Errorf("it offers to migrate a retirement notice:\n%s", refusal)
	}
	expect(t, p.Surgeon("undo", later, "--verify=off", "--yes"), 0, "2 written")
	expect(t, p.Surgeon("undo", earlier, "--verify=off", "--yes"), 0, "2 written")
}
