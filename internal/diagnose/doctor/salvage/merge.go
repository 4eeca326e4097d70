package salvage

import (
	"bytes"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Merge gives the files that git was merging, each nil if git does not have it.
type Merge func() (ancestor, ours, theirs []byte)

// fork returns nil unless both sides are states.
func (m Merge) fork() *fork {
	if m == nil {
		return nil
	}
	ancestor, ours, theirs := m()
	f := &fork{}
	f.ancestor, _ = statefile.Parse(ancestor)
	f.ours, _ = statefile.Parse(ours)
	f.theirs, _ = statefile.Parse(theirs)
	if f.ours == nil || f.theirs == nil {
		return nil
	}
	return f
}

// reconcileSides trusts the sides that were rebuilt from the markers only where git's own copies bear them out.
// Git merges by lines, so outside the markers a record can be mixed with another, doubled or lost.
func (r *Reading) reconcileSides(rebuilt []*document, remains []byte, line int) {
	fault := Fault{Code: GitConflict, Line: line, Message: "two branches changed the state, and Terraform cannot read the unfinished merge"}
	f := r.merge.fork()
	if f == nil {
		fault.Message += "; git may have mixed lines of one side into the other, and has no copies to check them against"
		r.reconcile(fault, rebuilt, remains)
		if twice := doubled(rebuilt); len(twice) > 0 {
			r.Dilemma.Message += "; one ID is at more than one of " + some(twice) + ", so prefer a merge of the two branches' own files"
			r.Dilemma.Lossless = false
		}
		return
	}
	merged := f.merge()
	at := 1 // the first option is taken unasked
	r.reconcile(fault, rebuilt, remains)
	if len(bytes.TrimSpace(remains)) > 0 || !r.Dilemma.Lossless || !f.bearsOut(r.Dilemma.Options[0].Text, merged) {
		fault.Message += "; the options use git's copies of the two branches, without any edit made since the merge"
		r.reconcile(fault, []*document{
			{name: "ours", title: "our side", line: 1, text: f.ours.Text()},
			{name: "theirs", title: "their side", line: 1, text: f.theirs.Text()},
		}, nil)
		r.Dilemma.Lossless = false
		at = 0
	}
	if f.ancestor != nil && merged != nil && merged.State != nil {
		r.Dilemma.Options = slices.Insert(r.Dilemma.Options, at, f.option(merged))
	}
}

// doubled lists the addresses at which one side has an ID more than once. A merge by lines leaves
// that when both branches moved an object, or when one record's ID slid under another's name.
func doubled(sides []*document) (refs []string) {
	for _, d := range sides {
		if d.state == nil {
			continue
		}
		first := map[realObject]statefile.Ref{}
		for _, o := range d.state.Objects() {
			key := realObjectOf(o)
			mayCoincide := identity.ID(o) != "" && identity.Unique(o) == ""
			if o.Addr().Mode != statefile.Managed || key.mark == "" || mayCoincide {
				continue
			}
			if earlier, seen := first[key]; seen {
				refs = append(refs, earlier.String(), o.Ref().String())
			} else {
				first[key] = o.Ref()
			}
		}
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// option is that of taking each branch's changes since their ancestor.
func (f *fork) option(merged *diff.MergeResult) Option {
	var byUs, byThem, outputs []string
	for _, o := range merged.Dropped {
		if f.ours.Object(o.Ref()) == o {
			byThem = append(byThem, o.Ref().String())
		} else {
			byUs = append(byUs, o.Ref().String())
		}
	}
	for _, c := range merged.Conflicts { // only outputs are settled
		if c.Kept == diff.Ours && c.TheirOutput != nil {
			outputs = append(outputs, "output."+c.TheirOutput.Name+" of their side")
		} else if c.Kept == diff.Theirs && c.OurOutput != nil {
			outputs = append(outputs, "output."+c.OurOutput.Name+" of our side")
		}
	}
	summary := "take what each side added, changed, moved or removed since they parted" +
		clause("drop what our side removed or replaced, which is", byUs) + clause("drop what their side removed or replaced, which is", byThem) +
		clause("drop the differing value of", outputs)
	return Option{"merge", summary, merged.State.Text()}
}
