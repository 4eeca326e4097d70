package cli

import "testing"

func TestMigrateEndsOnItsObjectionToSwitching(t *testing.T) {
	s := newScriptSite(t)
	s.expect("migrate old local:copy --to-workspace prod --yes --verify=off", 0, "The steps below come after that")
}
