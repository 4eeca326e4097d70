package migrate

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// occupantLosses returns what the destination has and the source lacks.
func occupantLosses(c *txn.Copy) []loss.Loss {
	source, err := c.Source.State()
	if err != nil {
		source = statefile.New() // Ciphertext cannot be shown to hold anything.
	}
	occupant, err := c.Destination.State()
	if err != nil {
		return loss.FromDamaged(c.Destination.Stored, source, secret.Policy{})
	}
	return loss.Between(occupant, source, secret.Policy{})
}

// consentToLosses asks about each destination that would lose something which the user has not named.
func (m *Migration) consentToLosses(ctx context.Context) error {
	for _, step := range m.Steps {
		losses := m.opts.Discards.Unnamed(step.losses)
		if len(losses) == 0 {
			continue
		}
		choice := loss.Choice("Overwriting "+step.Destination.Store.Location(), losses)
		answer := render.Command(choice.Flags...)
		if m.opts.InScript {
			var quoted []string
			for _, address := range loss.Addresses(losses) {
				quoted = append(quoted, strconv.Quote(address))
			}
			answer = fmt.Sprintf("discard = [%s]", strings.Join(quoted, ", "))
			choice.Flags = nil
		}
		if m.opts.Txn.DryRun {
			m.warn(choice.Stake + "\nTo write it, add: " + answer)
			continue
		}
		if m.opts.InScript {
			choice.Stake += "\nIf you mean that, add to the script: " + answer
		}
		if err := m.opts.Ask.Get(ctx, choice); err != nil {
			return err
		}
	}
	return nil
}
