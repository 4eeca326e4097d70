package verify

import (
	"cmp"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// findDuplicates looks for a create that would make a forgotten object a second time, as after a renamed block.
// Comparing the plans misses that: the plan before had the same create, but it destroyed the old object too.
func (j *judge) findDuplicates() {
	forgotten := j.forgotten()
	for i, f := range j.verdict.Findings {
		if f.Kind != tfplan.KindCreate || f.Standing.Against() || f.Values == nil {
			continue
		}
		candidates := forgotten[f.StoredAddr.Type]
		if !j.withinPairLimit(len(candidates)) {
			j.addDoubt(MayDuplicate, f.Address)
			continue
		}
		best := distinct
		var original tfplan.Change
		for _, candidate := range candidates {
			found := j.likenessToForgotten(f.Change, candidate)
			if found > best {
				best = found
				original = candidate
			}
		}
		switch {
		case best == distinct:
			continue
		case best == equal && f.Standing != Intended:
			f.Standing = Worse
		case !j.Purpose.valuesAreRecorded():
			j.addDoubt(MayDuplicate, f.Address+" for "+original.StoredAddr.String())
			continue
		}
		f.Duplicates = original.StoredAddr.String()
		j.verdict.Findings[i] = f
	}
}

// likenessToForgotten goes by the values and, where they settle nothing, by what reads the two.
func (j *judge) likenessToForgotten(create, forgotten tfplan.Change) likeness {
	r := j.resemblance(create, forgotten)
	if r.likeness == distinct && !r.otherName && j.takesOverReader(create, forgotten) {
		return similar
	}
	return r.likeness
}

// takesOverReader reports that something which used a forgotten object now reads the block of a create, as after a rename.
func (j *judge) takesOverReader(create, forgotten tfplan.Change) bool {
	oldBlock := forgotten.StoredAddr.Config()
	newBlock := create.Addr.Config()
	stored := j.edit.before.Object(forgotten.StoredRef())
	if oldBlock == newBlock || stored == nil {
		return false // The readers of one block do not tell its instances apart.
	}
	if !j.withinPairLimit(len(j.verdict.Findings)) {
		return true
	}
	names := namesOf([]*statefile.Object{stored})
	for _, f := range j.verdict.Findings {
		paths := f.Paths
		if f.Kind == tfplan.KindOutputOnly {
			paths = []string{""}
		}
		if f.Values == nil || len(paths) == 0 {
			continue
		}
		usedOld := len(mentions(f.Values.Before, names)) > 0 || j.dependedOn(f, oldBlock)
		readsNew := func(path string) bool { return j.reads(f, path, []statefile.Addr{newBlock}) }
		if usedOld && slices.ContainsFunc(paths, readsNew) {
			return true
		}
	}
	return false
}

// dependedOn reports whether the state before records that a finding's object depends on a resource.
func (j *judge) dependedOn(f Finding, resource statefile.Addr) bool {
	o := j.edit.before.Object(j.edit.origin(f.StoredRef()))
	return o != nil && slices.Contains(o.Dependencies(), resource.String())
}

// forgotten has, by type, what the plan before did to each object that the write or its removed blocks let go.
func (j *judge) forgotten() map[string][]tfplan.Change {
	byType := map[string][]tfplan.Change{}
	add := func(ref statefile.Ref) {
		was, found := j.before.stored[ref]
		if found && was.Values != nil && ref.Deposed == "" {
			byType[ref.Addr.Type] = append(byType[ref.Addr.Type], was)
		}
	}
	for _, change := range j.edit.changes {
		if change.Kind == diff.Removed {
			add(change.Before.Ref())
		}
	}
	for _, f := range j.verdict.Findings {
		if f.Kind == tfplan.KindForget && f.Standing == Intended {
			add(f.StoredRef())
		}
	}
	return byType
}

// findSharedIDs objects to two records of one real object, unless the state had both already. No plan shows that.
func (j *judge) findSharedIDs() {
	type key struct{ resourceType, id string }
	var edited []*statefile.Object
	records := map[key][]*statefile.Object{}
	for _, change := range j.edit.changes {
		if change.After == nil || identity.Unique(change.After) == "" {
			continue
		}
		if mayMeanAnotherObject(change) {
			edited = append(edited, change.After)
			records[key{change.After.Addr().Type, identity.Unique(change.After)}] = nil
		}
	}
	if len(edited) == 0 {
		return
	}
	for _, o := range j.edit.after.Objects() {
		k := key{o.Addr().Type, identity.Unique(o)}
		if earlier, wanted := records[k]; wanted {
			records[k] = append(earlier, o)
		}
	}
	reported := map[*statefile.Object]bool{}
	for _, o := range edited {
		for _, other := range records[key{o.Addr().Type, identity.Unique(o)}] {
			if other == o || reported[other] {
				continue
			}
			shareID := identity.OneObject(j.asRefreshed(o), j.asRefreshed(other))
			if !shareID || j.wereOneObject(o, other) {
				continue
			}
			reported[o] = true
			// A repair or an upgrade keeps what the state had, although that cannot be compared.
			intended := j.Purpose.AllowDuplicate || j.Purpose.Repairs || j.Purpose.Upgrades
			j.verdict.Faults = append(j.verdict.Faults, Fault{Kind: SharedID, Address: o.Ref().String(), Other: other.Ref().String(), Intended: intended})
			break
		}
	}
}

// asRefreshed prefers what the provider read, since an edited ID leaves the other attributes stale.
func (j *judge) asRefreshed(o *statefile.Object) *statefile.Object {
	if j.refreshed == nil {
		return o
	}
	return cmp.Or(j.refreshed.Object(o.Ref()), o)
}

// wereOneObject reports whether the state before had both records of the one object already.
func (j *judge) wereOneObject(a, b *statefile.Object) bool {
	first := j.edit.before.Object(j.edit.origin(a.Ref()))
	second := j.edit.before.Object(j.edit.origin(b.Ref()))
	return first != nil && second != nil && first != second && identity.OneObject(first, second)
}
