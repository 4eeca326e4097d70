package cloudlist

import "slices"

// Filter says which of a listing's objects to leave out.
type Filter struct {
	Managed *Managed
	// Tags, each KEY or KEY=VALUE, must all be on an object.
	Tags       []string
	CloudOwned bool // keep what the cloud owns
}

// LeftOut counts the objects that a Filter left out.
type LeftOut struct {
	Managed int `json:"managed"`
	ByTag   int `json:"by_tag"`
	// CloudOwned is by reason.
	CloudOwned map[string]int `json:"cloud_owned"`
}

// Select returns the objects that are worth adopting.
func (l *Listing) Select(filter Filter) (kept []Object, left LeftOut) {
	left.CloudOwned = map[string]int{}
	for _, o := range l.Objects {
		switch _, managed := filter.Managed.Find(o); {
		case managed:
			left.Managed++
		case slices.ContainsFunc(filter.Tags, func(tag string) bool { return !o.hasTag(tag) }):
			left.ByTag++
		case o.CloudOwned != "" && !filter.CloudOwned:
			left.CloudOwned[o.CloudOwned]++
		default:
			kept = append(kept, o)
		}
	}
	return kept, left
}
