package e2e

import "testing"

func TestRunDoesNotRecordABackwardsMoveAsNoWorse(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t, "old")
	p.Write("main.tf", dataBlocks("new"))
	p.Write("migrations/1.hcl", migrationFile("state", "", "mv @new @old"))
	expect(t, p.Surgeon("run", "--yes", "--verify=no-worse"), 2, "a move is backwards")
	expect(t, p.Surgeon("run", "--status", "unapplied"), 0, "1.hcl")
}
