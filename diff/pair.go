package diff

import (
	"crypto/sha256"

	"github.com/tfsurgeon/tfsurgeon/internal/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// candidate is an object that is not plainly the same in both states.
type candidate struct {
	*statefile.Object
	content string // a digest of its attributes
	paired  bool
	compact bool // the two states are laid out differently
}

// evidence is what two objects must share to be taken for one. Unused parts stay zero.
type evidence struct {
	ref               statefile.Ref
	mode              statefile.Mode
	resourceType, tag string
}

func candidates(objects []*statefile.Object, compact bool) []*candidate {
	list := make([]*candidate, len(objects))
	for i, o := range objects {
		list[i] = &candidate{Object: o, compact: compact}
	}
	return list
}

func (c *candidate) digest() string {
	if c.content == "" {
		attributes := jsonspan.Value(c.Attributes())
		if c.compact {
			attributes = jsonspan.Style{}.Format(attributes)
		}
		sum := sha256.Sum256(attributes)
		c.content = string(sum[:])
	}
	return c.content
}

func (c *candidate) mark() string { return identity.Mark(c.Object) }

// pair decides which objects are the same one, from the strongest evidence to the weakest.
func pair(before, after []*statefile.Object, compact bool) []ObjectChange {
	inPlace := func(c *candidate, tag string) evidence { return evidence{ref: c.Ref(), tag: tag} }
	anywhere := func(c *candidate, tag string) evidence {
		return evidence{mode: c.Addr().Mode, resourceType: c.Addr().Type, tag: tag}
	}
	rules := []struct {
		place  func(*candidate, string) evidence
		tag    func(*candidate) string // "" never matches
		unique bool
	}{
		{inPlace, (*candidate).digest, false},
		{anywhere, (*candidate).digest, false},
		{inPlace, (*candidate).mark, false},
		{anywhere, (*candidate).mark, true},
		{inPlace, func(*candidate) string { return "any" }, false},
	}
	gone, come := candidates(before, compact), candidates(after, compact)
	var changes []ObjectChange
	for _, rule := range rules {
		if len(gone) == 0 || len(come) == 0 {
			break
		}
		group := func(list []*candidate) map[evidence][]*candidate {
			groups := make(map[evidence][]*candidate, len(list))
			for _, c := range list {
				if tag := rule.tag(c); tag != "" {
					key := rule.place(c, tag)
					groups[key] = append(groups[key], c)
				}
			}
			return groups
		}
		arrivals := group(come)
		for key, olds := range group(gone) {
			news := arrivals[key]
			if rule.unique && (len(olds) > 1 || len(news) > 1) {
				continue
			}
			for i := range min(len(olds), len(news)) {
				olds[i].paired, news[i].paired = true, true
				change := ObjectChange{Kind: Changed, Before: olds[i].Object, After: news[i].Object}
				if olds[i].Ref() != news[i].Ref() {
					change.Kind = Moved
				}
				changes = append(changes, change)
			}
		}
		gone, come = unpaired(gone), unpaired(come)
	}
	removals := make([]ObjectChange, 0, len(gone)+len(changes)+len(come))
	for _, c := range gone {
		removals = append(removals, ObjectChange{Kind: Removed, Before: c.Object})
	}
	changes = append(removals, changes...)
	for _, c := range come {
		changes = append(changes, ObjectChange{Kind: Added, After: c.Object})
	}
	return changes
}

func unpaired(list []*candidate) []*candidate {
	kept := list[:0]
	for _, c := range list {
		if !c.paired {
			kept = append(kept, c)
		}
	}
	return kept
}
