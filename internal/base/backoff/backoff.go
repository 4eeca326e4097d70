// Package backoff repeats what has failed, with pauses that grow.
package backoff

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// Policy says how often to try, and how long to pause. Each pause is about twice the one before.
type Policy struct {
	// Attempts counts the first too.
	Attempts       int
	First, Longest time.Duration
}

// Usual suits a request to a server that is briefly out of reach.
var Usual = Policy{Attempts: 4, First: 100 * time.Millisecond, Longest: 3 * time.Second}

// Delay is the pause after a failed attempt, counted from 0. Jitter keeps several clients from trying in step.
func (p Policy) Delay(attempt int) time.Duration {
	delay := p.First
	for i := 0; i < attempt && delay < p.Longest; i++ {
		delay *= 2
	}
	delay = min(delay, p.Longest)
	return delay + rand.N(delay/4+1)
}

// Delayer is an error from a server that has said when to come back.
type Delayer interface {
	error
	RetryAfter() time.Duration
}

// Do repeats try while its error mayPass. It returns the last error.
func (p Policy) Do(ctx context.Context, mayPass func(error) bool, try func() error) error {
	for attempt := 0; ; attempt++ {
		err := try()
		if err == nil || !mayPass(err) || attempt+1 >= p.Attempts {
			return err
		}
		delay := p.Delay(attempt)
		if delayer, ok := errors.AsType[Delayer](err); ok {
			delay = max(delay, min(delayer.RetryAfter(), p.Longest))
		}
		if ended := Pause(ctx, delay); ended != nil {
			return fmt.Errorf("%w, after %w", ended, err)
		}
	}
}

// Pause waits, and fails if ctx ends first.
func Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
