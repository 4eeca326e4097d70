package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/locks"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
)

type lockRow struct {
	origin
	locks.Lock
}

func lockSet(ctx context.Context, f *factory) error {
	var held, unstated atomic.Int64
	_, err := searchSet(ctx, f, rowSource[lockRow]{
		result: func(f *factory, rows []lockRow, coverage session.Coverage) error {
			return f.result(struct {
				Locks    []lockRow        `json:"locks"`
				Coverage session.Coverage `json:"coverage"`
			}{rows, coverage})
		},
		done:    "Looked at",
		columns: []string{"id", "kind", "who", "operation", "created", "liveness", "leftover"},
		cells:   lockRow.Cells,
		find: func(ctx context.Context, sess *session.Session, m stateset.Member, text io.Writer) (rows []lockRow, err error) {
			found, err := locks.OfMember(ctx, sess, m)
			if errors.Is(err, backend.ErrLockingUnstated) {
				unstated.Add(1) // It is said once for the whole set.
				return nil, nil
			}
			if err != nil {
				return nil, err
			}
			if found.Held() {
				held.Add(1)
			}
			for _, lock := range found.Report().Locks {
				rows = append(rows, lockRow{originOf(m), lock})
			}
			if text != nil && len(rows) > 0 {
				err = found.Print(text)
				fmt.Fprintln(text)
			}
			return rows, err
		},
	})
	if count := int(unstated.Load()); count > 0 {
		err = errors.Join(err, fmt.Errorf("%s may be locked too, since the pattern does not say how they are locked. Add the backend block's lock settings to its query, such as use_lockfile=true or dynamodb_table=NAME",
			termtext.Count(count, "state")))
	}
	if held.Load() > 0 {
		return errkind.Transient.Mark(cmp.Or(err, errFindings))
	}
	return err
}
