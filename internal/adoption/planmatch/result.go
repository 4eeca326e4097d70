package planmatch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Result says what became of every planned create. Only Requests can hold a secret.
type Result struct {
	Matches   []Pair      `json:"matches"`
	Remaining []Remainder `json:"remaining"`
	// Rounds is the number of times that matches were adopted into the candidate.
	Rounds int `json:"rounds"`
	// Requests adopt the Matches, parents first.
	Requests []engine.Request `json:"-"`
	// Unplanned, unless nil, is why the last plan failed. The creates that it did not reach were not looked for.
	Unplanned error `json:"-"`
	// Twins has, by a match's address, the unmanaged objects that fit it too. Only Request.Interrupted asks for it.
	Twins map[string][]Candidate `json:"-"`
	// Assumed has, by a match's address, the unknown inputs under which the apply could have made another object than the match.
	// Only Request.Interrupted asks for it.
	Assumed map[string][]tfconfig.Input `json:"-"`
}

// InferredTypes are the types of the matches that no log vouches for, and so that another state's object could be taken for.
func (r *Result) InferredTypes() []string {
	var types []string
	for _, match := range r.Matches {
		addr, _ := statefile.ParseAddr(match.Address) // It was printed from one.
		if !match.Logged && !slices.Contains(types, addr.Type) {
			types = append(types, addr.Type)
		}
	}
	return types
}

// WhyNone is the error of a search for one address that has found nothing.
func (r *Result) WhyNone(addr statefile.Addr) error {
	switch {
	case r.Unplanned != nil:
		return r.Unplanned
	case len(r.Remaining) == 0:
		return fmt.Errorf("the plan does not create %s: the state has it already, or no block describes it. Without a block, give the object's ID too", addr)
	}
	return fmt.Errorf("no object was found for %s. If there is one, give its ID too", addr)
}

// Candidate is an object as a person is shown it.
type Candidate struct {
	ID       string          `json:"id,omitempty"`
	Identity json.RawMessage `json:"identity,omitempty"` // only if there is no ID
	// Label is what the provider calls it, if that is more than its ID.
	Label    string `json:"label,omitempty"`
	Excluded string `json:"excluded,omitempty"`
	// Suffix follows ID in an import, to say where the object is.
	Suffix string `json:"-"`
}

// Name is the ID, or else the identity.
func (c Candidate) Name() string { return cmp.Or(c.ID, string(c.Identity)) }

// Pair is a create and the object that it is.
type Pair struct {
	Address string `json:"address"`
	Candidate
	Evidence []Evidence `json:"evidence"`
	// Logged means that the apply's log says it made this object.
	Logged bool `json:"-"`
}

// Remainder is a create that an apply would still make.
type Remainder struct {
	Address string `json:"address"`
	Cause   Cause  `json:"cause"`
	Reason  string `json:"reason"`
	// Candidates are the first few of Total objects that the cause is about.
	Candidates []Candidate `json:"candidates,omitempty"`
	Total      int         `json:"total_candidates,omitempty"`
	Evidence   []Evidence  `json:"evidence,omitempty"`
	// ListFailed means that its type has a list, and that the list failed.
	ListFailed bool `json:"list_failed,omitempty"`
	// Refusal is adoption's own account, for Refused.
	Refusal *engine.Object `json:"-"`
	// Unmade means that the search showed its object not to exist. Only Request.Interrupted asks for it.
	Unmade bool `json:"-"`
}

// NeedsPerson reports whether a choice would settle it.
func (r Remainder) NeedsPerson() bool { return r.Cause == Tie || r.Cause == Weak }

func (s *search) result(rounds int) *Result {
	result := &Result{Matches: []Pair{}, Remaining: []Remainder{}, Rounds: rounds, Requests: s.requests(), Unplanned: s.unplanned}
	for _, p := range s.pairs {
		candidate := s.candidateOf(p.Create, p.Objects[0])
		if p.refusal == nil {
			result.Matches = append(result.Matches, Pair{p.Create.Address, candidate, p.Evidence, p.Create.Logged})
			continue
		}
		candidate.Excluded = ""
		result.Remaining = append(result.Remaining, p.remainder(candidate))
	}
	for i := range result.Matches {
		result.Matches[i].Excluded = "" // It is this very pair that excludes it now.
	}
	for _, outcome := range s.sought() {
		result.Remaining = append(result.Remaining, s.remainder(outcome))
	}
	for _, p := range s.creates {
		if s.occupied(p) && s.seeks(p.Address) {
			result.Remaining = append(result.Remaining, Remainder{
				Address: p.Address, Cause: Occupied, Reason: "the state has an entry here whose object is gone; forget it with `tfsurgeon rm` to look for another",
			})
		}
	}
	slices.SortFunc(result.Remaining, func(a, b Remainder) int { return strings.Compare(a.Address, b.Address) })
	return result
}

// remainder accounts for a pair that could not be adopted.
func (p *pair) remainder(candidate Candidate) Remainder {
	r := Remainder{Address: p.Create.Address, Candidates: []Candidate{candidate}, Total: 1}
	switch {
	case p.isDisproved():
		return Remainder{Address: r.Address, Cause: Unseen, Reason: "its type cannot be listed, and the provider cannot confirm an object with its " + p.Create.ProbedBy}
	case p.isAnother():
		r.Cause = Absent
		r.Reason = "no object fits it; the nearest, " + candidate.Name() + ", would have to be replaced"
	default:
		r.Cause = Refused
		r.Reason = candidate.Name() + " matches it, and could not be adopted"
		r.Evidence = p.Evidence
		r.Refusal = p.refusal
	}
	return r
}

func (s *search) candidateOf(create *Create, o *Object) Candidate {
	c := Candidate{ID: o.ID, Excluded: o.Excluded, Suffix: o.importSuffix()}
	if o.ID == "" {
		c.Identity = o.Identity
	}
	if label := strings.TrimSuffix(s.labels[o], " ("+o.ID+")"); label != o.ID {
		c.Label = label
	}
	for name, sensitive := range create.Sensitive {
		if !sensitive || s.Adopt.ShowSensitive {
			continue
		}
		eachFact(name, create.Values[name], func(f fact) {
			if strings.Contains(c.Label, f.text) {
				c.Label = ""
			}
			if _, isText := create.Values[name].(string); isText && strings.Contains(c.Name(), f.text) {
				c.ID = secret.Mask
				c.Identity = nil
			}
		})
	}
	return c
}

func (s *search) remainder(outcome Outcome) Remainder {
	p := s.byAddress[outcome.Create.Address]
	r := Remainder{Address: p.Address, Cause: outcome.Cause, Evidence: outcome.Evidence, Total: len(outcome.Objects)}
	for _, o := range outcome.Objects[:min(r.Total, shown)] {
		r.Candidates = append(r.Candidates, s.candidateOf(p.Create, o))
	}
	switch gap := s.unlisted(p); {
	case r.Cause == Waiting:
		r.Reason = "it waits for " + strings.Join(p.Pending, ", ") + ", which will be known only after an apply"
		r.Candidates = nil
		r.Total = 0
	case r.Cause == Tie && r.Total > 1:
		r.Reason = strconv.Itoa(r.Total) + " objects fit it"
	case r.Cause == Tie:
		r.Reason = "the one object that fits it also fits " + strings.Join(outcome.Rivals, ", ")
	case r.Cause == Weak && outcome.Near:
		r.Reason = "one object nearly fits it, and too little shows that it is the same"
	case r.Cause == Weak && gap != "":
		r.Reason = "one object fits it, but there may be others, since " + gap
	case r.Cause == Weak && s.asked[p.Address] && slices.ContainsFunc(r.Evidence, func(e Evidence) bool { return e.Basis != ByValues }):
		r.Reason = "one object is left that fits it, and you did not choose it"
	case r.Cause == Weak:
		r.Reason = "one object fits it, but no ID, unique name, tag or managed parent bears that out"
	case r.Cause == Excluded:
		r.Reason = fmt.Sprintf("%s fits it, but %s", r.Candidates[0].Name(), r.Candidates[0].Excluded)
	case p.stateOnly && r.Cause == Absent:
		r.Reason = "its objects exist only in a state"
	case gap != "" && s.isAbsent(p) && s.Interrupted == nil:
		r.Reason = s.probeAccount(p)
		r.Candidates = nil
		r.Total = 0
	case gap != "":
		r.Cause = Unseen
		r.Reason = gap + "; " + s.probeAccount(p)
		r.Candidates = nil
		r.Total = 0
		r.ListFailed = s.failed[p.Kind]
	case r.Total > 0:
		r.Reason = fmt.Sprintf("no object fits it; the nearest, %s, differs in %s", r.Candidates[0].Name(), strings.Join(outcome.Differing, ", "))
	default:
		r.Reason = "no object fits it"
	}
	return r
}
