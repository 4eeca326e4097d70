package pg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const applicationPrefix = "tfsurgeon "

// applicationName is the only lock info there is room for. The server cuts it at 63 bytes.
func applicationName(info backend.LockInfo) string {
	return applicationPrefix + info.ID + " " + info.Operation
}

// holder is a database session that keeps others from locking a state.
type holder struct {
	pid      int32
	creating bool // it holds only a creation key, perhaps for another state
	info     backend.LockInfo
}

// A role may not see another's address or start time.
const holdersQuery = `
SELECT pid, bool_and(key = ANY ($2::bigint[])) AS creating, coalesce(application_name, ''),
	concat_ws('@', usename, host(client_addr)), backend_start
FROM (
	SELECT pid, (classid::bigint << 32) | objid::bigint AS key FROM pg_locks
	WHERE locktype = 'advisory' AND objsubid = 1 AND granted AND mode = 'ExclusiveLock'
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
) held JOIN pg_stat_activity USING (pid)
WHERE key = ANY ($1::bigint[])
GROUP BY pid, application_name, usename, client_addr, backend_start
ORDER BY creating, backend_start, pid`

func (s *store) holders(ctx context.Context, conn *pgx.Conn) ([]holder, error) {
	keys := append(s.creationKeys(), s.nameKey())
	if row, err := s.rowID(ctx, conn); err != nil {
		return nil, err
	} else if row != nil {
		keys = append(keys, *row)
	}
	rows, _ := conn.Query(ctx, holdersQuery, keys, s.creationKeys()) // The rows carry any error.
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (h holder, err error) {
		var application string
		var started *time.Time
		err = row.Scan(&h.pid, &h.creating, &application, &h.info.Who, &started)
		if started != nil {
			h.info.Created = started.UTC()
		}
		h.info.ID = fmt.Sprintf("pg-session-%d", h.pid)
		h.info.Operation = cmp.Or(application, "an unnamed client")
		if h.creating {
			h.info.Operation += " creating a state in this database"
		}
		if ours, found := strings.CutPrefix(application, applicationPrefix); found {
			h.info.ID, h.info.Operation, _ = strings.Cut(ours, " ")
		}
		return h, err
	})
}

func (s *store) Locks(ctx context.Context) (locks []backend.HeldLock, err error) {
	var holders []holder
	err = s.withConnection(ctx, queryLimit, func(ctx context.Context, conn *pgx.Conn) (err error) {
		holders, err = s.holders(ctx, conn)
		return err
	})
	for _, h := range holders {
		kind := "advisory lock"
		if h.creating {
			kind = "advisory lock for creating any state"
		}
		locks = append(locks, backend.HeldLock{
			ID: h.info.ID, Kind: kind, Holder: &h.info, Liveness: backend.Alive,
			Evidence: fmt.Sprintf("PostgreSQL session %d is connected, and the lock ends with it", h.pid),
		})
	}
	return locks, err
}

// Release ends the holder's database session, which is the only way to free its advisory locks.
func (s *store) Release(ctx context.Context, id string) error {
	found := false
	err := s.withConnection(ctx, queryLimit, func(ctx context.Context, conn *pgx.Conn) error {
		for { // The session ends some time after the signal.
			holders, err := s.holders(ctx, conn)
			i := slices.IndexFunc(holders, func(h holder) bool { return h.info.ID == id })
			if err != nil || i < 0 {
				return err
			}
			found = true
			if _, err := conn.Exec(ctx, "SELECT pg_terminate_backend($1::int)", holders[i].pid); err != nil {
				return err
			}
			if err := backoff.Pause(ctx, 20*time.Millisecond); err != nil {
				return err
			}
		}
	})
	if err == nil && !found {
		return backend.ErrNoSuchLock
	}
	return err
}
