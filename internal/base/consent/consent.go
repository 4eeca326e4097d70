// Package consent is for the choices that --yes does not settle: those that could lose an object or
// the only copy of a value, claim the wrong object, or store as fact what nobody read.
package consent

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
)

// Choice is one such choice.
type Choice struct {
	// Stake says what could be lost, in whole sentences and with no secret.
	Stake string
	// Question is answered with yes or no at a terminal.
	Question string
	// Answers are the settings that say yes without a terminal.
	Answers []hint.Choice
}

// Asker puts a choice to a person. A nil Asker means that nobody is there.
type Asker func(ctx context.Context, choice Choice) (yes bool, err error)

// Get returns nil if a person agrees to the choice, and otherwise a *RefusedError.
func (ask Asker) Get(ctx context.Context, choice Choice) error {
	if ask == nil {
		return &RefusedError{Choice: choice}
	}
	yes, err := ask(ctx, choice)
	if err != nil {
		return err
	}
	if !yes {
		return &RefusedError{Choice: choice, Asked: true}
	}
	return nil
}

// RefusedError is a choice that nobody agreed to.
type RefusedError struct {
	Choice Choice
	// Asked means that a person read the stake and said no.
	Asked bool
}

func (e *RefusedError) Error() string {
	if e.Asked {
		return "not confirmed"
	}
	return e.Choice.Stake
}

// Hint says how to agree.
func (e *RefusedError) Hint(frontend hint.Frontend) string {
	if e.Asked || len(e.Choice.Answers) == 0 {
		return ""
	}
	return hint.Again(frontend, "If you mean that", e.Choice.Answers...)
}
