package cloudlist

import (
	"fmt"
	"maps"
	"slices"
)

// regionGap says which of a kind's objects only another region lists, or is "" if none is missed.
func (w *walk) regionGap(k kind) string {
	// A planned object can only be in the region that is searched for it.
	if w.Inferred {
		return ""
	}
	// The children of an object that is missed are missed too.
	kinds := []kind{k}
	for i := 0; i < len(kinds); i++ {
		for _, route := range w.routes[kinds[i]] {
			if route.Call != nil && w.missesRegion(k.provider, route.Call.Region) {
				return fmt.Sprintf("searched without the global objects, which only a provider block for %s can list", route.Call.Region)
			}
		}
		for _, name := range slices.Sorted(maps.Values(w.parents(kinds[i]))) {
			if parent := (kind{k.provider, name}); !slices.Contains(kinds, parent) {
				kinds = append(kinds, parent)
			}
		}
	}
	return ""
}

// missesRegion reports whether no provider configuration searches a region of ref's account.
func (w *walk) missesRegion(ref, region string) bool {
	own := w.direct[ref].aws
	if own == nil || region == "" || region == own.Region || !own.CanReach(region) {
		return false
	}
	for _, other := range w.direct {
		isSameAccount := other.aws != nil && own.Account != "" && other.aws.Account == own.Account
		if isSameAccount && other.aws.Region == region {
			return false
		}
	}
	return true
}
