package movefinder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// A generated secret's arguments say only how it was made: every password of 24 characters has the same.
// So equal values cannot tell a rename from one secret that is retired and another that is new.

// publicValues are generated, and never serve as a secret.
var publicValues = []string{"random_pet", "random_integer", "random_shuffle", "time_static"}

func (s *search) isSecret(m Match) bool {
	o := s.State.Object(statefile.Ref{Addr: m.stored})
	return identity.Generated(o) && !slices.Contains(publicValues, m.stored.Type)
}

// vetSecrets drops each match of a secret that neither further evidence nor the user bears out. Plan is the one with all
// the matches made. It reports whether it planned or dropped anything, after which the matches must be planned again.
func (s *search) vetSecrets(ctx context.Context, plan *tfplan.Plan) (stale bool, err error) {
	if s.GuessSecrets {
		return false, nil
	}
	var doubted []Match
	for _, m := range s.matches {
		if !s.isSecret(m) || s.vetted[m.pair] || s.isNamed(m) || s.keepsItsName(m) {
			continue
		}
		stale = true
		used, err := s.stillUsed(ctx, m, plan)
		if err != nil {
			return false, err
		}
		if used {
			s.vetted[m.pair] = true
		} else {
			doubted = append(doubted, m)
		}
	}
	for _, m := range doubted {
		err := s.Ask.Get(ctx, consent.Choice{
			Stake: termtext.Line(fmt.Sprintf("%s has the same settings as %s, but nothing shows that it is a rename. Moving it gives the old secret to the new block.",
				m.To, m.From)),
			Question: "Is it a rename?",
		})
		if err == nil {
			s.vetted[m.pair] = true
			continue
		}
		if !errors.As(err, new(*consent.RefusedError)) {
			return false, err
		}
		s.refuted[m.pair] = true
		s.contradictions[m.to] = Reason{Cause: Secret, From: []string{m.From}, To: []string{m.To}}
		s.matches = without(s.matches, m)
	}
	return stale, nil
}

// isNamed reports that the user has said to keep this secret.
func (s *search) isNamed(m Match) bool {
	return slices.ContainsFunc(s.Reuse, func(addr statefile.Addr) bool { return addr.Contains(m.from) })
}

// keepsItsName reports a resource that only changed modules. One module's "this" is not another's,
// so it must have gone into a module, come out of one, or moved with a neighbour that is no secret.
func (s *search) keepsItsName(m Match) bool {
	from := object{addr: m.from}
	to := object{addr: m.to}
	if s.ByName && from.label() == to.label() {
		return true
	}
	if m.from.Name != m.to.Name || m.from.Key != m.to.Key {
		return false
	}
	if isWrapped(m.from.Module, m.to.Module) || isWrapped(m.to.Module, m.from.Module) {
		return true
	}
	return slices.ContainsFunc(s.matches, func(other Match) bool {
		sameWay := other.from.Module == m.from.Module && other.to.Module == m.to.Module
		return sameWay && other.round <= m.round && !identity.Generated(s.State.Object(statefile.Ref{Addr: other.stored}))
	})
}

// isWrapped reports that long is short with more modules around it, or inside it.
func isWrapped(short, long statefile.Module) bool {
	return short == "" || strings.HasPrefix(string(long), string(short)+".") || strings.HasSuffix(string(long), "."+string(short))
}

// stillUsed reports whether something that holds the old secret now takes it from the new address.
// That resource or output is one that stays as it is with the move, and would change without it.
func (s *search) stillUsed(ctx context.Context, m Match, withMove *tfplan.Plan) (bool, error) {
	withoutMove, err := s.Plan(ctx, s.movesOf(without(s.matches, m)))
	if err != nil {
		return false, err
	}
	// What was matched after the secret may have been matched by it, and so proves nothing.
	noWitness := map[string]bool{}
	for _, other := range s.matches {
		noWitness[other.To] = other.round > m.round
	}
	for _, change := range withMove.Changes {
		if change.Kind != tfplan.KindSensitivityOnly && change.Kind != tfplan.KindMove {
			noWitness[change.Address] = true
		}
	}
	for _, change := range withoutMove.Changes {
		rewritten := slices.Contains([]tfplan.Kind{tfplan.KindUpdate, tfplan.KindReplace, tfplan.KindOutputOnly}, change.Kind)
		if rewritten && !noWitness[change.Address] {
			return true, nil
		}
	}
	return false, nil
}

func without(matches []Match, m Match) []Match {
	return slices.DeleteFunc(slices.Clone(matches), func(other Match) bool { return other.pair == m.pair })
}
