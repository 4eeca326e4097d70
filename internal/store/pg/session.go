package pg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// session is the one connection that holds the lock. Every write goes through it, so none can outlive the lock.
type session struct {
	store    *store
	id       string
	conn     *pgx.Conn
	row      *int64 // the locked row; nil if the creation keys are held in its place
	expected []byte
	ended    bool // the server is known to have dropped the lock
}

func (s *session) Read(ctx context.Context) (data []byte, err error) {
	if !s.conn.IsClosed() {
		limited, cancel := context.WithTimeout(ctx, transferLimit)
		defer cancel()
		data, err = s.store.read(limited, s.conn)
		err = s.store.explain(err)
	}
	if s.conn.IsClosed() {
		if err := s.end(ctx); err != nil {
			return nil, err
		}
		data, err = s.store.Read(ctx)
	}
	if err == nil || errors.Is(err, backend.ErrNoState) {
		s.expected = data
	}
	return data, err
}

// end makes sure that the server has dropped a lost connection too. Until then
// it holds the lock, and could still commit a write that a read has missed.
func (s *session) end(ctx context.Context) error {
	if !s.ended {
		if err := s.store.Release(ctx, s.id); err != nil && !errors.Is(err, backend.ErrNoSuchLock) {
			return err
		}
	}
	s.ended = true
	return nil
}

func (s *session) Write(ctx context.Context, data []byte) error {
	if bytes.IndexByte(data, 0) >= 0 || !utf8.Valid(data) {
		return fmt.Errorf("%s keeps state as text, which cannot hold a NUL byte or invalid UTF-8. "+
			"Run `tfsurgeon doctor` on the state that was to be stored", s.store.Location())
	}
	if s.conn.IsClosed() {
		return backend.LockLost(s.store.Location())
	}
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	err := s.replace(ctx, data)
	if sqlState(err) == undefinedTable && s.row == nil && !s.store.skipTable {
		err = s.store.create(ctx, s.conn)
		if err == nil {
			err = s.replace(ctx, data)
		}
	}
	if err == nil {
		s.expected = data
	}
	return s.store.explain(err)
}

// replace keeps the row, whose id is the key that others lock.
func (s *session) replace(ctx context.Context, data []byte) error {
	statement := "UPDATE " + s.store.quoted() + " SET data = $2 WHERE name = $1 AND coalesce(data, '') = $3"
	args := []any{s.store.workspace, string(data), string(s.expected)}
	switch {
	case s.row != nil:
		statement += " AND id = $4"
		args = append(args, *s.row)
	case s.expected == nil:
		statement = "INSERT INTO " + s.store.quoted() + " AS stored (name, data) VALUES ($1, $2) " +
			"ON CONFLICT (name) DO UPDATE SET data = excluded.data WHERE coalesce(stored.data, '') = $3"
	}
	result, err := s.conn.Exec(ctx, statement, args...)
	if err == nil && result.RowsAffected() == 0 {
		return backend.Changed(s.store.Location())
	}
	return err
}

func (s *session) Unlock(ctx context.Context) error {
	if s.ended {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryLimit)
	defer cancel()
	s.ended = s.release(ctx) == nil
	disconnect(s.conn)
	if err := s.end(ctx); err != nil {
		// It stays until PostgreSQL notices that the connection is gone, and so its holder counts as alive.
		return &backend.StillLockedError{Err: err, ID: s.id, Command: []string{"tfsurgeon", "unlock", s.id, "--force"}}
	}
	return nil
}
