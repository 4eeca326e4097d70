package planmatch

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// audit adds what matters after an interrupted apply: which creates were surely not made, and which were made twice.
func (s *search) audit(result *Result) *Result {
	if s.Interrupted == nil {
		return result
	}
	strays := strays{all: map[string][]*Object{}, byText: map[strayKey]map[string][]*Object{}}
	var objects []*Object
	for _, f := range s.objects {
		if f.Excluded == "" && !f.Hearsay {
			objects = append(objects, f.Object)
			strays.all[f.Type] = append(strays.all[f.Type], f.Object)
		}
	}
	result.Twins = s.twins(objects)
	result.Assumed = s.assumedInputs(strays)
	// An old object that fits is not this run's, but may be an earlier one's.
	old := map[string]bool{}
	for _, outcome := range s.match() {
		old[outcome.Create.Address] = outcome.Cause == Excluded &&
			slices.ContainsFunc(outcome.Objects, func(o *Object) bool { return o.Excluded == s.Interrupted.predates(o) })
	}
	for i := range result.Remaining {
		r := &result.Remaining[i]
		p := s.byAddress[r.Address]
		searched := (r.Cause == Absent && r.Total == 0) || (r.Cause == Excluded && !old[r.Address])
		if !searched || s.unlisted(p) != "" || s.Interrupted.IDs[r.Address] != "" {
			continue
		}
		o := strays.possible(p.Type, p.steadyValues())
		if o != nil {
			r.Reason += "; " + s.candidateOf(p.Create, o).Name() + " may be it, since no fixed value rules it out"
			continue
		}
		certain, inputs := s.Interrupted.certainValues(p)
		o = strays.possible(p.Type, certain)
		// Under another value, the object could be in a region that was not listed.
		movable := slices.ContainsFunc(sortedKeys(p.within), func(name string) bool { return certain[name] == nil })
		switch {
		case o != nil:
			r.Reason += "; " + s.candidateOf(p.Create, o).Name() + " may be it, if the apply had another value for " + anyOf(inputs)
		case movable && len(inputs) > 0:
			r.Reason += "; it may be elsewhere, if the apply had another value for " + anyOf(inputs)
		default:
			r.Unmade = true
		}
	}
	s.markUnmadeChildren(result.Remaining)
	return result
}

// assumedInputs finds the matches that are the only candidates only under this run's variables.
func (s *search) assumedInputs(strays strays) map[string][]tfconfig.Input {
	assumed := map[string][]tfconfig.Input{}
	for _, match := range s.pairs {
		p := match.planned
		if match.refusal != nil || p.Logged {
			continue
		}
		certain, inputs := s.Interrupted.certainValues(p)
		hasRival := s.unlisted(p) != "" || strays.possible(p.Type, certain) != nil
		if len(inputs) > 0 && hasRival {
			assumed[p.Address] = inputs
		}
	}
	return assumed
}

// twins matches the adopted creates once more, against what is left.
func (s *search) twins(unclaimed []*Object) map[string][]Candidate {
	var creates []*Create
	for _, p := range s.pairs {
		if p.refusal == nil {
			create := *p.Create
			create.ID = ""
			creates = append(creates, &create)
		}
	}
	twins := map[string][]Candidate{}
	for _, outcome := range Match(creates, unclaimed) {
		if outcome.Cause == "" || outcome.Cause == Tie || outcome.Cause == Weak {
			for _, o := range outcome.Objects[:min(len(outcome.Objects), shown)] {
				twins[outcome.Create.Address] = append(twins[outcome.Create.Address], s.candidateOf(outcome.Create, o))
			}
		}
	}
	return twins
}

// markUnmadeChildren relies on an apply starting no create before those that it refers to are done.
func (s *search) markUnmadeChildren(remaining []Remainder) {
	for marked := true; marked; {
		marked = false
		unmade := map[statefile.Addr]bool{}
		for _, r := range remaining {
			if p := s.byAddress[r.Address]; p != nil {
				others, seen := unmade[p.addr.Config()]
				unmade[p.addr.Config()] = r.Unmade && (others || !seen)
			}
		}
		for i, r := range remaining {
			if r.Cause == Waiting && !r.Unmade && s.Interrupted.IDs[r.Address] == "" &&
				slices.ContainsFunc(s.byAddress[r.Address].awaits, func(block statefile.Addr) bool { return unmade[block] }) {
				remaining[i].Unmade = true
				marked = true
			}
		}
	}
}

// strays are the objects that nothing accounts for. They are kept by type alone,
// since a listing gives an object under only one of the provider blocks that see it.
type strays struct {
	all    map[string][]*Object
	byText map[strayKey]map[string][]*Object
}

type strayKey struct{ resourceType, attribute string }

// possible returns an object that contradicts none of the strings or tags in values. It may lack
// some of them: providers often make an object first, and tag or configure it afterwards.
func (s strays) possible(resourceType string, values Values) *Object {
	agreeing := s.all[resourceType]
	lacking := []*Object(nil)
	for _, name := range sortedKeys(values) {
		if text, _ := values[name].(string); text != "" {
			if index := s.index(strayKey{resourceType, name}); len(index[spell(text)])+len(index[""]) < len(agreeing)+len(lacking) {
				agreeing = index[spell(text)]
				lacking = index[""]
			}
		}
	}
	for _, objects := range [][]*Object{agreeing, lacking} {
		if i := slices.IndexFunc(objects, func(o *Object) bool { return !contradicts(values, o.Values) }); i >= 0 {
			return objects[i]
		}
	}
	return nil
}

func (s strays) index(key strayKey) map[string][]*Object {
	if s.byText[key] == nil {
		s.byText[key] = map[string][]*Object{}
		for _, o := range s.all[key.resourceType] {
			text := spell(o.Values[key.attribute])
			s.byText[key][text] = append(s.byText[key][text], o)
		}
	}
	return s.byText[key]
}

func contradicts(planned, actual Values) bool {
	for name, value := range planned {
		want, _ := value.(string)
		got, _ := actual[name].(string)
		if (want != "" && got != "" && spell(want) != spell(got)) || (isTags(name) && contradicts(asMap(value), asMap(actual[name]))) {
			return true
		}
	}
	return false
}
