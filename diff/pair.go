package diff

import (
	"crypto/sha256"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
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

// group is the objects that share some evidence: those that came and are still unpaired, and how many went.
type group struct {
	come []*candidate
	gone int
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
	gone := candidates(before, compact)
	come := candidates(after, compact)
	changes := make([]ObjectChange, 0, min(len(gone), len(come)))
	for _, rule := range rules {
		if len(gone) == 0 || len(come) == 0 {
			break
		}
		// gone is walked in order, which leaves little to sort afterwards.
		groups := make(map[evidence]*group, len(come))
		groupOf := make([]*group, len(gone))
		for _, c := range come {
			if tag := rule.tag(c); tag != "" {
				key := rule.place(c, tag)
				g := groups[key]
				if g == nil {
					g = &group{}
					groups[key] = g
				}
				g.come = append(g.come, c)
			}
		}
		for i, c := range gone {
			groupOf[i] = groups[rule.place(c, rule.tag(c))]
			if groupOf[i] != nil {
				groupOf[i].gone++
			}
		}
		for i, g := range groupOf {
			if g == nil || len(g.come) == 0 || (rule.unique && (g.gone > 1 || len(g.come) > 1)) {
				continue
			}
			was := gone[i]
			is := g.come[0]
			was.paired = true
			is.paired = true
			g.come = g.come[1:]
			change := ObjectChange{Kind: Changed, Before: was.Object, After: is.Object}
			if was.Ref() != is.Ref() {
				change.Kind = Moved
			}
			changes = append(changes, change)
		}
		gone = unpaired(gone)
		come = unpaired(come)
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
