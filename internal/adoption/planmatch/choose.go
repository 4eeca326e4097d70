package planmatch

import (
	"context"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// match judges the creates that have no pair.
func (s *search) match() []Outcome {
	var creates []*Create
	for _, p := range s.creates {
		if s.paired[p.Address] == nil && !s.occupied(p) {
			creates = append(creates, p.Create)
		}
	}
	objects := make([]*Object, len(s.objects))
	for i, f := range s.objects {
		objects[i] = f.Object
	}
	outcomes := Match(creates, objects)
	for i, outcome := range outcomes {
		// The only one seen may not be the only one there is, and one that a person passed over stays theirs to decide.
		address := outcome.Create.Address
		if outcome.Cause == "" && !named(outcome) && (s.asked[address] || s.unlisted(s.byAddress[address]) != "") {
			outcomes[i].Cause = Weak
		}
	}
	return outcomes
}

// seeks reports whether the search is for the create at an address.
func (s *search) seeks(address string) bool { return s.Only == nil || s.Only.String() == address }

func (s *search) sought() []Outcome {
	return slices.DeleteFunc(s.match(), func(outcome Outcome) bool { return !s.seeks(outcome.Create.Address) })
}

func named(outcome Outcome) bool {
	return slices.ContainsFunc(outcome.Evidence, func(e Evidence) bool { return e.Basis == ByID || e.Basis == ByName })
}

func (s *search) occupied(p *planned) bool { return s.State.Object(statefile.Ref{Addr: p.addr}) != nil }

// choose adds the best pairs to be had: those that are ready, or else those that a person picks,
// or else those that have a unique name and still wait for a value, so that a plan can say what is wrong.
func (s *search) choose(ctx context.Context) error {
	before := len(s.pairs)
	outcomes := s.sought()
	for _, outcome := range outcomes {
		if outcome.Cause == "" && len(outcome.Create.Pending) == 0 {
			s.accept(outcome)
		}
	}
	if len(s.pairs) == before && s.Ask != nil {
		if err := s.askAll(ctx); err != nil {
			return err
		}
	}
	if len(s.pairs) == before {
		for _, outcome := range outcomes {
			if outcome.Cause == "" {
				s.accept(outcome)
			}
		}
	}
	return nil
}

func (s *search) accept(outcome Outcome) {
	p := &pair{Outcome: outcome, planned: s.byAddress[outcome.Create.Address]}
	s.pairs = append(s.pairs, p)
	s.paired[p.Create.Address] = p
	s.taken[p.Objects[0].fingerprint()] = p.Create.Address
}

// askAll matches again after each answer, so that no object is offered once it is taken.
func (s *search) askAll(ctx context.Context) error {
	for {
		outcomes := s.sought()
		i := slices.IndexFunc(outcomes, func(o Outcome) bool { return !s.asked[o.Create.Address] && (o.Cause == Tie || o.Cause == Weak) })
		if i < 0 {
			return nil
		}
		outcome := outcomes[i]
		s.asked[outcome.Create.Address] = true
		choice, err := s.Ask(ctx, s.remainder(outcome))
		if err != nil {
			return err
		} else if choice >= 0 {
			outcome.Objects = outcome.Objects[choice : choice+1]
			outcome.Evidence = append(outcome.Evidence, Evidence{ByPerson, "you chose it"})
			s.accept(outcome)
			s.exclude()
		}
	}
}
