package planmatch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

// shown bounds the rivals, candidates and values that are named for one create.
const shown = 10

// Match gives an Outcome for each create, in order. No two matches have the same object,
// and none depends on the order of either list.
func Match(creates []*Create, objects []*Object) []Outcome {
	outcomes, _ := match(creates, objects)
	return outcomes
}

func match(creates []*Create, objects []*Object) (outcomes []Outcome, compared int) {
	tables := map[Kind]*table{}
	for _, create := range creates {
		if tables[create.Kind] == nil {
			tables[create.Kind] = newTable()
		}
	}
	for _, o := range objects {
		if t := tables[o.Kind]; t != nil {
			t.addObject(o)
		}
	}
	classes := make([]*class, len(creates))
	for i, create := range creates {
		classes[i] = tables[create.Kind].addCreate(create)
	}
	for i, create := range creates {
		outcomes = append(outcomes, tables[create.Kind].judge(create, classes[i]))
	}
	for _, t := range tables {
		compared += t.compared
	}
	separateProviders(outcomes)
	return outcomes, compared
}

func (t *table) judge(create *Create, c *class) Outcome {
	outcome := Outcome{Create: create, Objects: c.free, Near: c.near}
	switch {
	case len(create.Pending) > 0 && (c.basis == ByValues || len(c.free) > 1):
		outcome.Cause = Waiting
	case len(c.free) == 0 && len(c.excluded) > 0:
		outcome.Cause = Excluded
		outcome.Objects = c.excluded
	case len(c.free) == 0:
		outcome.Cause = Absent
		if c.nearest != nil && c.nearest.Excluded == "" {
			outcome.Objects = []*Object{c.nearest}
			outcome.Differing = c.differing(c.nearest, len(c.values))
		}
	case len(c.free) > 1:
		outcome.Cause = Tie
	default:
		outcome.Rivals = t.rivals(create, c)
		if len(outcome.Rivals) > 0 {
			outcome.Cause = Tie
			break
		}
		outcome.Evidence = c.evidence(create, c.free[0])
		isStrong := slices.ContainsFunc(outcome.Evidence, func(e Evidence) bool { return e.Basis != ByValues })
		if !isStrong || c.isDoubtful(c.free[0]) {
			outcome.Cause = Weak
		}
	}
	return outcome
}

// rank is higher for a better claim.
func (c *class) rank() int {
	if c.near {
		return 0
	}
	return map[Basis]int{ByID: 3, ByName: 2, ByValues: 1}[c.basis]
}

// rivals names other creates with as good a claim to c's only object.
func (t *table) rivals(create *Create, c *class) (addresses []string) {
	for _, other := range t.suitors[c.free[0]] {
		// An object whose parent is known already is not the child of one that is still to be found.
		otherParent := other.basis == ByValues && slices.ContainsFunc(other.creates[0].Pending, func(name string) bool { return create.Parents[name] != "" })
		if other.rank() < c.rank() || otherParent {
			continue
		}
		for _, rival := range other.creates {
			if len(addresses) == shown {
				return addresses
			}
			if rival != create {
				addresses = append(addresses, rival.Address)
			}
		}
	}
	return addresses
}

// separateProviders makes a tie of matches that reach one object through two provider configurations.
func separateProviders(outcomes []Outcome) {
	claims := map[string][]*Outcome{}
	for i := range outcomes {
		if outcome := &outcomes[i]; outcome.Cause == "" || outcome.Cause == Weak {
			key := outcome.Objects[0].fingerprint()
			claims[key] = append(claims[key], outcome)
		}
	}
	for _, contested := range claims {
		for _, outcome := range contested {
			for _, other := range contested {
				if other != outcome {
					outcome.Cause = Tie
					outcome.Evidence = nil
					outcome.Rivals = append(outcome.Rivals, other.Create.Address)
				}
			}
		}
	}
}

// fingerprint is the same for one object whether it was listed or imported, through whichever provider configuration.
func (o *Object) fingerprint() string {
	parts := []string{o.Type, cmp.Or(spell(o.Values["id"]), o.ID, string(o.Identity))}
	for _, name := range append([]string{"arn"}, places...) { // Names repeat across regions and accounts.
		parts = append(parts, spell(o.Values[name]))
	}
	return strings.Join(parts, "\x00")
}

func (c *class) evidence(create *Create, o *Object) (all []Evidence) {
	add := func(basis Basis, format string, args ...any) {
		all = append(all, Evidence{basis, fmt.Sprintf(format, args...)})
	}
	switch {
	case c.near:
		return c.nearEvidence(create, o)
	case c.basis == ByID && create.Logged:
		add(ByID, "the apply's log gives its ID")
	case c.basis == ByID && create.ProbedBy != "":
		add(ByName, "an import by its %s finds it", create.ProbedBy)
	case c.basis == ByID:
		add(ByID, "its ID is known")
	case c.basis == ByName:
		var parts []string
		for _, name := range c.key {
			parts = append(parts, create.show(name, name, spell(c.values[name])))
		}
		if slices.Equal(c.key, o.Key) {
			add(ByName, "%s is its identity", strings.Join(parts, ", "))
		} else {
			add(ByName, "%s is its import ID", parts[0])
		}
	}
	if len(c.differing(o, 1)) > 0 {
		return all // The plan that adopts it decides whether these are only differences of spelling.
	}
	var agreed []string
	for _, name := range sortedKeys(c.values) {
		value := c.values[name]
		if !hasFacts(value) {
			continue
		}
		agreed = append(agreed, name)
		text, _ := value.(string)
		switch {
		case isTags(name):
			add(ByTag, "%s", create.showAll(name))
		case create.Parents[name] != "":
			add(ByParent, "%s points to %s", name, create.Parents[name])
		case c.basis == ByValues && isName(name) && text != "" && (strings.HasSuffix(o.ID, "/"+text) || strings.HasSuffix(o.ID, ":"+text)):
			add(ByName, "%s ends its ID", create.show(name, name, text))
		}
	}
	if len(agreed) == 0 {
		add(ByValues, "none of its arguments is known before apply, so nothing can be compared")
	} else {
		add(ByValues, "agrees on %s", strings.Join(agreed, ", "))
	}
	return all
}

func (c *Create) show(attribute, path, text string) string {
	if c.Sensitive[attribute] {
		return path + " = " + secret.Mask
	}
	return path + " = " + strconv.Quote(text)
}

func (c *Create) showAll(attribute string) string {
	var parts []string
	eachFact(attribute, c.Values[attribute], func(f fact) { parts = append(parts, c.show(attribute, f.path, f.text)) })
	slices.Sort(parts)
	return strings.Join(parts[:min(len(parts), shown)], ", ")
}
