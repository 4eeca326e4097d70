package propose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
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

// unreadAnswers accept the values for which objects were refused, and no others.
func unreadAnswers(objects []engine.Object) []hint.Choice {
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

// AskAboutUpdates returns an engine.Options.ConfirmUpdate that puts each question to a person once. It is nil if nobody is there.
func AskAboutUpdates(ask consent.Asker) func(context.Context, []engine.Object) (bool, error) {
	if ask == nil {
		return nil
	}
	answers := map[string]bool{}
	return func(ctx context.Context, alike []engine.Object) (bool, error) {
		var stake strings.Builder
		fmt.Fprintf(&stake, "The next apply would update %s in place:\n", termtext.Count(len(alike), "object"))
		printUpdates(&stake, alike)
		if answer, asked := answers[stake.String()]; asked {
			return answer, nil
		}
		answer, err := ask(ctx, consent.Choice{Stake: strings.TrimSuffix(stake.String(), "\n"), Question: "Adopt with that update pending?"})
		answers[stake.String()] = answer
		return answer, err
	}
}

// mostUpdatesNamed keeps a command short enough to read.
const mostUpdatesNamed = 12

// updateAnswers accept the updates for which objects were refused. A key of a map is named by itself, so that no other passes.
func updateAnswers(objects []engine.Object) (answers []hint.Choice) {
	for _, o := range objects {
		for _, path := range o.Unaccepted {
			if answer := hint.AllowUpdate.To(path); !slices.Contains(answers, answer) {
				answers = append(answers, answer)
			}
		}
	}
	if len(answers) > mostUpdatesNamed {
		return []hint.Choice{hint.AllowUpdate.To("*")}
	}
	return answers
}

// Answers are the settings that accept what objects were refused for.
func Answers(objects []engine.Object) []hint.Choice {
	return append(updateAnswers(objects), unreadAnswers(objects)...)
}
