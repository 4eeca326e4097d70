// Package fault lets a test crash or fail a write at a named step: in its own
// process through a Hook, and in the real program by having it pause there.
package fault

import (
	"context"
	"fmt"
	"os"
)

// PauseVar, set to 1, has a write print Paused and the name of each step on standard
// error, and wait for a line on standard input before it goes on.
const (
	PauseVar = "TFSURGEON_PAUSE_AT_STEPS"
	Paused   = "paused before "
)

// Hook is called at each step. An error makes that step fail.
type Hook func(step string) error

type hookKey struct{}

// With returns a context whose writes call hook.
func With(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

func announce(ctx context.Context, step string) error {
	if hook, ok := ctx.Value(hookKey{}).(Hook); ok {
		return hook(step)
	}
	if os.Getenv(PauseVar) == "1" {
		fmt.Fprintln(os.Stderr, Paused+step)
		_, _ = fmt.Scanln() // with no input left, it goes on at once
	}
	return nil
}

// Step is one named part of a write.
type Step struct {
	Name string
	Do   func() error
}

// Run announces and does each step in turn, until one fails.
func Run(ctx context.Context, steps ...Step) error {
	for _, step := range steps {
		if err := announce(ctx, step.Name); err != nil {
			return err
		}
		if err := step.Do(); err != nil {
			return err
		}
	}
	return nil
}
