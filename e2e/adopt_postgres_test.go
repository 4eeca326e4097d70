//go:build unix

package e2e_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const postgresProvider = `terraform {
  required_providers {
    postgresql = { source = "cyrilgdn/postgresql", version = "1.26.0" }
  }
}

provider "postgresql" {}
`

const postgresByHand = `
CREATE ROLE readers;
CREATE ROLE app LOGIN PASSWORD 'hunter2-of-app' CONNECTION LIMIT 20 VALID UNTIL '2099-01-01' IN ROLE readers;
ALTER ROLE app SET search_path = billing, public;
ALTER ROLE app SET statement_timeout = 30000;
CREATE ROLE "Ops Team" CREATEDB NOINHERIT;
CREATE DATABASE shop OWNER app CONNECTION LIMIT 50;
CREATE DATABASE archive TEMPLATE template0 ALLOW_CONNECTIONS false;
CREATE EXTENSION postgres_fdw;
CREATE SERVER remote FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', dbname 'shop');
CREATE USER MAPPING FOR app SERVER remote OPTIONS (user 'app');
SELECT pg_create_physical_replication_slot('standby');
\connect shop
CREATE SCHEMA billing AUTHORIZATION app;
CREATE EXTENSION pg_trgm;
CREATE TABLE billing.invoices (id int PRIMARY KEY);
CREATE FUNCTION billing.increment(i integer) RETURNS integer LANGUAGE plpgsql AS $$ BEGIN RETURN i + 1; END; $$;
CREATE PUBLICATION invoices FOR TABLE billing.invoices;
GRANT USAGE ON SCHEMA billing TO readers;
GRANT SELECT ON ALL TABLES IN SCHEMA billing TO readers;
ALTER DEFAULT PRIVILEGES FOR ROLE app IN SCHEMA billing GRANT SELECT ON TABLES TO readers;
`

// These types have no importer and read nothing from their ID, so they need a block.
const postgresGrants = `
resource "postgresql_grant" "usage" {
  database    = "shop"
  role        = "readers"
  schema      = "billing"
  object_type = "schema"
  privileges  = ["USAGE"]
}

resource "postgresql_grant" "select" {
  database    = "shop"
  role        = "readers"
  schema      = "billing"
  object_type = "table"
  privileges  = ["SELECT"]
}

resource "postgresql_grant_role" "app" {
  role       = "app"
  grant_role = "readers"
}

resource "postgresql_default_privileges" "tables" {
  database    = "shop"
  role        = "readers"
  owner       = "app"
  schema      = "billing"
  object_type = "table"
  privileges  = ["SELECT"]
}
`

const postgresInventory = `type,name,id
postgresql_role,,readers
postgresql_role,,app
postgresql_role,,Ops Team
postgresql_database,,shop
postgresql_database,,archive
postgresql_schema,,shop.billing
postgresql_extension,,shop.pg_trgm
postgresql_extension,,postgres.postgres_fdw
postgresql_function,,shop.billing.increment(integer)
postgresql_publication,,shop.invoices
postgresql_physical_replication_slot,,standby
postgresql_grant,usage,readers_shop_billing_schema
postgresql_grant,select,readers_shop_billing_table
postgresql_grant_role,app,app_readers_false
postgresql_default_privileges,tables,readers_shop_billing_app_table
`

// The importers of these types never find an object, so they need a block and --mode skeleton.
const postgresForeignServer = `resource "postgresql_server" "remote" {
  server_name = "remote"
  fdw_name    = "postgres_fdw"
  options     = { host = "127.0.0.1", dbname = "shop" }
}

resource "postgresql_user_mapping" "app" {
  server_name = postgresql_server.remote.server_name
  user_name   = "app"
  options     = { user = "app" }
}
`

var postgresEdits = []harmlessEdit{
	{"postgresql_role.app", `connection_limit = 21`, "rolconnlimit"},
	{"postgresql_database.shop", `connection_limit = 51`, "datconnlimit"},
	{address: "postgresql_schema.billing", argument: `drop_cascade = true`},
	{address: "postgresql_extension.pg_trgm", argument: `drop_cascade = true`},
	{"postgresql_function.increment", `strict = true`, "proisstrict"},
	{"postgresql_publication.invoices", `publish_via_partition_root_param = true`, "pubviaroot"},
	{address: "postgresql_physical_replication_slot.standby"},
	// These have blocks of the user's own.
	{address: "postgresql_grant.usage"},
	{address: "postgresql_grant_role.app"},
	{address: "postgresql_default_privileges.tables"},
	{address: "postgresql_server.remote"},
	{address: "postgresql_user_mapping.app"},
}

func describePostgres(t *testing.T, pg *testenv.Postgres) describer {
	return func() map[string]any {
		objects := map[string]any{}
		for address, rows := range map[string]string{
			"postgresql_role.app":             "pg_authid r LEFT JOIN pg_db_role_setting s ON s.setrole = r.oid WHERE rolname = 'app'",
			"postgresql_database.shop":        "pg_database WHERE datname = 'shop'",
			"postgresql_schema.billing":       "pg_namespace WHERE nspname = 'billing'",
			"postgresql_extension.pg_trgm":    "pg_extension WHERE extname = 'pg_trgm'",
			"postgresql_function.increment":   "pg_proc WHERE proname = 'increment'",
			"postgresql_publication.invoices": "pg_publication JOIN pg_publication_tables USING (pubname)",
		} {
			var row map[string]any
			text := pg.SQL(t, "shop", "SELECT row_to_json(found) FROM (SELECT * FROM "+rows+") found")
			if err := json.Unmarshal([]byte(text), &row); err != nil {
				t.Fatalf("%s: %v in %s", address, err, text)
			}
			objects[address] = row
		}
		return objects
	}
}

func TestAdoptPostgreSQL(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			pg := testenv.StartPostgres(t)
			pg.SQL(t, "postgres", postgresByHand)
			p := newAdoptee(t, tool, map[string]string{"main.tf": postgresProvider + postgresGrants, "inventory.csv": postgresInventory}, pg.Env()...)
			const passwords = "SELECT rolname, rolpassword FROM pg_authid ORDER BY 1"
			before := pg.SQL(t, "postgres", passwords)

			result := p.MustSurgeon("adopt", "--from", "inventory.csv", "--yes", "--verbose")
			p.says(result, "postgresql_role.ops_team import exists", "postgresql_grant.usage skeleton exists", "roles = [postgresql_role.readers.name]")
			p.Write("foreign.tf", postgresForeignServer)
			p.Write("foreign.csv", "address,id\npostgresql_server.remote,remote\npostgresql_user_mapping.app,app.remote\n")
			// No twin corrupts an argument named like a host, so nothing can show that the server exists.
			foreign := p.MustSurgeon("adopt", "--from", "foreign.csv", "--mode", "skeleton", "--allow-unverified", "--yes")
			p.says(foreign, "postgresql_server.remote skeleton UNCONFIRMED", "postgresql_user_mapping.app skeleton exists")
			p.MustRun("plan", "-detailed-exitcode")
			p.MustRun("fmt", "-check")
			if got, want := len(p.state().Objects()), 17; got != want {
				t.Errorf("the state holds %d objects, want %d", got, want)
			}
			if after := pg.SQL(t, "postgres", passwords); after != before {
				t.Errorf("roles changed from %s to %s", before, after)
			}
			files := p.files()
			files["output.tf"] = result.String()
			for name, content := range files {
				if strings.HasSuffix(name, ".tf") && (strings.Contains(content, "hunter2") || strings.Contains(content, "SCRAM-SHA-256$")) {
					t.Errorf("%s holds a password:\n%s", name, content)
				}
			}
			p.writesNothing(0, "15 already managed", "--from", "inventory.csv", "--yes")
			p.wantSafeToEdit(describePostgres(t, pg), postgresEdits)
		})
	}
}
