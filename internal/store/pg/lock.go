package pg

import (
	"context"
	"errors"
	"hash/fnv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// A state is guarded by advisory locks on three kinds of key:
//
//   - Its row's id, which every tool takes.
//   - The creation keys, which Terraform and OpenTofu hold in place of that while there is no row, and
//     try whenever they lock. Each covers many states, so we hold them shared: that keeps both tools
//     out, yet lets one migration lock a source and several new states in the same database.
//   - A key made from its name, which keeps out other runs of tfsurgeon, row or no row.

// creationKeys returns Terraform's key and OpenTofu's.
func (t *table) creationKeys() []int64 {
	hash := fnv.New32()
	hash.Write([]byte(t.schema + "\x00" + t.name))
	return []int64{-1, -int64(hash.Sum32())}
}

func (s *store) nameKey() int64 { return ownKey(s.schema, s.name, s.workspace) }

// ownKey lies far below the keys that Terraform and OpenTofu use.
func ownKey(parts ...string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(parts, "\x00")))
	return int64(hash.Sum64()>>2 | 1<<63)
}

var errHeld = errors.New("an advisory lock is held")

// try calls one of PostgreSQL's pg_try_advisory functions for each key.
func try(ctx context.Context, conn *pgx.Conn, function string, keys ...int64) error {
	var got bool
	err := conn.QueryRow(ctx, "SELECT bool_and("+function+"(key)) FROM unnest($1::bigint[]) key", keys).Scan(&got)
	if err == nil && !got {
		return errHeld
	}
	return err
}

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	var held *session
	err := s.retry(ctx, queryLimit, func(ctx context.Context) error {
		// The server may not have noticed that an earlier attempt's connection was cut, and its locks would refuse this one.
		if held != nil {
			if err := held.end(ctx); err != nil {
				return err
			}
		}
		conn, err := s.connect(ctx, applicationName(info))
		if err != nil {
			return err
		}
		held = &session{store: s, id: info.ID, conn: conn}
		err = held.acquire(ctx)
		if err == nil {
			return nil
		}
		defer disconnect(conn)
		held.ended = held.release(ctx) == nil
		if !errors.Is(err, errHeld) {
			return err
		}
		locked := &backend.LockedError{Location: s.Location()}
		if holders, _ := s.holders(ctx, conn); len(holders) > 0 { // It is locked whether or not they can be seen.
			locked.Holder = &holders[0].info
		}
		return locked
	})
	switch {
	case err == nil:
		return held, nil
	case held == nil:
		return nil, err
	}
	return nil, errors.Join(err, held.Unlock(ctx))
}

func (s *session) acquire(ctx context.Context) (err error) {
	if err := try(ctx, s.conn, "pg_try_advisory_lock", s.store.nameKey()); err != nil {
		return err
	}
	s.row, err = s.store.rowID(ctx, s.conn)
	if err != nil {
		return err
	}
	if s.row == nil {
		if err := try(ctx, s.conn, "pg_try_advisory_lock_shared", s.store.creationKeys()...); err != nil {
			return err
		}
		// The row may have been made, and locked, since we looked.
		s.row, err = s.store.rowID(ctx, s.conn)
		if err != nil || s.row == nil {
			return err
		}
	}
	if err := try(ctx, s.conn, "pg_try_advisory_lock", *s.row); err != nil {
		return err
	}
	// A first apply holds only a creation key, even after it has made the row. These end with the statement.
	return try(ctx, s.conn, "pg_try_advisory_xact_lock_shared", s.store.creationKeys()...)
}

func (s *session) release(ctx context.Context) error {
	_, err := s.conn.Exec(ctx, "SELECT pg_advisory_unlock_all()")
	return err
}
