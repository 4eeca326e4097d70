// Package selector finds the objects that a user's address or pattern means.
package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Match is one object that an argument selects.
type Match struct {
	Object *statefile.Object
	// Scope is the start of the object's address that the argument names: the
	// instance, its resource, or a module. Rest is the remainder, such as `[0]`.
	Scope, Rest string
	// Captures holds what each * stood for. It is nil if the argument was an
	// address, even one with a star in a key.
	Captures []string

	position int
}

// Find returns the objects, deposed ones included, that arg selects. It tries
// arg as an address, as Terraform does; then as one whose quotes a shell has
// removed; then as a pattern, anchored at both ends, in which * stands for any
// text and \* for a star. If nothing is selected the error is a *NoMatchError.
func (x *Index) Find(arg string) ([]Match, error) {
	found, err := x.find(arg)
	return found, x.withNearest(err)
}

// Matches is Find for an argument that may well select nothing. It spares the search for what was meant.
func (x *Index) Matches(arg string) []Match {
	found, _ := x.find(arg)
	return found
}

func (x *Index) withNearest(err error) error {
	if miss, ok := errors.AsType[*NoMatchError](err); ok {
		miss.Nearest = x.nearest(miss.Arg)
	}
	return err
}

func (x *Index) find(arg string) ([]Match, error) {
	found, err := x.findAsSpelled(arg)
	if respelled := RespellKeys(arg); err != nil && respelled != arg {
		return x.findAsSpelled(respelled)
	}
	return found, err
}

func (x *Index) findAsSpelled(arg string) ([]Match, error) {
	literal := unescapeStars(arg)
	addr, parseErr := statefile.ParseAddr(literal)
	if parseErr == nil {
		if found := x.within(addr.String()); len(found) > 0 {
			return found, nil
		}
	}
	if mayLackQuotes(arg) && !strings.Contains(arg, "[*]") {
		switch fits := x.fits(unquote(literal)); {
		case len(fits) == 1:
			return x.within(fits[0]), nil
		case len(fits) > 1:
			return nil, fmt.Errorf("%s could mean %s; put the address in single quotes, so that the shell keeps its double quotes", arg, strings.Join(fits, " or "))
		}
	}
	if len(literals(arg)) > 1 {
		return x.findPattern(arg)
	}
	return nil, &NoMatchError{Arg: arg, Invalid: parseErr}
}

// FindPattern is Find for an argument whose stars are wildcards even if it is a stored address too.
func (x *Index) FindPattern(arg string) ([]Match, error) {
	if len(literals(arg)) == 1 {
		return x.Find(arg)
	}
	found, err := x.findPattern(arg)
	return found, x.withNearest(err)
}

func (x *Index) findPattern(arg string) ([]Match, error) {
	found := x.matching(arg, func(scope string) string { return scope })
	if len(found) == 0 && mayLackQuotes(arg) {
		found = x.matching(arg, unquote)
	}
	if len(found) == 0 {
		return nil, &NoMatchError{Arg: arg}
	}
	return found, nil
}

func mayLackQuotes(arg string) bool {
	return strings.Contains(arg, "[") && !strings.Contains(arg, `["`)
}

// FindAll returns what any of args selects, once each and in the Index's order.
// Every argument must select something.
func (x *Index) FindAll(args []string) ([]*statefile.Object, error) {
	var all []Match
	selected := map[*statefile.Object]bool{}
	for _, arg := range args {
		found, err := x.Find(arg)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			if !selected[m.Object] {
				selected[m.Object] = true
				all = append(all, m)
			}
		}
	}
	slices.SortFunc(all, func(a, b Match) int { return x.compare(a.position, b.position) })
	var objects []*statefile.Object
	for _, m := range all {
		objects = append(objects, m.Object)
	}
	return objects, nil
}

// collect adds a match, unless the object has gone.
func (x *Index) collect(found []Match, i int, scope string, captures []string) []Match {
	o := x.object(i)
	if o == nil {
		return found
	}
	return append(found, Match{Object: o, Scope: scope, Rest: x.addresses[i][len(scope):], Captures: captures, position: i})
}

// within returns the objects that have scope among theirs.
func (x *Index) within(scope string) (found []Match) {
	for _, i := range x.inScope(scope) {
		found = x.collect(found, i, scope, nil)
	}
	return found
}

// fits returns the scopes that read as bare once their quotes are gone.
func (x *Index) fits(bare string) (fits []string) {
	head, _, _ := strings.Cut(bare, "[")
	for _, i := range x.holding(bare) {
		if !strings.HasPrefix(x.addresses[i], head) || x.object(i) == nil {
			continue
		}
		for scope := range scopes(x.addresses[i]) {
			if unquote(scope) == bare && !slices.Contains(fits, scope) {
				fits = append(fits, scope)
			}
		}
	}
	return fits
}

func (x *Index) matching(arg string, spell func(string) string) (found []Match) {
	pattern := wildcard(arg)
	for _, i := range x.holding(slices.DeleteFunc(literals(arg), mayStandForOtherBytes)...) {
		for scope := range scopes(x.addresses[i]) {
			if groups := pattern.FindStringSubmatch(spell(scope)); groups != nil {
				found = x.collect(found, i, scope, groups[1:])
				break
			}
		}
	}
	return found
}
