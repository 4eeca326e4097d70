package merge

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Answers settle conflicts: first Keep, then Rest, then Ask.
type Answers struct {
	// Keep has the side to keep for each address.
	Keep map[string]diff.Side
	// Rest, unless it is "", settles all others.
	Rest diff.Side
	// Ask, unless it is nil, puts a conflict to a person. The answer "" leaves it open.
	Ask func(context.Context, Conflict) (diff.Side, error)
}

// chooser gives out the Answers, and remembers which conflicts they settled.
type chooser struct {
	Answers
	policy secret.Policy
	unused map[string]diff.Side
	err    error
	// named are our objects whose conflict got an answer of its own, and swept those that Rest settled.
	named, swept map[statefile.Ref]bool
}

func newChooser(answers Answers, policy secret.Policy) *chooser {
	return &chooser{
		Answers: answers, policy: policy, unused: maps.Clone(answers.Keep),
		named: map[statefile.Ref]bool{}, swept: map[statefile.Ref]bool{},
	}
}

func (c *chooser) choose(ctx context.Context, conflict diff.Conflict) diff.Side {
	side := c.given(conflict)
	if c.err != nil {
		return ""
	}
	answered := c.named
	if side == "" && c.Rest == "" && c.Ask != nil {
		side, c.err = c.Ask(ctx, newConflict(conflict, c.policy))
	} else if side == "" {
		side = c.Rest
		answered = c.swept
	}
	if conflict.Ours != nil {
		answered[conflict.Ours.Ref()] = true
	}
	return side
}

// given returns what Keep says of a conflict, or "".
func (c *chooser) given(conflict diff.Conflict) diff.Side {
	var side diff.Side
	for _, address := range conflictAddresses(conflict) {
		given, ok := c.Keep[address]
		if !ok {
			continue
		}
		delete(c.unused, address)
		if !conflict.Allows(given) {
			c.err = fmt.Errorf("%s cannot keep both sides; choose ours or theirs", address)
		} else if side != "" && side != given {
			c.err = fmt.Errorf("the conflict at %s was given two answers", address)
		}
		side = given
	}
	return side
}

// unagreed leaves out the losses that were decided. Rest, or the other side's own removal since a
// proven base, decides about an object, which can be adopted again. It does not give up a secret.
func (c *chooser) unagreed(losses []loss.Loss, provenBase bool) []loss.Loss {
	return slices.DeleteFunc(losses, func(l loss.Loss) bool {
		if c.named[l.Ref] {
			return true
		}
		return l.Kind == loss.Object && (provenBase || c.swept[l.Ref])
	})
}

// checkUsed refuses an answer that met no conflict: with Rest, a typo would give up the wrong object.
func (c *chooser) checkUsed() error {
	if len(c.unused) == 0 {
		return nil
	}
	return fmt.Errorf("an answer names %s, where no conflict came up", termtext.Some(slices.Sorted(maps.Keys(c.unused)), 5))
}

// conflictAddresses are the one or two names that Keep knows a conflict by.
func conflictAddresses(c diff.Conflict) []string {
	var addresses []string
	for _, o := range []*statefile.Object{c.Ours, c.Theirs} {
		if o != nil {
			addresses = append(addresses, o.Ref().String())
		}
	}
	for _, output := range []*statefile.Output{c.OurOutput, c.TheirOutput} {
		if output != nil {
			addresses = append(addresses, "output."+output.Name)
		}
	}
	return slices.Compact(addresses)
}
