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
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// The arguments of some objects say only how they were made: every password of 24 characters has the same,
// and so have two jobs that are triggered by one database. Equal values then cannot tell a rename from
// one object that is retired and another that is new, and a wrong move hands on a value or skips a job.

// stakeOf says what a wrong move would cost if the match rests on settings alone. It is "" if the values are evidence.
func (s *search) stakeOf(m Match) Cause {
	o := s.State.Object(statefile.Ref{Addr: m.stored})
	switch {
	case identity.GeneratesSecret(m.stored):
		return Secret
	case identity.Generated(o), typefacts.Of(m.to.Type).Clock:
		return GeneratedValue
	case typefacts.Of(m.to.Type).Job && s.runsOnCreate[m.to]:
		return Provisioner
	}
	return ""
}

// vet drops each match on settings alone that neither further evidence nor the user bears out. Plan is the one with all
// the matches made. It reports whether it planned or dropped anything, after which the matches must be planned again.
func (s *search) vet(ctx context.Context, plan *tfplan.Plan) (stale bool, err error) {
	if s.GuessSecrets {
		return false, nil
	}
	var doubted []Match
	for _, rename := range s.unprovenRenames() {
		stale = true
		used, err := s.stillUsed(ctx, rename, plan)
		if err != nil {
			return false, err
		}
		if !used {
			doubted = append(doubted, rename...)
			continue
		}
		for _, m := range rename {
			s.vetted[m.pair] = true
		}
	}
	for _, m := range doubted {
		stake := s.stakeOf(m)
		err := s.Ask.Get(ctx, consent.Choice{
			Stake:    termtext.Line(fmt.Sprintf("%s has the same settings as %s, but nothing shows that it is a rename. A move would %s.", m.To, m.From, stake.Harm())),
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
		s.contradictions[m.to] = Reason{Cause: stake, From: []string{m.From}, To: []string{m.To}}
		s.matches = without(s.matches, m)
	}
	return stale, nil
}

// unprovenRenames returns the matches that need a plan to bear them out. The instances that keep their keys
// under one new block name stand or fall together, and cost one plan.
func (s *search) unprovenRenames() (renames [][]Match) {
	places := map[pair]int{}
	for _, m := range s.matches {
		if s.stakeOf(m) == "" || s.vetted[m.pair] || s.isNamed(m) || s.keepsItsName(m) || s.keepsItsBlock(m) {
			continue
		}
		rename := m.pair
		if m.from.Key == m.to.Key {
			rename = pair{m.from.Resource(), m.to.Resource()}
		}
		place, known := places[rename]
		if !known {
			place = len(renames)
			places[rename] = place
			renames = append(renames, nil)
		}
		renames[place] = append(renames[place], m)
	}
	return renames
}

// isNamed reports that the user has said to keep this object.
func (s *search) isNamed(m Match) bool {
	return slices.ContainsFunc(s.Reuse, func(addr statefile.Addr) bool { return addr.Contains(m.from) })
}

// keepsItsBlock reports an object, other than a secret, whose block has gone over to another kind of key,
// as from count to for_each. A key that only gives way to another of its kind may stand for something new.
func (s *search) keepsItsBlock(m Match) bool {
	return s.stakeOf(m) != Secret && m.from.Config() == m.to.Config() && keyKinds(m.from) != keyKinds(m.to)
}

// keyKinds has a letter for the key of each module on the way to addr, and for its own.
func keyKinds(addr statefile.Addr) string {
	var keys []statefile.Key
	for _, step := range addr.Module.Steps() {
		keys = append(keys, step.Key)
	}
	var kinds strings.Builder
	for _, key := range append(keys, addr.Key) {
		_, isNumber := key.Int()
		switch {
		case key.IsZero():
			kinds.WriteByte('-')
		case isNumber:
			kinds.WriteByte('n')
		default:
			kinds.WriteByte('s')
		}
	}
	return kinds.String()
}

// keepsItsName reports a resource that only changed modules. One module's "this" is not another's,
// so it must have gone into a module, come out of one, or moved with a neighbour whose values are evidence.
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
		return sameWay && other.round <= m.round && s.stakeOf(other) == ""
	})
}

// isWrapped reports that long is short with more modules around it, or inside it.
func isWrapped(short, long statefile.Module) bool {
	return short == "" || strings.HasPrefix(string(long), string(short)+".") || strings.HasSuffix(string(long), "."+string(short))
}

// stillUsed reports whether something that holds a value of the old objects now takes it from the new address.
// That resource or output is one that stays as it is with the moves, and would change without them.
func (s *search) stillUsed(ctx context.Context, rename []Match, withMove *tfplan.Plan) (bool, error) {
	withoutMove, err := s.Plan(ctx, MovesOf(s.State, without(s.matches, rename...)))
	if err != nil {
		return false, err
	}
	// What was matched later may have been matched by that value, and so proves nothing.
	noWitness := map[string]bool{}
	for _, other := range s.matches {
		noWitness[other.To] = other.round > rename[0].round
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

func without(matches []Match, unwanted ...Match) []Match {
	dropped := map[pair]bool{}
	for _, m := range unwanted {
		dropped[m.pair] = true
	}
	return slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return dropped[m.pair] })
}
