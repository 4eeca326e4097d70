package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// Checker makes checks that end in a Result, whatever goes wrong.
type Checker struct {
	Scope verify.Scope
	// Timeout bounds one check.
	Timeout time.Duration
}

// Check plans the state that find leads to.
func (c Checker) Check(ctx context.Context, sess *session.Session, find func(context.Context) (locate.Target, error)) Result {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var result Result
	target, err := find(ctx)
	if err == nil {
		read := func() ([]byte, error) {
			state, err := sess.ReadState(ctx, target)
			if err != nil {
				return nil, err
			}
			return state.Text(), nil
		}
		result, err = Check(ctx, target.Store, read, sess.Runner(target), c.Scope)
	}
	switch {
	case err == nil:
		return result
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Result{Status: Failed, Message: fmt.Sprintf("the check took more than %s; raise --timeout if it needs longer", c.Timeout)}
	}
	return Result{Status: Failed, Message: sess.Describe(ctx, err)}
}
