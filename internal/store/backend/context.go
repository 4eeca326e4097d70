package backend

import (
	"context"
	"errors"
	"time"
)

const (
	lingerTime   = 5 * time.Second
	cleanUpLimit = time.Minute
)

// Detach returns a context for cleaning up, which has to happen after Ctrl-C too.
func Detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanUpLimit)
}

// WithGrace returns a context that ends a little after ctx. A request for a lock needs one:
// cut off at once, it could reach the server after the check that it had not.
func WithGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(lingerTime, cancel) })
	return lingering, func() { stop(); cancel() }
}

// UnlockIfCancelled returns a session that was just taken, unless ctx ended meanwhile, in which case it unlocks.
func UnlockIfCancelled(ctx context.Context, session Session) (Session, error) {
	if err := ctx.Err(); err != nil {
		return nil, errors.Join(err, session.Unlock(ctx))
	}
	return session, nil
}
