package proxy

import (
	"context"
	"sync/atomic"

	"google.golang.org/grpc/stats"
)

// connection is one provider instance of Terraform's, such as an alias. Each dials on its own.
type connection struct{ configured atomic.Pointer[instance] }

type connectionKey struct{}

func connectionOf(ctx context.Context) *connection {
	conn, _ := ctx.Value(connectionKey{}).(*connection) // TagConn gives every call one.
	return conn
}

// connections is the hook by which gRPC lets the calls of a connection share a value.
type connections struct{}

func (connections) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{})
}

func (connections) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (connections) HandleRPC(context.Context, stats.RPCStats)                       {}
func (connections) HandleConn(context.Context, stats.ConnStats)                     {}
