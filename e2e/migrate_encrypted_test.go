//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func appliedByOpenTofu(t *testing.T, config string) *testenv.Project {
	p := testenv.NewProject(t, "tofu", map[string]string{"main.tf": `resource "terraform_data" "a" {}` + "\n" + config})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	return p
}

func TestMigrateRefusesAStateThatIsStillToBeEncrypted(t *testing.T) {
	t.Parallel()
	p := appliedByOpenTofu(t, "")
	withState := func(settings string) string {
		return strings.Replace(stateEncryption, "state { method = method.aes_gcm.m }", "method \"unencrypted\" \"u\" {}\nstate {\n"+settings+"\n}", 1)
	}
	p.Write("keys.tf", stateEncryption)
	expect(t, p.Surgeon("migrate", ".", "copy.tfstate", "--yes"), 1, "it is not encrypted")
	p.Write("keys.tf", withState("method = method.aes_gcm.m\nfallback { method = method.unencrypted.u }"))
	for _, source := range []string{".", "terraform.tfstate"} {
		expect(t, p.Surgeon("migrate", source, "copy.tfstate", "--yes"), 1, "tfsurgeon bump")
	}
	if _, err := os.Stat(filepath.Join(p.Dir, "copy.tfstate")); err == nil {
		t.Fatal("the copy was written")
	}

	p.Write("twin.tfstate", p.Read("terraform.tfstate"))
	expect(t, p.Surgeon("migrate", "twin.tfstate", ".", "--yes"), 0, "Already there", "still stored in the clear")

	p.MustSurgeon("bump", "--yes")
	expect(t, p.Surgeon("migrate", ".", "copy.tfstate", "--yes", "--write-config"), 0, "After: Verified")
	envelopeOf(t, p.Read("copy.tfstate"))
	p.MustRun("init", "-reconfigure")
	history := p.MustSurgeon("history")
	if text := history.Stdout + history.Stderr; strings.Contains(text, "cannot be read") || !strings.Contains(text, "0 -> 2") {
		t.Errorf("the history does not show the migration:\n%s", text)
	}
	id := regexp.MustCompile(`([0-9a-f]{12}).*0 -> 2`).FindStringSubmatch(history.Stdout)
	if id == nil {
		t.Fatalf("no transaction is named:\n%s", history.Stdout)
	}
	expect(t, p.Surgeon("history", id[1]), 0, "terraform_data.a")

	plain := appliedByOpenTofu(t, withState("method = method.unencrypted.u"))
	expect(t, plain.Surgeon("migrate", ".", "copy.tfstate", "--yes"), 0, "After: Verified")
}

func TestMigrateRefusesARootModuleWithoutKeys(t *testing.T) {
	t.Parallel()
	p := appliedByOpenTofu(t, stateEncryption)
	keyless := testenv.NewProject(t, "tofu", map[string]string{"main.tf": ""})
	keyless.Init()
	for _, destination := range []string{keyless.Dir, filepath.Join(keyless.Dir, "terraform.tfstate")} {
		expect(t, p.Surgeon("migrate", ".", destination, "--yes", "--retire-source"), 1, "no encryption settings")
	}
	expect(t, p.Surgeon("migrate", ".", keyless.Dir, "--yes", "--write-config"), 0, "After: Verified")
}

func TestAPassphraseInAVariableIsWithheld(t *testing.T) {
	t.Parallel()
	const variables = `
variable "pp" { default = "a passphrase for a test" }
variable "size" { default = "" }
locals { phrase = var.pp }
`
	p := appliedByOpenTofu(t, variables+strings.Replace(stateEncryption, `"a passphrase for a test"`, "local.phrase", 1))
	got := p.MustSurgeon("taint", "terraform_data.a", "--yes", "--var", "pp=a passphrase for a test", "--var", "size=large")
	if text := got.Stdout + got.Stderr; strings.Contains(text, "for a test") || !strings.Contains(text, "size=large") {
		t.Errorf("only the passphrase must be withheld:\n%s", text)
	}
}

func TestASplitNamesOpenTofusInit(t *testing.T) {
	t.Parallel()
	p := appliedByOpenTofu(t, "")
	expect(t, p.Surgeon("mv", "terraform_data.a", "terraform_data.a", "--to", filepath.Join(t.TempDir(), "new"), "--write-config", "--yes"), 0, "`tofu init`")
}
