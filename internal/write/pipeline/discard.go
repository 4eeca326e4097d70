package pipeline

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Losses returns what a side's stored state, damaged or not, has and result lacks. A nil result loses nothing.
func (w *Write) Losses(side *txn.Side, result *statefile.State) []loss.Loss {
	if result == nil || len(side.Stored) == 0 {
		return nil
	}
	policy := w.Session.Secrets(side.Target)
	stored, err := w.State(side)
	if err != nil {
		return loss.FromDamaged(side.Stored, result, policy)
	}
	return loss.Between(stored, result, policy)
}

// ConsentToLose asks about losses that the user has not named. A dry run only says what the real one will need.
func (w *Write) ConsentToLose(ctx context.Context, action string, losses []loss.Loss) error {
	if len(losses) == 0 {
		return nil
	}
	choice := loss.Choice(action, losses)
	if w.DryRun {
		w.Note(action+" would lose stored objects or secrets.", w.Session.Hintf("To write it, agree at the terminal or add: %s", choice.Answers))
		return nil
	}
	return w.Ask.Get(ctx, choice)
}
