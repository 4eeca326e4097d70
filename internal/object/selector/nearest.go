package selector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// NoMatchError is an argument that selects nothing. It is a statefile.ErrNotFound.
type NoMatchError struct {
	Arg     string
	Nearest []string
	Invalid error // why Arg is not an address, if it is not a pattern either
}

func (e *NoMatchError) Error() string {
	text := fmt.Sprintf("nothing in the state matches %s", e.Arg)
	if e.Invalid != nil {
		text += "\n" + e.Invalid.Error()
	}
	if len(e.Nearest) > 0 {
		return text + "\nDid you mean:\n  " + strings.Join(e.Nearest, "\n  ")
	}
	return text + "\n'tfsurgeon list' prints the addresses."
}

func (e *NoMatchError) Unwrap() error { return statefile.ErrNotFound }

func (x *Index) nearest(arg string) []string {
	var candidates []string
	seen := map[string]bool{}
	for _, i := range x.holding() {
		if x.object(i) == nil {
			continue
		}
		for scope := range scopes(x.addresses[i]) {
			if seen[scope] {
				break
			}
			// Without a key in the argument, a resource stands for its instances.
			seen[scope] = true
			if strings.HasSuffix(arg, "]") || !strings.HasSuffix(scope, "]") {
				candidates = append(candidates, scope)
			}
		}
	}
	return Nearest(arg, candidates)
}

// Nearest returns up to three candidates that text may have been meant for:
// those a few edits away, and those that hold it whole, as an address in a
// module holds the one that leaves the module out.
func Nearest(text string, candidates []string) []string {
	type scored struct {
		candidate string
		distance  int
	}
	const most = 3
	var best []scored
	limit := min(len(text)/3+1, 8)
	for _, candidate := range candidates {
		distance := limit + 1
		switch {
		case strings.HasSuffix(candidate, "."+text) || strings.HasPrefix(candidate, text+"."):
			distance = 1
		case strings.HasPrefix(text, candidate+"[") || (len(text) > 2 && strings.Contains(candidate, text)):
			distance = min(3, max(len(candidate)-len(text), len(text)-len(candidate)))
		case leastEdits(text, candidate) <= limit:
			// With MaxCost set, the library panics on some pairs.
			distance = levenshtein.Distance(text, candidate, nil)
		}
		if distance > limit {
			continue
		}
		best = append(best, scored{candidate, distance})
		slices.SortStableFunc(best, func(a, b scored) int { return cmp.Compare(a.distance, b.distance) })
		best = best[:min(len(best), most)]
		if len(best) == most {
			limit = best[most-1].distance - 1
		}
	}
	var names []string
	for _, s := range best {
		if s.distance <= best[0].distance+2 {
			names = append(names, s.candidate)
		}
	}
	return names
}

// leastEdits is a quick lower bound on the distance, from the characters that
// one text has and the other lacks.
func leastEdits(a, b string) int {
	var surplus [128]int32
	for _, r := range a {
		surplus[r%128]++
	}
	for _, r := range b {
		surplus[r%128]--
	}
	var more, fewer int32
	for _, n := range surplus {
		more += max(n, 0)
		fewer -= min(n, 0)
	}
	return int(max(more, fewer))
}
