package salvage

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// offerMerge adds the option of taking each branch's changes since their ancestor.
// There is none if both changed one object, or one output, in different ways.
func (r *Reading) offerMerge(ancestor, ours, theirs *statefile.State) {
	if ours.Lineage() != theirs.Lineage() || ours.Version() != theirs.Version() {
		return
	}
	a, droppedByThem := withoutOutdated(ours, theirs, ancestor)
	b, droppedByUs := withoutOutdated(theirs, ours, ancestor)
	if a == nil || b == nil {
		return
	}
	u := join(&document{state: a}, []*document{{state: b}}, false)
	if u == nil || len(u.dropped)+len(u.outputs) > 0 {
		return
	}
	summary := "take what each side added, changed or removed since they parted" +
		clause("drop what our side removed or moved, which is", droppedByUs) + clause("drop what their side removed or moved, which is", droppedByThem)
	at := 0
	if r.Dilemma.Lossless {
		at = 1 // the first is taken unasked
	}
	r.Dilemma.Options = slices.Insert(r.Dilemma.Options, at, Option{"merge", summary, u.text})
}

// withoutOutdated is side less what it left alone and other changed or removed. It names the removed
// objects. The state is nil if side changed an object that other removed, or cannot be edited.
func withoutOutdated(side, other, ancestor *statefile.State) (_ *statefile.State, removed []string) {
	editor, err := side.Edit()
	if err != nil {
		return nil, nil
	}
	for _, was := range ancestor.Objects() {
		kept, there := side.Object(was.Ref()), other.Object(was.Ref())
		switch {
		case kept == nil, same(was, there):
		case same(was, kept):
			if editor.Remove(was.Ref()) != nil {
				return nil, nil
			}
			if !holds(there, was) {
				removed = append(removed, was.Ref().String())
			}
		case there == nil:
			return nil, nil
		}
	}
	for _, was := range ancestor.Outputs() {
		if hasOutput(side, was) && !hasOutput(other, was) && editor.RemoveOutput(was.Name) != nil {
			return nil, nil
		}
	}
	text, err := editor.Bytes()
	if err != nil {
		return nil, nil
	}
	state, _ := statefile.Parse(text)
	return state, removed
}

func hasOutput(state *statefile.State, want statefile.Output) bool {
	return slices.ContainsFunc(state.Outputs(), func(o statefile.Output) bool {
		return o.Name == want.Name && o.Sensitive == want.Sensitive && sameJSON(o.Value, want.Value)
	})
}
