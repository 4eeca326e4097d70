package movefinder

import (
	"encoding/json"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Each create is compared with at most mostCompared destroys, and the nearest mostShown are reported.
const mostCompared, mostShown = 12, 3

func (s *search) remainder(t *table) Remainder {
	r := Remainder{Type: t.destroys[0].addr.Type, Destroys: addresses(t.destroys)}
	labelled := byLabel(t.destroys)
	for _, c := range t.classes {
		r.Creates = append(r.Creates, addresses(c.creates)...)
		var open []*object
		for _, o := range c.creates {
			if reason, ok := s.contradictions[o.addr]; ok {
				r.Reasons = append(r.Reasons, reason)
			} else {
				open = append(open, o)
			}
		}
		switch {
		case len(open) == 0:
		case len(c.fits) == 0:
			for _, o := range open {
				r.Reasons = append(r.Reasons, s.nearest(t, c, o, labelled[o.label()])...)
			}
		case c.evidence == 0:
			r.Reasons = append(r.Reasons, Reason{Cause: NoEvidence, From: addresses(c.fits), To: addresses(open)})
		default:
			r.Reasons = append(r.Reasons, Reason{Cause: Tie, From: addresses(c.fits), To: addresses(open)})
		}
	}
	return r
}

// nearest says how a create differs from the destroys that share its name or its rarest values.
func (s *search) nearest(t *table, c *class, create *object, namesakes []*object) (reasons []Reason) {
	var pool []*object
	add := func(objects []*object, limit int) {
		for _, o := range objects[:min(len(objects), limit)] {
			if len(pool) < mostCompared && !slices.Contains(pool, o) {
				pool = append(pool, o)
			}
		}
	}
	add(namesakes, mostShown)
	for _, fact := range c.facts {
		add(t.byFact[fact], mostCompared)
	}
	add(t.destroys, mostCompared)
	conflicts := map[*object][]gap{}
	for _, o := range pool {
		conflicts[o] = slices.DeleteFunc(t.gaps(o, create), func(g gap) bool { return !g.conflicts() })
	}
	slices.SortStableFunc(pool, func(a, b *object) int { return len(conflicts[a]) - len(conflicts[b]) })
	for _, o := range pool[:min(len(pool), mostShown)] {
		reasons = append(reasons, Reason{
			Cause: Differs, From: []string{o.addr.String()}, To: []string{create.addr.String()},
			Differences: s.differences(s.stored[o.addr], conflicts[o]),
		})
	}
	return reasons
}

// differences masks both values where either is secret: one is often a small change to the other.
func (s *search) differences(stored statefile.Addr, gaps []gap) (all []Difference) {
	if len(gaps) == 0 {
		return nil
	}
	masker := s.Secrets.For(s.State.Object(statefile.Ref{Addr: stored}))
	for _, g := range gaps {
		d := Difference{Path: g.path.String(), Old: s.encode(g.old), New: s.encode(g.new)}
		if !s.Secrets.Reveal && (attr.AnyMarked(g.oldMarks) || attr.AnyMarked(g.newMarks) || masker.Sensitive(g.path, d.Old) || masker.Sensitive(g.path, d.New)) {
			d.Old = s.encode(secret.Mask)
			d.New = s.encode(secret.Mask)
		}
		if g.pending || g.unknown == true {
			d.New = nil
		}
		all = append(all, d)
	}
	return all
}

// encode hides a value that holds another object's secret.
func (s *search) encode(value any) json.RawMessage {
	raw, _ := json.Marshal(value) // Decoded JSON always encodes.
	text, ok := value.(string)
	if !ok {
		text = string(raw)
	}
	if s.Scrub != nil && s.Scrub(text) != text {
		raw, _ = json.Marshal(secret.Mask)
	}
	return raw
}

func addresses(objects []*object) []string {
	all := make([]string, len(objects))
	for i, o := range objects {
		all[i] = o.addr.String()
	}
	return all
}
