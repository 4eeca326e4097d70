package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reasonInTransit is the Reason of a forget that would leave an object in neither state.
const reasonInTransit = "this root module does not find the object: check its provider's account and region"

// findUnexercised doubts the parts of the edit that the refresh threw away. The plan never tried those, so it proves nothing about them.
func (j *judge) findUnexercised() {
	gone := j.gone()
	movedTo := map[statefile.Ref]statefile.Ref{}
	for _, c := range j.verdict.Plan.Changes {
		if c.Moves() {
			movedTo[c.StoredRef()] = c.Ref()
		}
	}
	rebound := map[statefile.Addr]bool{}
	for _, change := range j.edit.changes {
		if change.After == nil {
			continue
		}
		ref := change.After.Ref()
		if gone[ref] {
			j.judgeNotFound(change)
			continue
		}
		if j.refreshed == nil || change.Before == nil || j.Purpose.valuesAreRecorded() {
			continue
		}
		at, moved := movedTo[ref]
		if !moved {
			at = ref
		}
		refreshed := j.refreshed.Object(at)
		if refreshed == nil {
			continue
		}
		resource := ref.Addr.Resource()
		if keptOtherProvider(change, refreshed) && !rebound[resource] {
			rebound[resource] = true
			j.addDoubt(OtherProvider, resource.String())
		}
		for _, value := range change.Attributes {
			if overwritten(value, refreshed) {
				j.addDoubt(Refreshed, fmt.Sprintf("%s of %s", shownPath(value.Path), ref))
			}
		}
	}
}

// shownPath stops at the attribute, since the keys of a sensitive map are secret too.
func shownPath(path statefile.Path) statefile.Path { return path[:min(len(path), 1)] }

// gone has the candidate's objects that the refresh does not find.
func (j *judge) gone() map[statefile.Ref]bool {
	gone := map[statefile.Ref]bool{}
	note := func(changes []tfplan.Change, kind tfplan.Kind) {
		for _, c := range changes {
			if c.Kind == kind {
				gone[c.StoredRef()] = true
			}
		}
	}
	note(j.verdict.Plan.Drift, tfplan.KindDestroy)
	note(j.verdict.Plan.Changes, tfplan.KindCreate) // Old versions report no drift.
	return gone
}

// judgeNotFound judges an object that the write stores or changes, and that the refresh does not find. The plan
// alone may pass: it has the same create as before the object came, or no change at all.
func (j *judge) judgeNotFound(change diff.ObjectChange) {
	if !isCurrent(change.After) {
		return
	}
	address := change.After.Addr().String()
	if change.Before == nil && j.Purpose.Receives {
		lost := tfplan.NewChange(tfplan.KindForget, address, "")
		lost.Reason = reasonInTransit
		j.verdict.Findings = append(j.verdict.Findings, Finding{Change: lost, Standing: Pending})
		return
	}
	if !j.Purpose.valuesAreRecorded() && mayMeanAnotherObject(change) {
		j.addDoubt(NotFound, address)
	}
}

// keptOtherProvider reports a new provider that the plan passed over: Terraform uses the stored one only where there is no block.
func keptOtherProvider(change diff.ObjectChange, refreshed *statefile.Object) bool {
	given := change.After.Provider()
	if given == change.Before.Provider() || given == refreshed.Provider() {
		return false
	}
	// A newer Terraform respells a provider that has no source.
	return strings.Contains(given, "provider[") || identity.Provider(refreshed) != identity.Provider(change.After)
}

// overwritten reports whether the refresh replaced a value that the write sets.
func overwritten(edit diff.ValueChange, refreshed *statefile.Object) bool {
	now, _ := refreshed.Attribute(edit.Path)
	if sameValue(now, edit.After) {
		return false
	}
	if isScalar(edit.After) && !slices.ContainsFunc(edit.Path, isIndex) {
		return true
	}
	// A set may come back in another order, so in and around a list only a return to the old value counts.
	return sameValue(now, edit.Before)
}

func isIndex(step statefile.Key) bool {
	_, ok := step.Int()
	return ok
}

func isScalar(value []byte) bool { return jsonspan.Value(value).Kind() < jsonspan.Array }

// sameValue allows for a flatmap, whose strings a refresh turns into numbers and booleans.
func sameValue(x, y []byte) bool {
	a := jsonspan.Value(x)
	b := jsonspan.Value(y)
	if a.IsNull() || b.IsNull() {
		return a.IsNull() == b.IsNull()
	}
	if jsonspan.Equal(a, b) {
		return true
	}
	return isScalar(a) && isScalar(b) && a.Scalar() == b.Scalar()
}
