package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestAFlagGivenTwice(t *testing.T) {
	s := newScriptSite(t)
	s.expect("list --state old --state new", 1, "--state was given twice")
	s.expect("-state=old list --state new", 1, "--state was given twice")
	s.expect("list --chdir old", 1, "--chdir was given twice")
	s.expect("rm t.a --state old --yes --dry-run --dry-run=false", 1, "--dry-run was given twice")
	s.expect("rm t.a --state old --verify=off --verify clean", 1, "--verify was given twice")

	s.expect("list --state old --state=old", 0, "t.a")
	s.expect("list --state old --var a=1 --var b=2", 0, "t.a")
	s.expect("bump --state old -y -auto-approve --verify=off", 0, "Written")
}

func TestAPastedCommandHasOneWorkspace(t *testing.T) {
	got := withoutFlag(strings.Fields("rescue --workspace a -workspace=a --yes"), "workspace")
	if !slices.Equal(got, []string{"rescue", "--yes"}) {
		t.Error(got)
	}
}
