package propose

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
)

// AskAboutUnread returns an engine.Options.ConfirmUnread that puts each question to a person once. It is nil if nobody is there.
func AskAboutUnread(ask consent.Asker) func(context.Context, string, string) (bool, error) {
	if ask == nil {
		return nil
	}
	answers := map[string]bool{}
	return func(ctx context.Context, address, risk string) (bool, error) {
		stake := fmt.Sprintf("%s: %s.", address, risk)
		if answer, asked := answers[stake]; asked {
			return answer, nil
		}
		answer, err := ask(ctx, consent.Choice{Stake: stake, Question: "Adopt it all the same?"})
		answers[stake] = answer
		return answer, err
	}
}

// UnreadAnswers accept the values for which objects were refused, and no others.
func UnreadAnswers(objects []engine.Object) []hint.Choice {
	var answers []hint.Choice
	for _, o := range objects {
		if !errors.Is(o.Err, engine.ErrUnread) {
			continue
		}
		for _, path := range o.Unread {
			if len(objects) > 1 {
				path = o.Address + "." + path
			}
			answer := hint.AllowUnreadValue.To(path)
			if !slices.Contains(answers, answer) {
				answers = append(answers, answer)
			}
		}
	}
	return answers
}
