package movefinder

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// pair is a destroy and a create that are taken for one object.
type pair struct{ from, to statefile.Addr }

// class is creates that the plan cannot tell apart. Comparing one stands for all,
// so thousands of equal objects cost no more than thousands of different ones.
type class struct {
	creates  []*object
	facts    []string
	evidence int
	fits     []*object // the destroys that nothing known sets apart from them
}

// table holds the destroys and creates of one resource type.
type table struct {
	ignores  ignores
	destroys []*object
	classes  []*class
	byFact   map[string][]*object
	claims   map[*object][]*class
	compared int // pairs of objects
}

// tabulate returns a table for each type that has both destroys and creates.
func tabulate(destroys, creates []*object, ignored ignores) (tables []*table) {
	byType := func(objects []*object) map[string][]*object {
		groups := map[string][]*object{}
		for _, o := range objects {
			groups[o.addr.Type] = append(groups[o.addr.Type], o)
		}
		return groups
	}
	old := byType(destroys)
	planned := byType(creates)
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if len(planned[name]) > 0 {
			tables = append(tables, newTable(old[name], planned[name], ignored))
		}
	}
	return tables
}

func newTable(destroys, creates []*object, ignored ignores) *table {
	t := &table{ignores: ignored, destroys: destroys, byFact: map[string][]*object{}, claims: map[*object][]*class{}}
	for _, o := range destroys {
		facts, _ := ignored.facts(o)
		for _, fact := range facts {
			t.byFact[fact] = append(t.byFact[fact], o)
		}
	}
	classes := map[string]*class{}
	for _, o := range creates {
		// Decoded JSON always encodes.
		signature, _ := json.Marshal([]any{o.provider, ignored.without(o.addr.Type, nil, o.values), o.unknown, o.arguments})
		c := classes[string(signature)]
		if c == nil {
			c = t.newClass(o)
			classes[string(signature)], t.classes = c, append(t.classes, c)
		}
		c.creates = append(c.creates, o)
	}
	return t
}

// without returns value less its ignored attributes.
func (all ignores) without(resourceType string, path statefile.Path, value any) any {
	switch tree := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, item := range tree {
			if inner := append(slices.Clip(path), statefile.StringKey(name)); !all.cover(resourceType, inner) {
				kept[name] = all.without(resourceType, inner, item)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(tree))
		for i, item := range tree {
			kept[i] = all.without(resourceType, path, item)
		}
		return kept
	}
	return value
}

func (t *table) newClass(create *object) *class {
	c := &class{}
	c.facts, c.evidence = t.ignores.facts(create)
	slices.SortStableFunc(c.facts, func(a, b string) int { return len(t.byFact[a]) - len(t.byFact[b]) })
	candidates := t.destroys
	if len(c.facts) > 0 {
		candidates = t.byFact[c.facts[0]]
	}
	for _, o := range candidates {
		if !slices.ContainsFunc(t.gaps(o, create), gap.conflicts) {
			t.claims[o] = append(t.claims[o], c)
			c.fits = append(c.fits, o)
		}
	}
	return c
}

func (t *table) gaps(destroy, create *object) []gap {
	t.compared++
	return t.ignores.gaps(destroy, create)
}

// byValues returns the pairs that fit each other and nothing else. A create that fits only
// because less of it is known is no rival, or a dependant would block the parent that it waits for.
func (t *table) byValues() (pairs []pair) {
	for _, c := range t.classes {
		if len(c.creates) != 1 || len(c.fits) != 1 || c.evidence == 0 {
			continue
		}
		if !slices.ContainsFunc(t.claims[c.fits[0]], func(rival *class) bool {
			return rival != c && rival.evidence > 0 && (len(rival.fits) == 1 || rival.evidence >= c.evidence)
		}) {
			pairs = append(pairs, pair{c.fits[0].addr, c.creates[0].addr})
		}
	}
	return pairs
}

// byName returns the pairs that fit each other, and alone among those that fit have the same name and keys.
func (t *table) byName() (pairs []pair) {
	suitors := map[statefile.Addr]int{}
	for _, c := range t.classes {
		fits := byLabel(c.fits)
		creates := byLabel(c.creates)
		for _, o := range c.fits {
			label := o.label()
			suitors[o.addr] += len(creates[label])
			if len(fits[label]) == 1 && len(creates[label]) == 1 {
				pairs = append(pairs, pair{o.addr, creates[label][0].addr})
			}
		}
	}
	return slices.DeleteFunc(pairs, func(p pair) bool { return suitors[p.from] != 1 })
}

func byLabel(objects []*object) map[string][]*object {
	groups := map[string][]*object{}
	for _, o := range objects {
		groups[o.label()] = append(groups[o.label()], o)
	}
	return groups
}

func (t *table) createsByAddr() map[statefile.Addr]*object {
	creates := map[statefile.Addr]*object{}
	for _, c := range t.classes {
		for _, create := range c.creates {
			creates[create.addr] = create
		}
	}
	return creates
}

// knownArguments names the arguments of a create that count as evidence.
func (all ignores) knownArguments(create *object) (names []string) {
	values, _ := create.values.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		argument := &object{addr: create.addr, arguments: create.arguments, values: map[string]any{name: values[name]}}
		if _, evidence := all.facts(argument); evidence > 0 {
			names = append(names, name)
		}
	}
	return names
}
