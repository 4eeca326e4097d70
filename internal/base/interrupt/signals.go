// Package interrupt turns signals into the end of a context, and lets that end a read of standard input.
package interrupt

import (
	"context"
	"math"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

type heedFromKey struct{}

// UntilSignal returns a context that ends on SIGINT, SIGTERM, SIGQUIT or SIGHUP. After that, all but the last end the process at once.
func UntilSignal(parent context.Context) (context.Context, context.CancelFunc) {
	heedFrom := new(atomic.Int64) // when SIGINT counts again, in Unix nanoseconds
	ctx, cancel := context.WithCancel(context.WithValue(parent, heedFromKey{}, heedFrom))
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGHUP)
	// A terminal that closes can send two, from the shell and from the kernel, and neither is a demand for haste.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	go func() {
		defer signal.Stop(signals)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case got := <-signals:
				if got != os.Interrupt || time.Now().UnixNano() >= heedFrom.Load() {
					cancel()
				}
			}
		}
	}()
	return ctx, cancel
}

// LeaveToChild keeps SIGINT from ending a context of UntilSignal while a child has the terminal, since ctrl+c is meant for that.
func LeaveToChild(ctx context.Context) (resume func()) {
	heedFrom, ok := ctx.Value(heedFromKey{}).(*atomic.Int64)
	if !ok {
		return func() {}
	}
	heedFrom.Store(math.MaxInt64)
	// The signal that ended the child may reach this process after the news of its end.
	return func() { heedFrom.Store(time.Now().Add(time.Second).UnixNano()) }
}
