package statecopy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// lossesOf returns what one side has and the one that is kept lacks.
func lossesOf(replaced, kept *txn.Side) []loss.Loss {
	result, err := kept.State()
	if err != nil {
		result = statefile.New() // Ciphertext cannot be shown to hold anything.
	}
	stored, err := replaced.State()
	if err != nil {
		return loss.FromDamaged(replaced.Stored, result, secret.Policy{})
	}
	return loss.Between(stored, result, secret.Policy{})
}

// question is a choice, and how a script answers it: by adding values to the list of that name.
type question struct {
	consent.Choice
	attribute string
	values    []string
}

// consentToLosses asks about each object and each protection that would be lost, and that the user has not named.
func (m *Migration) consentToLosses(ctx context.Context) error {
	questions := slices.Concat(m.questionsOnObjects(), m.questionOnProtections())
	if len(questions) == 0 {
		return nil
	}
	if m.opts.Ask != nil && !m.opts.Txn.DryRun {
		for _, q := range questions {
			if err := m.opts.Ask.Get(ctx, q.Choice); err != nil {
				return err
			}
		}
		return nil
	}
	// With nobody to ask, one refusal names all that is needed.
	var stakes []string
	var answers []hint.Choice
	for _, q := range questions {
		stakes = append(stakes, q.Stake)
		answers = append(answers, q.Answers...)
	}
	stake := strings.Join(stakes, "\n")
	switch {
	case m.opts.Txn.DryRun && m.opts.InScript:
		m.warn(stake + "\nTo write it, add: " + scriptAnswer(questions))
	case m.opts.Txn.DryRun:
		m.warn(stake + "\nTo write it, add: " + hint.Flags(answers...))
	case m.opts.InScript:
		return &consent.RefusedError{Choice: consent.Choice{Stake: stake + "\nIf you mean that, add to the script: " + scriptAnswer(questions)}}
	default:
		return &consent.RefusedError{Choice: consent.Choice{Stake: stake, Answers: answers}}
	}
	return nil
}

func scriptAnswer(questions []question) string {
	var attributes, lines []string
	quoted := map[string][]string{}
	for _, q := range questions {
		attributes = append(attributes, q.attribute)
		for _, value := range q.values {
			if text := tfconfig.Quote(value); !slices.Contains(quoted[q.attribute], text) {
				quoted[q.attribute] = append(quoted[q.attribute], text)
			}
		}
	}
	for _, attribute := range slices.Compact(attributes) {
		lines = append(lines, fmt.Sprintf("%s = [%s]", attribute, strings.Join(quoted[attribute], ", ")))
	}
	return strings.Join(lines, "\n")
}

func (m *Migration) questionsOnObjects() (questions []question) {
	for _, step := range m.Steps {
		losses := m.opts.Discards.Unnamed(step.losses)
		if len(losses) == 0 {
			continue
		}
		action := "Overwriting " + step.Destination.Store.Location()
		if step.Action == Ahead {
			action = "Retiring " + step.Source.Store.Location()
		}
		questions = append(questions, question{loss.Choice(action, losses), "discard", loss.Addresses(losses)})
	}
	return questions
}

// questionOnProtections is for a run that copies a state, or leads a root module to one.
func (m *Migration) questionOnProtections() []question {
	if !m.Copies() && !m.opts.WriteConfig {
		return nil
	}
	q := question{attribute: "drop_protections"}
	q.Stake = m.destination.Store.Location() + " would lack what protects the source:"
	q.Question = "Go without?"
	for _, dropped := range m.Dropped {
		if !slices.Contains(m.opts.DropProtections, dropped.Name) {
			q.Stake += fmt.Sprintf("\n  %s: %s.", dropped.Name, dropped.Reason)
			q.Answers = append(q.Answers, hint.DropProtection.To(dropped.Name))
			q.values = append(q.values, dropped.Name)
		}
	}
	if len(q.values) == 0 {
		return nil
	}
	return []question{q}
}
