package planmatch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// probesAtOnce is Terraform's own default.
const probesAtOnce = 10

// probeKey is a create with its values. A later plan may know more of them.
type probeKey struct {
	address string
	values  [sha256.Size]byte
}

func (p *planned) probeKey() probeKey { return probeKey{p.Address, sha256.Sum256(p.subject.Values)} }

// probeAll looks, by IDs made of their own values, for the objects of the creates that no listing covers.
func (s *search) probeAll(ctx context.Context) error {
	byProvider := map[string][]*planned{}
	for _, outcome := range s.match() {
		p := s.byAddress[outcome.Create.Address]
		_, tried := s.probed[p.probeKey()]
		isCovered := s.unlisted(p) == "" && !s.mayBeListedElsewhere(p, outcome)
		if !tried && !isCovered && !named(outcome) && !p.stateOnly && p.unplaced == "" && s.seeks(p.Address) {
			byProvider[p.Provider] = append(byProvider[p.Provider], p)
		}
	}
	var indirect []*planned
	for _, ref := range sortedKeys(byProvider) {
		if !byProvider[ref][0].listable || !s.probeDirectly(ctx, ref, byProvider[ref]) {
			indirect = append(indirect, byProvider[ref]...)
		}
	}
	if err := cmp.Or(ctx.Err(), s.probeByPlans(ctx, indirect)); err != nil {
		return err
	}
	for _, p := range s.creates {
		if result := s.probed[p.probeKey()]; result.Found() && p.ID == "" {
			p.ID = cmp.Or(result.ID, spell(valuesOf(result)["id"]))
			p.ProbedBy = result.By
		}
	}
	return nil
}

// probeDirectly reports false if the provider cannot be called.
func (s *search) probeDirectly(ctx context.Context, ref string, creates []*planned) bool {
	provider, err := s.runner.Connect(ctx, tfrun.StateToPlan(s.candidate), ref)
	if err != nil {
		return false // The plans that take its place will say what is wrong.
	}
	finder := importid.NewFinder(provider)
	results := make([]importid.Result, len(creates))
	var group errgroup.Group
	group.SetLimit(probesAtOnce)
	for i, p := range creates {
		group.Go(func() error {
			results[i] = finder.Search(ctx, p.subject)
			return nil
		})
	}
	_ = group.Wait() // Each result has its own error.
	for i, p := range creates {
		s.noteProbe(p, results[i])
	}
	return true
}

func (s *search) noteProbe(p *planned, result importid.Result) {
	s.probed[p.probeKey()] = result
	if result.Found() {
		o := &Object{Kind: p.Kind, ID: result.ID, Identity: result.Object.Identity, Values: valuesOf(result)}
		if id := spell(o.Values["id"]); id != "" && strings.HasPrefix(result.ID, id) && strings.HasSuffix(id, ".") {
			o.Values["id"] = result.ID // The importer has left the object's own name out, so its siblings have the same.
		}
		s.addProbed(o)
	}
}

func valuesOf(result importid.Result) Values { return asMap(attr.Decoded(result.Object.Attributes)) }

// isAbsent reports that p's object was looked for by the very ID that it would have.
func (s *search) isAbsent(p *planned) bool { return s.probed[p.probeKey()].Absent }

// probeAccount says what came of the search for an ID.
func (s *search) probeAccount(p *planned) string {
	result := s.probed[p.probeKey()]
	switch {
	case result.Err != nil:
		summary, _, _ := strings.Cut(result.Err.Error(), "\n")
		return fmt.Sprintf("an import by its %s failed (%s)", result.By, summary)
	case result.By != "":
		return fmt.Sprintf("an import by its %s found nothing", result.By)
	case p.subject.Schema != nil && len(p.subject.Candidates()) > 0 && !s.binary.AtLeast("1.5.0"):
		return "trying its name as an import ID needs Terraform 1.5 or later"
	}
	return "no planned value could serve as its import ID"
}

// isDisproved reports a refusal which shows that a probe's find was no object, or nothing that can be confirmed to be one.
func (p *pair) isDisproved() bool {
	if p.refusal == nil || p.Create.ProbedBy == "" {
		return false
	}
	unconfirmedSkeleton := errors.Is(p.refusal.Err, engine.ErrUnverified) && p.refusal.Method == engine.ModeSkeleton
	return unconfirmedSkeleton || errors.Is(p.refusal.Err, engine.ErrNotFound)
}

// isAnother reports a near match that only a replacement would settle. Nothing else showed it to be the block's object.
func (p *pair) isAnother() bool {
	return p.Near && p.refusal != nil && slices.ContainsFunc(p.refusal.Differences, func(d report.Difference) bool { return d.Replaces })
}
