package verify

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// planIndex finds a plan's changes by object, by address and by type.
type planIndex struct {
	plan *tfplan.Plan
	// stored has the changes to objects of the state, by where the state has them.
	stored map[statefile.Ref]tfplan.Change
	// unstored has the other changes, such as creates, imports and outputs, by address.
	unstored map[string]tfplan.Change
	// creates and destroys are by type.
	creates, destroys map[string][]tfplan.Change
	// hasScratchPathChange means that a change may come from the scratch copy's location, and others may follow from it.
	hasScratchPathChange bool
}

func newPlanIndex(plan *tfplan.Plan, changes []tfplan.Change) *planIndex {
	index := &planIndex{
		plan: plan, stored: map[statefile.Ref]tfplan.Change{}, unstored: map[string]tfplan.Change{},
		creates: map[string][]tfplan.Change{}, destroys: map[string][]tfplan.Change{},
	}
	for _, c := range changes {
		ref := c.StoredRef()
		if isStored(c) {
			index.stored[ref] = c
		} else {
			index.unstored[c.Address] = c
		}
		if c.ScratchPath && rewritesObject(c.Kind) {
			index.hasScratchPathChange = true
		}
		if c.Values == nil || c.Deposed != "" {
			continue
		}
		switch c.Kind {
		case tfplan.KindCreate:
			index.creates[ref.Addr.Type] = append(index.creates[ref.Addr.Type], c)
		case tfplan.KindDestroy:
			index.destroys[ref.Addr.Type] = append(index.destroys[ref.Addr.Type], c)
		}
	}
	return index
}

// isStored reports a change that starts from an object of the state.
func isStored(c tfplan.Change) bool {
	return c.Kind != tfplan.KindCreate && !c.Importing && c.HasObject()
}

// counterpart returns this plan's change to the same object as c. Origin is where this plan's state has that object.
func (p *planIndex) counterpart(c tfplan.Change, origin statefile.Ref) (tfplan.Change, bool) {
	if isStored(c) {
		found, ok := p.stored[origin]
		return found, ok
	}
	found, ok := p.unstored[c.Address]
	return found, ok && found.Importing == c.Importing
}

// valuesFor returns the change in this plan whose values c must agree with. For an object that
// this plan destroys, that is the create of the block which the object has been moved to.
func (p *planIndex) valuesFor(c tfplan.Change, origin statefile.Ref) tfplan.Change {
	found, _ := p.counterpart(c, origin)
	if found.Kind == tfplan.KindDestroy {
		return p.unstored[c.Address]
	}
	return found
}

// moves reports whether this plan, which may be nil, moves c's object to the same address.
func (p *planIndex) moves(c tfplan.Change) bool {
	return p != nil && p.stored[c.StoredRef()].Address == c.Address
}

// compare settles the Added findings by what the plan before did to the same object.
func (j *judge) compare() {
	for i, f := range j.verdict.Findings {
		if !isAdded(f) {
			continue
		}
		compared := j.compareOne(f)
		if compared.Standing.Against() && j.followsEditedItem(f.Change) {
			compared = f
			compared.Standing = Intended
		}
		j.verdict.Findings[i] = compared
	}
}

// compareOne applies the first rule that fits. A finding that none clears stays Added.
func (j *judge) compareOne(f Finding) Finding {
	ref := f.StoredRef()
	origin := j.edit.origin(ref)
	was, plannedBefore := j.before.counterpart(f.Change, origin)

	if f.Kind == tfplan.KindCreate && j.lostByMove(ref) {
		f.Standing = Worse
		return f
	}
	if f.Kind == tfplan.KindMove || f.Kind == tfplan.KindSensitivityOnly || f.Kind == tfplan.KindImport {
		return j.compareHarmless(f, plannedBefore)
	}
	if j.keepsHalfOfReplacement(f, was) {
		f.Standing = Intended
		return j.compareValues(f, j.before.stored[ref])
	}
	if j.undoesShiftedUpdate(f, was) {
		f.Standing = Intended
		return f
	}
	if !plannedBefore {
		return f
	}

	wasDestroyed := was.Kind == tfplan.KindDestroy
	blockWasCreated := j.before.unstored[f.Address].Kind == tfplan.KindCreate
	if f.Reason == "replace_because_tainted" && wasDestroyed && blockWasCreated {
		// A tainted object follows its renamed block. That is the same destroy and create as before.
		f.Standing = Existing
		return f
	}
	if rewritesObject(f.Kind) && wasDestroyed && j.fitsBlockBest(was, f.Address) {
		// The block was edited as well as renamed, and the write turns a destroy and a create into one change.
		f.Standing = Intended
		return j.compareValues(f, j.before.valuesFor(f.Change, origin))
	}

	moved := origin != ref || f.Address != was.Address
	f.Standing = standingByKind(f.Change, was, moved)
	if f.Standing == Existing {
		return j.compareValues(f, was)
	}
	return f
}

// lostByMove reports an object that was moved here, and that the refresh found before but does not now.
func (j *judge) lostByMove(ref statefile.Ref) bool {
	origin := j.edit.origin(ref)
	_, found := j.before.stored[origin]
	return origin != ref && found
}

// compareHarmless judges a change that touches no infrastructure. Planned says that the plan before had one for the object.
func (j *judge) compareHarmless(f Finding, planned bool) Finding {
	ref := f.StoredRef()
	switch {
	case planned:
		f.Standing = Existing
	case f.Kind == tfplan.KindImport:
		// An import block may bring back what the write forgets. Any other new import stays Added,
		// since it brings an object that some address has already.
		if j.edit.left[ref].Kind == diff.Removed {
			f.Standing = Intended
			f.Warning = true
		}
	case f.Kind == tfplan.KindSensitivityOnly && j.edit.arrived[ref].Kind != diff.Added:
		f.Standing = Intended
	case f.Kind == tfplan.KindMove && j.edit.origin(ref).Addr == f.Addr && !j.Purpose.valuesAreRecorded():
		f.Standing = Allowed
		j.addDoubt(MovedBack, f.Address)
	default:
		f.Standing = Allowed
	}
	return f
}

// standingByKind says how a change stands against the one that the plan before had for the same object, by their kinds.
// Moved means that the write gives the object another address, in the state or by a new block.
func standingByKind(now, was tfplan.Change, moved bool) Standing {
	switch {
	case !touchesObjects(was.Kind) && touchesObjects(now.Kind):
		return Added
	case now.Kind == tfplan.KindDestroy && moved && now.Deposed == "":
		// A move to an address that the configuration lacks is most likely a typo.
		return Added
	case destroys(now.Kind) && storedID(now) != storedID(was):
		return Added // It destroys another object.
	case now.Kind == tfplan.KindUpdate && was.Kind == tfplan.KindReplace:
		return Existing
	case now.Kind == was.Kind && !covers(was.ReplacePaths, now.ReplacePaths):
		return Worse // It would be replaced even with the first cause cured.
	case now.Kind == was.Kind:
		return Existing
	case was.Kind == tfplan.KindDestroy:
		return Added
	}
	return Worse
}

// compareValues checks that f sets the same values as was, its counterpart in the plan before.
// Another value makes it Worse, and one that cannot be compared is a doubt.
func (j *judge) compareValues(f Finding, was tfplan.Change) Finding {
	setsValues := rewritesObject(f.Kind) || f.Kind == tfplan.KindCreate || f.Kind == tfplan.KindOutputOnly
	if !setsValues {
		return f
	}
	ref := f.StoredRef()
	editedByHand := len(j.edit.arrived[ref].Attributes) > 0 && !j.Purpose.valuesAreRecorded()
	var overwritten []string
	var doubted Cause
	for _, value := range j.verdict.Plan.Against(j.before.plan).Values(f.Change, was) {
		// The plan before replaced the object only because this value was unknown. Now it is known, and still replaces it.
		if value.BecameKnown && covers(f.ReplacePaths, []string{value.Path}) {
			f.Warning = true
		}
		why := byConfiguration
		if value.BecameKnown {
			why = j.causeOf(f, value)
		}
		switch {
		case !value.Agreed, why == byWrongPairing:
			f.OtherValues = append(f.OtherValues, value.Path)
		case why == byNewObject:
			f.Standing = Intended
		case why == byEither:
			doubted = Pairing
		case value.Unknown && j.unknownMayHideWrite(f, value):
			doubted = UnknownValue
		case value.OtherStart && editedByHand:
			overwritten = append(overwritten, value.Path+" of "+f.Address)
		}
	}
	if len(f.OtherValues) > 0 {
		f.Standing = Worse
		return f
	}
	if doubted != "" {
		j.addDoubt(doubted, f.Address)
	}
	for _, subject := range overwritten {
		j.addDoubt(Applied, subject)
	}
	if !j.before.hasScratchPathChange || !rewritesObject(f.Kind) {
		return f
	}
	// The plan before may have had this change only because of the scratch copy's path. Then it excuses nothing.
	if j.edit.concerns(ref) || !identical(f.Change, was) {
		f.Unproven = true
		j.addDoubt(ScratchPath, f.Address)
	}
	return f
}

// rewritesObject reports the kinds of change that an object's values decide.
func rewritesObject(kind tfplan.Kind) bool {
	return kind == tfplan.KindUpdate || kind == tfplan.KindReplace
}

// identical reports two changes of the same values into the same values, under one block.
func identical(a, b tfplan.Change) bool {
	if a.Address != b.Address || a.Values == nil || b.Values == nil {
		return false
	}
	return reflect.DeepEqual(a.Values.Before, b.Values.Before) &&
		reflect.DeepEqual(a.Values.After, b.Values.After) &&
		reflect.DeepEqual(a.Values.AfterUnknown, b.Values.AfterUnknown)
}

// storedID is the ID of the object that a change starts from, or "".
func storedID(c tfplan.Change) string { return storedText(c, "id") }

// storedText is a string attribute of the object that a change starts from, or "".
func storedText(c tfplan.Change, attribute string) string {
	if c.Resource == nil || c.Resource.Change == nil {
		return ""
	}
	values, _ := c.Resource.Change.Before.(map[string]any)
	text, _ := values[attribute].(string)
	return text
}

// covers reports whether every path is one of outer, or lies inside one.
func covers(outer, paths []string) bool {
	for _, path := range paths {
		if !slices.ContainsFunc(outer, func(prefix string) bool { return isWithin(path, prefix) }) {
			return false
		}
	}
	return true
}

func isWithin(path, outer string) bool {
	return path == outer || strings.HasPrefix(path, outer+".") || strings.HasPrefix(path, outer+"[")
}
