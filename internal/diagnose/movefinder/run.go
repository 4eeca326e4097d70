package movefinder

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request says what to infer moves for.
type Request struct {
	State *statefile.State
	// Plan plans State with the moves made. Its last call has the moves of the Result.
	Plan func(context.Context, []statefile.Move) (*tfplan.Plan, error)
	// Config tells which provider configuration a create would use. Without it, only the plan after a move can object.
	Config  *tfconfig.Config
	Ignores []Ignore
	// ByName settles ties by name and keys, once values settle nothing more.
	ByName bool
	// Reuse names the objects that the user says were renamed, where only their settings agree. Ask, which may be nil, is asked about the rest.
	Reuse []statefile.Addr
	Ask   consent.Asker
	// GuessSecrets pairs those on their settings alone. It is for a caller that moves nothing.
	GuessSecrets bool
	Secrets      secret.Policy
	// Scrub removes known secrets from text. It may be nil.
	Scrub func(string) string
}

type search struct {
	Request
	matches        []Match
	round          int
	stored         map[statefile.Addr]statefile.Addr // by the address in the plan
	refuted        map[pair]bool
	vetted         map[pair]bool             // matches on settings alone that were shown, or said, to be renames
	runsOnCreate   map[statefile.Addr]bool   // the creates that run a provisioner or an action
	contradictions map[statefile.Addr]Reason // by destination
}

// Run matches and plans in turn until nothing changes. It ends, because each round
// adds a match, vets one or refutes one, and a refuted pair is never tried again.
func Run(ctx context.Context, request Request) (*Result, error) {
	s := &search{
		Request:        request,
		stored:         map[statefile.Addr]statefile.Addr{},
		refuted:        map[pair]bool{},
		vetted:         map[pair]bool{},
		runsOnCreate:   map[statefile.Addr]bool{},
		contradictions: map[statefile.Addr]Reason{},
	}
	for ; ; s.round++ {
		plan, err := s.Plan(ctx, MovesOf(s.State, s.matches))
		if err != nil {
			return nil, err
		}
		if plan.JSON == nil {
			return nil, errors.New("inferring moves needs Terraform 0.12 or later, whose plans hold values")
		}
		blocks := blocksOf(plan.JSON.Config)
		destroys, creates := s.candidates(plan, blocks)
		tables := tabulate(destroys, creates, s.Ignores)
		// Moves are judged last: until its parent has moved too, a sound one plans a replacement.
		if s.add(tables, (*table).byValues, ByValues) || (s.ByName && s.add(tables, (*table).byName, ByName)) {
			continue
		}
		intended, dropped := s.judge(plan)
		if dropped {
			continue
		}
		stale, err := s.vet(ctx, plan)
		if err != nil {
			return nil, err
		}
		if stale {
			continue
		}
		result := &Result{Matches: append([]Match{}, s.matches...), Unmatched: []Remainder{}, declared: map[statefile.Addr]bool{}, intended: intended}
		slices.SortFunc(result.Matches, func(a, b Match) int { return a.from.Compare(b.from) })
		for addr := range blocks {
			result.declared[addr] = true
		}
		for _, t := range tables {
			result.Unmatched = append(result.Unmatched, s.remainder(t))
		}
		result.Retypes = findRetypes(destroys, creates)
		result.Shifts = findShifts(plan, blocks)
		return result, nil
	}
}

// MovesOf returns the moves that make matches in state. It takes each instance's deposed objects along.
func MovesOf(state *statefile.State, matches []Match) (moves []statefile.Move) {
	for _, m := range matches {
		for _, o := range state.Select(m.stored) {
			if o.Addr() == m.stored {
				moves = append(moves, statefile.Move{From: o.Ref(), To: statefile.Ref{Addr: m.to, Deposed: o.Ref().Deposed}})
			}
		}
	}
	return moves
}

func (s *search) add(tables []*table, find func(*table) []pair, evidence Evidence) (added bool) {
	for _, t := range tables {
		creates := t.createsByAddr()
		for _, p := range find(t) {
			if !s.refuted[p] {
				m := Match{From: p.from.String(), To: p.to.String(), Evidence: evidence, pair: p, stored: s.stored[p.from], round: s.round}
				m.Tainted = s.State.Object(statefile.Ref{Addr: m.stored}).Tainted()
				if evidence == ByValues {
					m.Agreeing = t.ignores.knownArguments(creates[p.to])
				}
				s.matches = append(s.matches, m)
				added = true
			}
		}
	}
	return added
}

// judge drops the matches that plan does not bear out, and returns the changes that the others account for.
func (s *search) judge(plan *tfplan.Plan) (intended map[string]tfplan.Kind, dropped bool) {
	changes := map[statefile.Addr]tfplan.Change{}
	for _, change := range plan.Changes {
		if isInstance(change) {
			changes[change.Addr] = change
		}
	}
	intended = map[string]tfplan.Kind{}
	var kept []Match
	for _, m := range s.matches {
		change := changes[m.to]
		gaps, sound := s.outcome(m, change)
		if m.Differences = s.differences(m.stored, gaps); sound {
			kept = append(kept, m)
			if change.Kind != "" {
				intended[change.Address] = change.Kind
			}
			continue
		}
		s.refuted[m.pair] = true
		dropped = true
		s.contradictions[m.to] = Reason{Cause: Contradicted, From: []string{m.From}, To: []string{m.To}, Planned: change.Kind, Differences: m.Differences}
	}
	s.matches = kept
	return intended, dropped
}

// outcome returns what the plan changes in a moved object, and whether the move can stand.
func (s *search) outcome(m Match, change tfplan.Change) (gaps []gap, sound bool) {
	switch change.Kind {
	case "", tfplan.KindSensitivityOnly:
		return nil, true
	case tfplan.KindUpdate, tfplan.KindReplace:
	default:
		return nil, false
	}
	gaps = ignores(s.Ignores).gaps(before(change), after(change))
	if change.Kind == tfplan.KindReplace {
		// All that the provider computes is unknown again, which tells nothing.
		gaps = slices.DeleteFunc(gaps, func(g gap) bool { return g.pending && !slices.Contains(change.ReplacePaths, g.path.String()) })
		return gaps, m.Tainted && !slices.ContainsFunc(gaps, gap.conflicts)
	}
	// An accepted update makes computed values unknown. Without one, an unknown value leaves the match unproven.
	explained := len(gaps) == 0 || slices.ContainsFunc(gaps, func(g gap) bool { return g.ignored })
	return gaps, explained && !slices.ContainsFunc(gaps, gap.conflicts)
}
