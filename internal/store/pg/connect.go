package pg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	queryLimit    = 30 * time.Second
	transferLimit = 5 * time.Minute // for a statement that carries a state

	undefinedTable = "42P01"
)

// connect names the session, which is all that others can learn about a lock's holder.
func (t *table) connect(ctx context.Context, application string) (*pgx.Conn, error) {
	config := t.config.Copy()
	config.RuntimeParams["application_name"] = application
	return pgx.ConnectConfig(ctx, config)
}

func disconnect(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // The socket closes whatever the answer.
}

// withConnection runs work, which must be safe to repeat, on a connection of its own.
func (t *table) withConnection(ctx context.Context, limit time.Duration, work func(context.Context, *pgx.Conn) error) error {
	return t.retry(ctx, limit, func(ctx context.Context) error {
		conn, err := t.connect(ctx, "tfsurgeon")
		if err != nil {
			return err
		}
		defer disconnect(conn)
		return work(ctx, conn)
	})
}

// retry repeats try, with backoff, while the server cannot be reached.
func (t *table) retry(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	return backoff.Usual.Do(ctx, backend.Unreachable, func() error {
		limited, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return t.explain(try(limited))
	})
}

func sqlState(err error) string {
	if server := new(pgconn.PgError); errors.As(err, &server) {
		return server.Code
	}
	return ""
}

// explain wraps a failure of the client or server in its cause. Our own errors pass as they are.
func (t *table) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	var cause error
	var network net.Error
	advice := ""
	switch code := sqlState(err); {
	case strings.HasPrefix(code, "28"), code == "42501", code == "25006": // authorisation, privilege, read-only
		cause = backend.ErrDenied
	case code == "3D000", code == "3F000", code == undefinedTable: // database, schema, table
		cause = backend.ErrNoContainer
	case code == "57014", code == "55P03", errors.As(err, &network) && network.Timeout(): // statement_timeout, lock_timeout
		cause = backend.ErrTimeout
	case strings.HasPrefix(code, "08"), strings.HasPrefix(code, "57P"), code == "53300", // connection, shutdown, too many clients
		network != nil, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, pgconn.ErrConnClosed):
		cause = backend.ErrUnreachable
	case code == "22P05":
		cause = errors.New("the database's encoding cannot hold this state")
	case strings.Contains(err.Error(), "refused TLS"):
		cause = errors.New("the server does not offer TLS")
		advice = "; to connect without it, add sslmode=disable"
	case code != "", errors.As(err, new(*pgconn.ConnectError)):
		cause = errors.New("the request failed")
	default:
		return err
	}
	return fmt.Errorf("%s: %w: %s%s", t.location(backend.DefaultWorkspace), cause, strings.Join(strings.Fields(err.Error()), " "), advice)
}
