//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// storePasswords writes a state from NAME=VALUE pairs.
func (s splitSite) storePasswords(file, pairs string) {
	var resources []string
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":"random_password","name":%q,"provider":"provider[\"a.io/b/random\"]",
			"instances":[{"attributes":{"id":"none","length":9,"result":%q}}]}`, name, value))
	}
	s.storeResources(file, resources...)
}

func (s splitSite) storeResources(file string, resources ...string) {
	text := `{"version":4,"serial":1,"lineage":"l","resources":[` + strings.Join(resources, ",") + `]}`
	if err := os.WriteFile(filepath.Join(s.dir, file), []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func TestAWriteThatDropsAGeneratedValueSaysSo(t *testing.T) {
	s := newSplitSite(t, "")
	s.storePasswords("ours.tfstate", "a=first b=second c=second")
	s.storePasswords("theirs.tfstate", "a=third b=second")
	for line, lost := range map[string]bool{
		"rm random_password.a":                                       true,
		"rm random_password.b":                                       false,
		"push theirs.tfstate --replace-serial 1":                     true,
		"merge theirs.tfstate --theirs":                              true,
		"unset random_password.a result":                             true,
		"set random_password.a length 10":                            false,
		"mv random_password.a random_password.z":                     false,
		"mv random_password.a random_password.z --to theirs.tfstate": false,
	} {
		code, output := s.run(t.Context(), line+" --state ours.tfstate --dry-run")
		told := strings.Count(output, "only copy")
		if code != exitOK || lost != (told == 1) || told > 1 || lost != strings.Contains(output, "drops them: random_password.a.\n") {
			t.Errorf("%s: exit code %d, want a loss to be told: %t\n%s", line, code, lost, output)
		}
		for _, wrong := range []string{"These still exist", "same ID", "share an ID", "first"} {
			if strings.Contains(output, wrong) {
				t.Errorf("%s: %q in\n%s", line, wrong, output)
			}
		}
	}
	// Advice to finish with rm would lose the source's password.
	code, output := s.run(t.Context(), "mv random_password.a random_password.a --state ours.tfstate --to theirs.tfstate --yes")
	if code != exitError || !strings.Contains(output, "another generated value") {
		t.Errorf("exit code %d\n%s", code, output)
	}
}

func TestAWriteThatMixesKeysSaysSoOnce(t *testing.T) {
	s := newSplitSite(t, "")
	const resource = `{"mode":"managed","type":"t","name":"a","provider":"provider[\"a.io/b/t\"]","instances":[%s]}`
	s.storeResources("count.tfstate", fmt.Sprintf(resource, `{"index_key":0,"attributes":{"id":"0"}},{"index_key":1,"attributes":{"id":"1"}}`))
	s.storeResources("each.tfstate", fmt.Sprintf(resource, `{"index_key":"x","attributes":{"id":"x"}}`))
	for _, line := range []string{"merge each.tfstate", `mv t.a[0] t.a["y"]`, "mv t.a[0] t.a[0] --to each.tfstate"} {
		if code, output := s.run(t.Context(), line+" --state count.tfstate --dry-run"); code != exitOK || strings.Count(output, "t.a now has keys of more than one kind") != 1 {
			t.Errorf("%s: exit code %d\n%s", line, code, output)
		}
	}
}

func TestARefusedUndoNamesTheFileThatHoldsTheOldValue(t *testing.T) {
	s := newSplitSite(t, "")
	s.storePasswords("ours.tfstate", "a=first")
	s.mustRun("rm random_password.a --state ours.tfstate --yes")
	s.storePasswords("ours.tfstate", "a=second")
	_, refusal := s.run(t.Context(), "undo --state ours.tfstate --yes")
	_, rest, _ := strings.Cut(refusal, "The state before it is in ")
	backup, _, _ := strings.Cut(rest, ". ")
	if _, got := s.run(t.Context(), "show random_password.a result --raw --state "+backup); got != "first" {
		t.Errorf("got %q after\n%s", got, refusal)
	}
}

func TestAScriptIsWarnedOfMixedKeysOnlyIfItLeavesThem(t *testing.T) {
	s := newSplitSite(t, "")
	s.storeResources("terraform.tfstate", `{"mode":"managed","type":"t","name":"a","provider":"provider[\"a.io/b/t\"]",
		"instances":[{"index_key":0,"attributes":{"id":"0"}},{"index_key":1,"attributes":{"id":"1"}}]}`)
	for actions, want := range map[string]int{
		`"mv t.a[0] 't.a[\"x\"]'"`:                           1,
		`"mv t.a[0] 't.a[\"x\"]'", "mv t.a[1] 't.a[\"y\"]'"`: 0,
	} {
		script := "migration \"state\" \"keys\" {\n  skip_plan = true\n  actions = [" + actions + "]\n}\n"
		if err := os.WriteFile(filepath.Join(s.dir, "keys.hcl"), []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
		code, output := s.run(t.Context(), "run keys.hcl --dry-run")
		if code != exitOK || strings.Count(output, "t.a now has keys of more than one kind") != want {
			t.Errorf("%s: exit code %d\n%s", actions, code, output)
		}
	}
}
