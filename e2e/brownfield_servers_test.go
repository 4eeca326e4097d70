package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// vaultByHand has the path and the body of each write, and the type of what it makes.
var vaultByHand = []struct{ path, body, resourceType string }{
	{"sys/mounts/apps", `{"type": "kv", "options": {"version": "2"}}`, "vault_mount"},
	{"sys/mounts/pki", `{"type": "pki"}`, "vault_mount"},
	{"sys/mounts/transit", `{"type": "transit"}`, "vault_mount"},
	{"sys/mounts/ssh", `{"type": "ssh"}`, "vault_mount"},
	{"sys/auth/machines", `{"type": "approle"}`, "vault_auth_backend"},
	{"sys/auth/userpass", `{"type": "userpass"}`, "vault_auth_backend"},
	{"sys/auth/kubernetes", `{"type": "kubernetes"}`, "vault_auth_backend"},
	{"sys/policies/acl/readers", `{"policy": "path \"apps/*\" {\n  capabilities = [\"read\"]\n}"}`, "vault_policy"},
	{"sys/policies/acl/admins", `{"policy": "path \"*\" {\n  capabilities = [\"sudo\"]\n}\n"}`, "vault_policy"},
	{"sys/policies/password/long", `{"policy": "length = 20\nrule \"charset\" {\n  charset = \"abc\"\n}\n"}`, "vault_password_policy"},
	{"sys/quotas/rate-limit/global", `{"rate": 5000}`, "vault_quota_rate_limit"},
	{"auth/machines/role/ci", `{"token_policies": ["readers"]}`, "vault_approle_auth_backend_role"},
	{"auth/machines/role/deploy", `{"token_policies": ["admins"]}`, "vault_approle_auth_backend_role"},
	{"auth/kubernetes/role/web", `{"bound_service_account_names": ["web"], "bound_service_account_namespaces": ["shop"]}`, "vault_kubernetes_auth_backend_role"},
	{"auth/token/roles/batch", `{"allowed_policies": ["readers"]}`, "vault_token_auth_backend_role"},
	{"pki/roles/internal", `{"allowed_domains": ["example.test"]}`, "vault_pki_secret_backend_role"},
	{"transit/keys/orders", `{}`, "vault_transit_secret_backend_key"},
	{"ssh/roles/otp", `{"key_type": "otp", "default_user": "ops", "cidr_list": "10.0.0.0/8"}`, "vault_ssh_secret_backend_role"},
	{"identity/entity", `{"name": "build-robot", "policies": ["readers"]}`, "vault_identity_entity"},
	{"identity/group", `{"name": "platform", "policies": ["admins"]}`, "vault_identity_group"},
}

func TestAdoptsAVaultThatWasFilledByHand(t *testing.T) {
	inBothTools(t, func(t *testing.T, tool string) {
		vault := testenv.StartVault(t)
		want := []string{"vault_mount"} // A development server has one already.
		for _, o := range vaultByHand {
			vault.Do(t, "POST", o.path, o.body)
			want = append(want, o.resourceType)
		}
		vault.Do(t, "POST", "secret/data/team/db", `{"data": {"password": "not-a-real-password"}}`)
		p := newAdoptee(t, tool, map[string]string{"main.tf": "provider \"vault\" {}\n"}, vault.Env()...)
		var types []string
		for _, row := range p.discovered() {
			types = append(types, strings.Fields(row)[0])
		}
		slices.Sort(want)
		if diff := cmp.Diff(want, types); diff != "" {
			t.Error(diff)
		}
		if diff := cmp.Diff([]string{"vault_kv_secret_v2 secret/data/team/db"}, p.discovered("--type", "vault_kv_secret_v2")); diff != "" {
			t.Error(diff)
		}

		p.MustSurgeon("adopt", "--discover", "--yes")
		p.wantGenerated("backend = vault_auth_backend.machines.path", "backend = vault_mount.pki.path", "token_policies = [vault_policy.readers.name]",
			"policy = <<-EOT", "policy = chomp(<<-EOT")
		if left := p.discovered(); len(left) > 0 {
			t.Errorf("still unmanaged: %v", left)
		}
		vault.Do(t, "POST", "sys/mounts/unmanaged", `{"type": "kv"}`)
		p.wantFoundFromBlocksAlone(`
resource "vault_approle_auth_backend_role" "absent" {
  backend   = "machines"
  role_name = "absent"
}
resource "vault_identity_entity" "absent" { name = "absent" }
resource "vault_database_secrets_mount" "of_another_engine" { path = "unmanaged" }`)
	})
}

const moreByHand = `
CREATE ROLE app_ro;
CREATE ROLE analysts;
CREATE DATABASE blog_prod OWNER app;
GRANT CONNECT ON DATABASE blog_prod TO app_ro;
\connect blog_prod
CREATE SCHEMA posts AUTHORIZATION app;
CREATE EXTENSION citext;
CREATE TABLE posts.drafts (id int);
CREATE TABLE posts.public (id int);
GRANT SELECT ON posts.public TO analysts;
GRANT USAGE ON SCHEMA posts TO app_ro;
GRANT SELECT ON ALL TABLES IN SCHEMA posts TO app_ro;
`

const postgresIDs = `type,id
postgresql_role,readers
postgresql_role,app
postgresql_role,app_ro
postgresql_role,analysts
postgresql_role,Ops Team
postgresql_database,shop
postgresql_database,blog_prod
postgresql_database,archive
postgresql_schema,shop.billing
postgresql_schema,blog_prod.posts
postgresql_extension,shop.pg_trgm
postgresql_extension,blog_prod.citext
postgresql_publication,shop.invoices
postgresql_physical_replication_slot,standby
postgresql_grant,readers_shop_billing_schema
postgresql_grant,readers_shop_billing_table
postgresql_grant,app_ro_blog_prod_posts_schema
postgresql_grant,app_ro_blog_prod_posts_table
postgresql_grant,app_ro_blog_prod_database
postgresql_default_privileges,readers_shop_billing_app_table
`

func TestAdoptsAPostgreSQLThatWasFilledByHand(t *testing.T) {
	inBothTools(t, func(t *testing.T, tool string) {
		pg := testenv.StartPostgres(t)
		pg.SQL(t, "postgres", postgresByHand)
		pg.SQL(t, "postgres", moreByHand)
		p := newAdoptee(t, tool, map[string]string{"provider.tf": postgresProvider, "inventory.csv": postgresIDs}, pg.Env()...)
		p.MustRun("fmt")
		p.MustSurgeon("adopt", "--from", "inventory.csv", "--yes")
		p.wantGenerated(`privileges = ["SELECT"]`, "role = postgresql_role.app_ro.name", "schema = postgresql_schema.posts.name", "owner = postgresql_role.app.name")

		p.writesNothing(2, "does not hold for drafts", "postgresql_grant.partial", "analysts_blog_prod_posts_table", "--yes",
			"--set", "role=analysts", "--set", "database=blog_prod", "--set", "schema=posts", "--set", "object_type=table")
		p.wantFoundFromBlocksAlone(`
resource "postgresql_role" "absent" { name = "absent" }
resource "postgresql_grant" "on_one_table_only" {
  role        = "analysts"
  database    = "blog_prod"
  schema      = "posts"
  object_type = "table"
  privileges  = ["SELECT"]
}
resource "postgresql_grant" "absent" {
  role        = "analysts"
  database    = "shop"
  schema      = "billing"
  object_type = "table"
  privileges  = ["SELECT"]
}`)

		const rights = "SELECT relacl FROM pg_class WHERE relname = 'drafts'"
		before := pg.SQL(t, "blog_prod", rights)
		p.Write("edit_override.tf", `resource "postgresql_grant" "app_ro_blog_prod_posts_table" { privileges = ["SELECT", "INSERT"] }`)
		p.MustRun("apply", "-auto-approve")
		if after := pg.SQL(t, "blog_prod", rights); after != strings.Replace(before, "app_ro=r", "app_ro=ar", 1) {
			t.Errorf("the rights were %s, and are %s", before, after)
		}
	})
}
