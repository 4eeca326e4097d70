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

// findUnexercised looks for the parts of the edit that the plan threw away before it planned. It proves nothing of those.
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
			j.notFound(change)
			continue
		}
		if j.refreshed == nil || change.Before == nil || j.Purpose.recorded() {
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
		if resource := ref.Addr.Resource(); keptOtherProvider(change, refreshed) && !rebound[resource] {
			rebound[resource] = true
			j.doubt(OtherProvider, resource.String())
		}
		for _, value := range change.Attributes {
			if overwritten(value, refreshed) {
				j.doubt(Refreshed, fmt.Sprintf("%s of %s", shownPath(value.Path), ref))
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

// notFound judges an object that the write stores or changes, and that the refresh does not find. The plan
// alone may pass: it has the same create as before the object came, or no change at all.
func (j *judge) notFound(change diff.ObjectChange) {
	address := change.After.Addr().String()
	switch {
	case !isCurrent(change.After):
	case change.Before == nil && j.Purpose.Receives:
		lost := tfplan.NewChange(tfplan.KindForget, address, "")
		lost.Reason = reasonInTransit
		j.verdict.Findings = append(j.verdict.Findings, Finding{Change: lost, Standing: Pending})
	case j.Purpose.recorded():
	case change.Before == nil, len(change.Attributes) > 0, change.Before.Provider() != change.After.Provider():
		j.doubt(NotFound, address)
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

func overwritten(edit diff.ValueChange, refreshed *statefile.Object) bool {
	now, _ := refreshed.Attribute(edit.Path)
	// A set may come back in another order, so inside a list only a return to the old value counts.
	inList := slices.ContainsFunc(edit.Path, func(step statefile.Key) bool { _, ok := step.Int(); return ok })
	comparable := !inList && jsonspan.Value(edit.After).Kind() < jsonspan.Array
	return !sameValue(now, edit.After) && (comparable || sameValue(now, edit.Before))
}

// sameValue allows for a flatmap, whose strings a refresh turns into numbers and booleans.
func sameValue(x, y []byte) bool {
	a, b := jsonspan.Value(x), jsonspan.Value(y)
	if a.IsNull() || b.IsNull() {
		return a.IsNull() == b.IsNull()
	}
	return jsonspan.Equal(a, b) || a.Kind() < jsonspan.Array && b.Kind() < jsonspan.Array && a.Scalar() == b.Scalar()
}
