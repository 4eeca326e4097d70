// Package fault lets a test crash or fail a write at a named step. Outside tests
// no hook is set and nothing happens.
package fault

import "context"

// Hook is called at each step. An error makes that step fail.
type Hook func(step string) error

type hookKey struct{}

// With returns a context whose writes call hook.
func With(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

// At announces that a step is about to begin.
func At(ctx context.Context, step string) error {
	if hook, ok := ctx.Value(hookKey{}).(Hook); ok {
		return hook(step)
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
		if err := At(ctx, step.Name); err != nil {
			return err
		}
		if err := step.Do(); err != nil {
			return err
		}
	}
	return nil
}
