package refer

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// tabled is an object whose name the table lets some arguments hold.
type tabled struct {
	owner *Object
	rule  *known.Reference
}

func (x *Index) addTabled(o *Object) {
	for i := range known.References() {
		rule := &known.References()[i]
		if !known.Fits(rule.To, o.Addr.Type) {
			continue
		}
		path := mustParse(rule.Attribute)
		if name, _ := attr.Get(o.Values, path).(string); name != "" && !o.Secret(path, name) {
			x.named[name] = append(x.named[name], tabled{o, rule})
		}
	}
}

func mustParse(text string) statefile.Path {
	path, _ := statefile.ParsePath(text) // A test reads every path of the table.
	return path
}

// byTable finds the one object that the table says text names at a site.
func (x *Index) byTable(s site, text string) (handle, bool) {
	var fitting []handle
	for _, candidate := range x.named[text] {
		if candidate.owner != s.from && s.follows(candidate) {
			fitting = append(fitting, handle{owner: candidate.owner, attribute: candidate.rule.Attribute})
		}
	}
	if len(fitting) != 1 {
		return handle{}, false
	}
	return fitting[0], true
}

func (s site) follows(candidate tabled) bool {
	rule := candidate.rule
	if s.freeForm || s.from.Provider != candidate.owner.Provider || !known.Fits(rule.From, s.from.Addr.Type) {
		return false
	}
	steps := ""
	for _, step := range s.path {
		if !attr.IsIndex(step) {
			steps += "." + attr.Name(step)
		}
	}
	if !slices.ContainsFunc(rule.Arguments, func(argument string) bool { return strings.HasSuffix(steps, "."+argument) }) {
		return false
	}
	siblings, _ := attr.Get(s.from.Values, s.path[:len(s.path)-1]).(attr.Object)
	for name, value := range rule.Beside {
		if siblings[name] != value {
			return false
		}
	}
	return !slices.ContainsFunc(rule.Within, func(text string) bool {
		path := mustParse(text)
		here := attr.Get(s.from.Values, path)
		if beside := siblings[attr.LastName(path)]; !attr.Empty(beside) { // A subject names its own namespace.
			here = beside
		}
		return attr.Text(here) != attr.Text(attr.Get(candidate.owner.Values, path))
	})
}
