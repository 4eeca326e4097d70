package e2e_test

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func newVaultAdoptee(t *testing.T, tool string) (adoptee, *testenv.Vault) {
	t.Helper()
	vault := testenv.StartVault(t)
	vault.Do(t, "PUT", "sys/policies/acl/real", `{"policy": "path \"a\" { capabilities = [\"read\"] }"}`)
	vault.Do(t, "POST", "sys/mounts/kv", `{"type": "kv"}`)
	return newAdoptee(t, tool, map[string]string{"main.tf": "provider \"vault\" {}\n"}, vault.Env()...), vault
}

// The importer of vault_policy accepts any name.
func TestAdoptShowsThatAnImportedObjectExists(t *testing.T) {
	t.Parallel()
	p, _ := newVaultAdoptee(t, "terraform")
	const doubt = "cannot confirm that it exists: the provider accepts a made-up ID too"
	p.writesNothing(2, doubt, "vault_policy.typo", "nonesuch", "--yes")
	p.writesNothing(2, doubt, "vault_policy.typo", "nonesuch", "--emit", "--yes")
	if o := p.object(p.writesNothing(0, "", "vault_policy.typo", "nonesuch", "--allow-unverified", "--dry-run", "--json")); o.Verified {
		t.Errorf("called verified: %+v", o)
	}

	p.Write("typo.tf", "resource \"vault_policy\" \"typo\" {\n  name   = \"nonesuch\"\n  policy = \"\"\n}\n")
	p.Write("import.hcl", "migration \"state\" \"typo\" {\n  actions = [\"import vault_policy.typo nonesuch\"]\n}\n")
	scripted := p.Surgeon("run", "import.hcl", "--yes")
	p.says(scripted, "--allow-unverified")
	if _, written := p.files()["terraform.tfstate"]; written || scripted.Code != 2 {
		t.Errorf("a script imported it: %s", scripted)
	}
	p.Write("typo.tf", "")

	// The real one comes after the two that get a twin.
	p.Write("policies.csv", "type,name,id\nvault_policy,a,absent\nvault_policy,b,missing\nvault_policy,real,real\n")
	result := p.Surgeon("adopt", "--from", "policies.csv", "--yes")
	p.says(result, "1 to adopt, 2 failed", doubt)
	if stored := p.state().Objects(); result.Code != 2 || len(stored) != 1 || stored[0].ID() != "real" {
		t.Errorf("the state has %d objects after %s", len(stored), result)
	}
}

func TestAdoptKnowsAnObjectUnderAnotherSpelling(t *testing.T) {
	t.Parallel()
	p, vault := newVaultAdoptee(t, "terraform")
	vault.Do(t, "PUT", "kv/app", `{"a": "lower"}`)
	vault.Do(t, "PUT", "kv/App", `{"a": "upper"}`)
	// The two secrets differ only in letter case too, and are two objects.
	p.Write("first.csv", "address,id\nvault_mount.a,kv\nvault_policy.a,real\nvault_kv_secret.lower,kv/app\nvault_kv_secret.upper,kv/App\n")
	p.MustSurgeon("adopt", "--from", "first.csv", "--yes")

	p.writesNothing(1, "the same object is at vault_mount.a", "vault_mount.b", "kv/", "--yes")
	p.writesNothing(1, "the same object is at vault_mount.a", "vault_mount.b", "kv/", "--emit", "--yes")
	p.writesNothing(1, "an ID that differs only in spelling", "vault_policy.b", "REAL", "--yes")

	vault.Do(t, "POST", "sys/mounts/other", `{"type": "kv"}`)
	p.Write("other.tf", "resource \"vault_mount\" \"other\" {\n  path = \"other\"\n  type = \"kv\"\n}\n")
	p.MustSurgeon("adopt", "vault_mount.other", "other", "--emit", "--yes")
	p.says(p.MustRun("plan", "-no-color"), "1 to import, 0 to add, 0 to change")
}

func TestAdoptKeepsARoleIDOutOfSight(t *testing.T) {
	t.Parallel()
	p, vault := newVaultAdoptee(t, "terraform")
	const roleID = "0d8f6c1e-login-credential"
	vault.Do(t, "POST", "sys/auth/approle", `{"type": "approle"}`)
	vault.Do(t, "POST", "auth/approle/role/ci", `{"role_id": "`+roleID+`", "token_ttl": 3600}`)
	adopted := p.MustSurgeon("adopt", "vault_approle_auth_backend_role.ci", "auth/approle/role/ci", "--yes")
	shown := p.MustSurgeon("show", "vault_approle_auth_backend_role.ci")
	block := p.Read("adopted.tf")
	if strings.Contains(adopted.Stdout+adopted.Stderr+shown.Stdout, roleID) || strings.Contains(block, "role_id") {
		t.Errorf("the role ID shows in %s, %s or %s", adopted, shown, block)
	}

	p.Write("adopted.tf", strings.Replace(block, "3600", "3601", 1))
	p.says(p.MustRun("apply", "-auto-approve", "-no-color"), "1 changed")
	if now := vault.Do(t, "GET", "auth/approle/role/ci/role-id", ""); !strings.Contains(now, roleID) {
		t.Errorf("an edit of the block changed the role ID: %s", now)
	}
}

const vaultLogin = `
resource "vault_kubernetes_auth_backend_config" "login" {
  backend                = "kubernetes"
  kubernetes_host        = "https://127.0.0.1:9"
  disable_local_ca_jwt   = true
  disable_iss_validation = true
  token_reviewer_jwt     = "not-a-real-token"
}
`

// Vault never returns this token, and an update that lacks it deletes it.
func TestAdoptNeedsConsentForASecretThatNobodyRead(t *testing.T) {
	t.Parallel()
	p, vault := newVaultAdoptee(t, "terraform")
	vault.Do(t, "POST", "sys/auth/kubernetes", `{"type": "kubernetes"}`)
	vault.Do(t, "POST", "auth/kubernetes/config", `{"kubernetes_host": "https://127.0.0.1:9", "disable_local_ca_jwt": true, "token_reviewer_jwt": "not-a-real-token"}`)
	const address, id = "vault_kubernetes_auth_backend_config.login", "auth/kubernetes/config"
	p.writesNothing(2, "does not read token_reviewer_jwt, so a generated block cannot hold it", address, id, "--yes")

	p.Write("login.tf", vaultLogin)
	refusal := p.writesNothing(2, "tfsurgeon adopt "+address+" "+id+" --yes --allow-unread-value token_reviewer_jwt", address, id, "--yes")
	if strings.Contains(refusal.String(), "not-a-real") {
		t.Errorf("the secret was printed: %s", refusal)
	}

	term := p.TUI()
	term.Press("A", emulator.Down, emulator.Down, emulator.Enter, address, emulator.Enter, id, emulator.Enter)
	term.See("Adopt it all the same?", "token_reviewer_jwt")
	term.Press(emulator.Enter)
	term.See("cannot be adopted")

	script := func(flags string) {
		p.Write("adopt.hcl", "migration \"state\" \"login\" {\n  actions = [\"adopt "+address+" "+id+flags+"\"]\n}\n")
	}
	script("")
	result := p.Surgeon("run", "adopt.hcl", "--yes")
	p.says(result, "--allow-unread-value token_reviewer_jwt")
	if _, written := p.files()["terraform.tfstate"]; written || result.Code == 0 {
		t.Errorf("the script needed no consent: %s", result)
	}
	script(" --allow-unread-value token_reviewer_jwt")
	p.MustSurgeon("run", "adopt.hcl", "--dry-run")

	p.MustSurgeon("adopt", address, id, "--yes", "--allow-unread-value", "token_reviewer_jwt")
	p.MustRun("plan", "-detailed-exitcode")
}

func TestGeneratedVaultBlocksAreSafeToEdit(t *testing.T) {
	t.Parallel()
	p, vault := newVaultAdoptee(t, "tofu")
	vault.Do(t, "PUT", "secret/data/app", `{"data": {"password": "not-a-real-password", "port": 5432}}`)
	vault.Do(t, "PUT", "kv/legacy", `{"password": "not-a-real-password-either"}`)
	vault.Do(t, "POST", "sys/auth/approle", `{"type": "approle"}`)
	vault.Do(t, "POST", "auth/approle/role/ci", `{"token_ttl": 60, "token_policies": ["real"]}`)
	p.Write("vault.csv", `address,id
vault_policy.real,real
vault_mount.kv,kv
vault_kv_secret_v2.app,secret/data/app
vault_generic_secret.legacy,kv/legacy
vault_auth_backend.approle,approle
vault_approle_auth_backend_role.ci,auth/approle/role/ci
`)
	result := p.MustSurgeon("adopt", "--from", "vault.csv", "--yes", "--verbose")
	if strings.Contains(result.String()+p.Read("adopted.tf"), "not-a-real") {
		t.Errorf("a secret is in the output or in adopted.tf: %s", result)
	}

	describe := func() map[string]any {
		read := func(path string) any { return p.decode(vault.Do(t, "GET", path, ""))["data"] }
		return map[string]any{
			"vault_policy.real":                  read("sys/policies/acl/real"),
			"vault_mount.kv":                     read("sys/mounts/kv"),
			"vault_kv_secret_v2.app":             read("secret/data/app"),
			"vault_generic_secret.legacy":        read("kv/legacy"),
			"vault_auth_backend.approle":         read("sys/auth/approle"),
			"vault_approle_auth_backend_role.ci": read("auth/approle/role/ci"),
		}
	}
	p.wantSafeToEdit(describe, []harmlessEdit{
		{"vault_policy.real", `policy = "path \"b\" { capabilities = [\"read\"] }"`, "policy"},
		{"vault_mount.kv", `description = "edited"`, "description"},
		{"vault_kv_secret_v2.app", `custom_metadata { data = { edited = "yes" } }`, `^\.metadata\.`},
		{address: "vault_generic_secret.legacy", argument: `delete_all_versions = true`},
		{"vault_auth_backend.approle", `description = "edited"`, "description"},
		{"vault_approle_auth_backend_role.ci", `token_ttl = 90`, "token_ttl"},
	})
}
