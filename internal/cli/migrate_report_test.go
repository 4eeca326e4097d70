package cli

import "testing"

func TestMigrateEndsOnItsObjectionToSwitching(t *testing.T) {
	s := newScriptSite(t)
	s.expect("migrate old local:copy --to-workspace prod --yes --verify=off", 0, "The steps below come after that")
}

func TestUndoKeepsACopyWhoseSourceIsGone(t *testing.T) {
	s := newScriptSite(t)
	s.expect("migrate old copy.tfstate --yes --verify=off", 0, "Copied")
	s.expect("--state copy.tfstate undo --dry-run --verify=off", 0, "migrate the other way instead")
	s.remove("old/terraform.tfstate")
	s.expect("--state copy.tfstate undo --yes --verify=off", 1, "the only record")
}
