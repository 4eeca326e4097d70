package pg

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func (t *table) List(ctx context.Context) ([]string, error) {
	names, err := t.rows(ctx)
	if err != nil {
		return nil, err
	}
	return backend.WithDefault(names), nil
}

// rows names the workspaces that have one.
func (t *table) rows(ctx context.Context) (names []string, err error) {
	err = t.withConnection(ctx, queryLimit, func(ctx context.Context, conn *pgx.Conn) error {
		err := conn.QueryRow(ctx, "SELECT array_agg(name) FROM "+t.quoted()+" WHERE name IS NOT NULL").Scan(&names)
		return t.allowAbsent(ctx, conn, err)
	})
	return names, err
}

// allowAbsent drops an error that only says that a write has yet to create the row or its table.
func (t *table) allowAbsent(ctx context.Context, conn *pgx.Conn, err error) error {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case sqlState(err) != undefinedTable || t.skipTable:
		return err
	case !t.skipSchema:
		return nil
	}
	exists, err := t.schemaExists(ctx, conn)
	if err == nil && !exists {
		return fmt.Errorf("%s: %w: there is no schema %q, and skip_schema_creation is set",
			t.location(backend.DefaultWorkspace), backend.ErrNoContainer, t.schema)
	}
	return err
}

func (t *table) schemaExists(ctx context.Context, conn *pgx.Conn) (exists bool, err error) {
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::name)", t.schema).Scan(&exists)
	return exists, err
}

// create makes the table as `terraform init` does, all or nothing.
func (t *table) create(ctx context.Context, conn *pgx.Conn) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		// IF NOT EXISTS fails when two sessions race, so ours take turns.
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1::bigint)", ownKey("create")); err != nil {
			return err
		}
		// It also needs the privilege to create, even when there is nothing to do.
		hasSchema, err := t.schemaExists(ctx, conn)
		if err != nil {
			return err
		}
		script := ""
		if !hasSchema && !t.skipSchema {
			script = "CREATE SCHEMA IF NOT EXISTS " + pgx.Identifier{t.schema}.Sanitize() + ";"
		}
		script += "CREATE SEQUENCE IF NOT EXISTS public.global_states_id_seq AS bigint;" +
			"CREATE TABLE IF NOT EXISTS " + t.quoted() +
			" (id bigint NOT NULL DEFAULT nextval('public.global_states_id_seq') PRIMARY KEY, name text UNIQUE, data text);"
		if !t.skipIndex {
			script += "CREATE UNIQUE INDEX IF NOT EXISTS " + pgx.Identifier{t.index}.Sanitize() + " ON " + t.quoted() + " (name)"
		}
		return conn.PgConn().Exec(ctx, script).Close()
	})
}

// store is one workspace's row.
type store struct {
	*table
	workspace string
}

func (s *store) Location() string { return s.location(s.workspace) }

func (s *store) Read(ctx context.Context) (data []byte, err error) {
	err = s.withConnection(ctx, transferLimit, func(ctx context.Context, conn *pgx.Conn) (err error) {
		data, err = s.read(ctx, conn)
		return err
	})
	return data, err
}

// read takes a row with no data for no state.
func (s *store) read(ctx context.Context, conn *pgx.Conn) (data []byte, err error) {
	err = conn.QueryRow(ctx, "SELECT data FROM "+s.quoted()+" WHERE name = $1", s.workspace).Scan(&data)
	if err := s.allowAbsent(ctx, conn, err); err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, backend.ErrNoState
	}
	return data, nil
}

// rowID returns nil if there is no row.
func (s *store) rowID(ctx context.Context, conn *pgx.Conn) (id *int64, err error) {
	err = conn.QueryRow(ctx, "SELECT id FROM "+s.quoted()+" WHERE name = $1", s.workspace).Scan(&id)
	return id, s.allowAbsent(ctx, conn, err)
}
