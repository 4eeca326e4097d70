package verify

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// planIndex finds a plan's changes.
type planIndex struct {
	plan *tfplan.Plan
	// stored has the changes to objects of the state. The others, such as creates and outputs, are by address.
	stored   map[statefile.Ref]tfplan.Change
	unstored map[string]tfplan.Change
	// creates and destroys are by type.
	creates, destroys map[string][]tfplan.Change
	// distorted means that a change may come from the scratch copy's location, and others may follow from it.
	distorted bool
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
		switch {
		case c.Values == nil, c.Deposed != "":
		case c.Kind == tfplan.KindCreate:
			index.creates[ref.Addr.Type] = append(index.creates[ref.Addr.Type], c)
		case c.Kind == tfplan.KindDestroy:
			index.destroys[ref.Addr.Type] = append(index.destroys[ref.Addr.Type], c)
		}
		index.distorted = index.distorted || c.ScratchPath && byValues(c.Kind)
	}
	return index
}

// isStored reports a change that starts from an object of the state.
func isStored(c tfplan.Change) bool {
	return c.Kind != tfplan.KindCreate && !c.Importing && c.HasObject()
}

// counterpart is this plan's change to the object that c is about, which was at origin.
func (p *planIndex) counterpart(c tfplan.Change, origin statefile.Ref) (tfplan.Change, bool) {
	if isStored(c) {
		found, ok := p.stored[origin]
		return found, ok
	}
	found, ok := p.unstored[c.Address]
	return found, ok && found.Importing == c.Importing
}

// valuesFor is the change whose values c is held to. An object that was to be destroyed gets those of its new block.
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
		ref := f.StoredRef()
		origin := j.edit.origin(ref)
		was, planned := j.before.counterpart(f.Change, origin)
		switch {
		case f.Kind == tfplan.KindCreate && j.lostByMove(ref):
			f.Standing = Worse
		case f.Kind == tfplan.KindMove, f.Kind == tfplan.KindSensitivityOnly, f.Kind == tfplan.KindImport:
			f = j.compareHarmless(f, planned)
		case j.keepsHalfOfReplacement(f, was):
			f.Standing = Intended
			f = j.compareValues(f, j.before.stored[ref])
		case !planned:
		case f.Reason == "replace_because_tainted" && was.Kind == tfplan.KindDestroy && j.before.unstored[f.Address].Kind == tfplan.KindCreate:
			// The same destroy and create as before, and no sign of a wrong block.
			f.Standing = Existing
		case byValues(f.Kind) && was.Kind == tfplan.KindDestroy && j.fitsBlockBest(was, f.Address):
			// The block was edited as well as renamed, and the write makes one change of a destroy and a create.
			f.Standing = Intended
			f = j.compareValues(f, j.before.valuesFor(f.Change, origin))
		default:
			f.Standing = relative(f.Change, was, origin != ref || f.Address != was.Address)
			if f.Standing == Existing {
				f = j.compareValues(f, was)
			}
		}
		j.verdict.Findings[i] = f
	}
}

// keepsHalfOfReplacement reports what is left of a replacement once the write has put shifted keys right.
// Was is what the plan before did to the finding's object.
func (j *judge) keepsHalfOfReplacement(f Finding, was tfplan.Change) bool {
	switch f.Kind {
	case tfplan.KindDestroy:
		// The object was to be destroyed anyway, and the one that takes its address needs no change.
		return was.Kind == tfplan.KindReplace && storedID(f.Change) == storedID(was) && j.isSettled(was)
	case tfplan.KindCreate:
		// An object was to be made here anyway, and the one that leaves needs no change where it goes.
		replaced := j.before.stored[f.Ref()]
		return replaced.Kind == tfplan.KindReplace && j.edit.after.Object(f.Ref()) == nil && j.isSettled(replaced)
	}
	return false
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
		// Any other new import brings an object that some address has already.
		if j.edit.left[ref].Kind == diff.Removed {
			f.Standing = Intended
			f.Warning = true
		}
	case f.Kind == tfplan.KindSensitivityOnly && j.edit.arrived[ref].Kind != diff.Added:
		f.Standing = Intended
	case f.Kind == tfplan.KindMove && j.edit.origin(ref).Addr.String() == f.Address && !j.Purpose.recorded():
		f.Standing = Allowed
		j.doubt(MovedBack, f.Address)
	default:
		f.Standing = Allowed
	}
	return f
}

// relative compares two changes to one object, which may have been moved in the state or by a new block.
func relative(now, was tfplan.Change, moved bool) Standing {
	switch {
	case !adverse(was.Kind) && adverse(now.Kind):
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

// compareValues holds a change that the plan before had too to the same values.
func (j *judge) compareValues(f Finding, was tfplan.Change) Finding {
	if !byValues(f.Kind) && f.Kind != tfplan.KindCreate && f.Kind != tfplan.KindOutputOnly {
		return f
	}
	ref := f.StoredRef()
	var overwritten []string
	var doubted Cause
	for _, value := range j.verdict.Plan.Against(j.before.plan).Values(f.Change, was) {
		// The plan before replaced it for want of this value. Now the value that the write brings replaces it.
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
		case value.Unknown && j.hidesWrite(f, value):
			doubted = UnknownValue
		case value.OtherStart && len(j.edit.arrived[ref].Attributes) > 0 && !j.Purpose.recorded():
			overwritten = append(overwritten, value.Path+" of "+f.Address)
		}
	}
	if len(f.OtherValues) > 0 {
		f.Standing = Worse
		return f
	}
	if doubted != "" {
		j.doubt(doubted, f.Address)
	}
	for _, subject := range overwritten {
		j.doubt(Applied, subject)
	}
	// The user's own plan before may lack this change, and those that follow from it.
	if j.before.distorted && byValues(f.Kind) && (j.edit.concerns(ref) || !identical(f.Change, was)) {
		f.Unproven = true
		j.doubt(ScratchPath, f.Address)
	}
	return f
}

// byValues reports the kinds of change that an object's values decide.
func byValues(kind tfplan.Kind) bool { return kind == tfplan.KindUpdate || kind == tfplan.KindReplace }

// identical reports two changes of the same values into the same values, under one block.
func identical(a, b tfplan.Change) bool {
	if a.Address != b.Address || a.Values == nil || b.Values == nil {
		return false
	}
	x, y := a.Values, b.Values
	return reflect.DeepEqual([]any{x.Before, x.After, x.AfterUnknown}, []any{y.Before, y.After, y.AfterUnknown})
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
		if !slices.ContainsFunc(outer, func(prefix string) bool {
			rest, ok := strings.CutPrefix(path, prefix)
			return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
		}) {
			return false
		}
	}
	return true
}
