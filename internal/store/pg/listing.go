package pg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// schemasWithStates reads the catalog, since information_schema hides the tables that the user may not read.
const schemasWithStates = `SELECT array_agg(n.nspname::text) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relname = $1::name AND starts_with(n.nspname || '/', left($2, length(n.nspname) + 1))
AND (SELECT count(*) FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attname IN ('id', 'name', 'data')) = 3`

// Stored implements backend.Lister. Names are SCHEMA/WORKSPACE. A schema_name keeps the search to that schema.
func (t *table) Stored(ctx context.Context, prefix string) (found []backend.Stored, err error) {
	var schemas []string
	err = t.withConnection(ctx, queryLimit, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, schemasWithStates, t.name, prefix).Scan(&schemas)
	})
	for _, schema := range schemas {
		if t.namesSchema && schema != t.schema {
			continue
		}
		inSchema := *t
		inSchema.schema = schema
		workspaces, listErr := inSchema.rows(ctx)
		err = errors.Join(err, listErr)
		for _, workspace := range workspaces {
			query := backend.WorkspaceQuery(workspace)
			query.Set("schema_name", schema)
			found = append(found, backend.Stored{Name: schema + "/" + workspace, Store: &store{&inSchema, workspace}, Query: query, IsState: true, MayBeAbsent: true})
		}
	}
	return found, err
}

// longestName is where PostgreSQL cuts a name short, after which two schemas could be one.
const longestName = 63

// storedInSchema names a schema after a folder, behind any schema_name that is given.
func storedInSchema(folder string, settings url.Values) (backend.Stored, error) {
	schema := cmp.Or(strings.ReplaceAll(path.Join(settings.Get("schema_name"), folder), "/", "_"), defaultSchema)
	if len(schema) > longestName {
		return backend.Stored{}, fmt.Errorf("its schema would be %s, which is longer than PostgreSQL's %d bytes", schema, longestName)
	}
	return backend.Stored{Name: schema + "/" + backend.DefaultWorkspace, Query: url.Values{"schema_name": {schema}}}, nil
}
