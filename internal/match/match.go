// Package match finds the objects that a user's address or pattern means.
package match

import (
	"fmt"
	"regexp"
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

// Index answers arguments about a fixed list of objects. It is not safe for concurrent use.
type Index struct {
	objects   []*statefile.Object
	addresses []string
	lookUps   int
	byScope   map[string][]int // built once scanning would cost more
}

// New indexes objects, whose order the results keep.
func New(objects []*statefile.Object) *Index {
	x := &Index{objects: objects, addresses: make([]string, len(objects))}
	for i, o := range objects {
		x.addresses[i] = o.Addr().String()
	}
	return x
}

// Find returns the objects, deposed ones included, that arg selects. It tries
// arg as an address, as Terraform does; then as one whose quotes a shell has
// removed; then as a pattern, anchored at both ends, in which * stands for any
// text and \* for a star. If nothing is selected the error is a *NoMatchError.
func (x *Index) Find(arg string) ([]Match, error) {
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
	if wildcard(arg) != nil {
		return x.FindPattern(arg)
	}
	return nil, &NoMatchError{Arg: arg, Nearest: x.nearest(arg), Invalid: parseErr}
}

// FindPattern is Find for an argument whose stars are wildcards even if it is a stored address too.
func (x *Index) FindPattern(arg string) ([]Match, error) {
	pattern := wildcard(arg)
	if pattern == nil {
		return x.Find(arg)
	}
	found := x.matching(pattern, func(scope string) string { return scope })
	if len(found) == 0 && mayLackQuotes(arg) {
		found = x.matching(pattern, unquote)
	}
	if len(found) == 0 {
		return nil, &NoMatchError{Arg: arg, Nearest: x.nearest(arg)}
	}
	return found, nil
}

func mayLackQuotes(arg string) bool {
	return strings.Contains(arg, "[") && !strings.Contains(arg, `["`)
}

// FindAll returns what any of args selects, once each and in the Index's order.
// Every argument must select something.
func (x *Index) FindAll(args []string) ([]*statefile.Object, error) {
	selected := make([]bool, len(x.objects))
	for _, arg := range args {
		found, err := x.Find(arg)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			selected[m.position] = true
		}
	}
	var objects []*statefile.Object
	for i, o := range x.objects {
		if selected[i] {
			objects = append(objects, o)
		}
	}
	return objects, nil
}

func (x *Index) match(i int, scope string, captures []string) Match {
	return Match{Object: x.objects[i], Scope: scope, Rest: x.addresses[i][len(scope):], Captures: captures, position: i}
}

// within returns the objects that have scope among theirs.
func (x *Index) within(scope string) (found []Match) {
	const scansPerIndex = 50
	if x.lookUps++; x.lookUps <= scansPerIndex {
		for i, address := range x.addresses {
			if strings.HasPrefix(address, scope) && slices.Contains(scopeEnds(address, nil), len(scope)) {
				found = append(found, x.match(i, scope, nil))
			}
		}
		return found
	}
	if x.byScope == nil {
		x.byScope = make(map[string][]int, len(x.addresses))
		for i, address := range x.addresses {
			for s := range scopes(address) {
				x.byScope[s] = append(x.byScope[s], i)
			}
		}
	}
	for _, i := range x.byScope[scope] {
		found = append(found, x.match(i, scope, nil))
	}
	return found
}

// fits returns the scopes that read as bare once their quotes are gone.
func (x *Index) fits(bare string) (fits []string) {
	head, _, _ := strings.Cut(bare, "[")
	for _, address := range x.addresses {
		if !strings.HasPrefix(address, head) {
			continue
		}
		for scope := range scopes(address) {
			if unquote(scope) == bare && !slices.Contains(fits, scope) {
				fits = append(fits, scope)
			}
		}
	}
	return fits
}

func (x *Index) matching(pattern *regexp.Regexp, spell func(string) string) (found []Match) {
	for i, address := range x.addresses {
		for scope := range scopes(address) {
			if groups := pattern.FindStringSubmatch(spell(scope)); groups != nil {
				found = append(found, x.match(i, scope, groups[1:]))
				break
			}
		}
	}
	return found
}
