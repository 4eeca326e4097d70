package salvage

import (
	"bytes"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Merge gives the files that git was merging, each nil if git does not have it.
type Merge func() (ancestor, ours, theirs []byte)

// states returns no sides unless both are states. The ancestor may be nil even then.
func (m Merge) states() (ancestor *statefile.State, sides []*statefile.State) {
	if m == nil {
		return nil, nil
	}
	common, ours, theirs := m()
	for _, data := range [][]byte{ours, theirs} {
		state, err := statefile.Parse(data)
		if err != nil {
			return nil, nil
		}
		sides = append(sides, state)
	}
	ancestor, _ = statefile.Parse(common)
	return ancestor, sides
}

// blended reports a side, as rebuilt from the markers, with a record that neither original has.
// Git merges by lines, so outside the markers one resource can get the ID or attributes of another.
func blended(rebuilt []*document, originals []*statefile.State) bool {
	return len(rebuilt) != len(originals) || slices.ContainsFunc(rebuilt, func(d *document) bool {
		state, err := statefile.Parse(d.text)
		return err != nil || d.damage != nil || slices.ContainsFunc(state.Objects(), func(o *statefile.Object) bool {
			return !slices.ContainsFunc(originals, func(original *statefile.State) bool { return same(o, original.Object(o.Ref())) })
		})
	})
}

// reconcileSides offers git's own copies in place of sides that it has blended.
func (r *Reading) reconcileSides(rebuilt []*document, remains []byte, line int) {
	fault := Fault{Code: GitConflict, Line: line, Message: "two branches changed the state, and Terraform cannot read the unfinished merge"}
	ancestor, originals := r.merge.states()
	switch {
	case originals == nil:
		fault.Message += "; git may have mixed lines of one side into the other, and its index has no copies to check them against"
		r.reconcile(fault, rebuilt, remains)
	case len(bytes.TrimSpace(remains)) > 0 || blended(rebuilt, originals):
		fault.Message += ", and records that neither branch had; the options use the two copies in git's index, without any edit made since the merge"
		r.reconcile(fault, []*document{
			{name: "ours", title: "our side", line: 1, text: originals[0].Text()},
			{name: "theirs", title: "their side", line: 1, text: originals[1].Text()},
		}, nil)
		r.Dilemma.Lossless = false
	default:
		r.reconcile(fault, rebuilt, remains)
	}
	if ancestor != nil {
		r.offerMerge(ancestor, originals[0], originals[1])
	}
}
