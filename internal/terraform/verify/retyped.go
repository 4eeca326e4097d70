package verify

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// findNamesakes objects to a change of type that leads to another object with the same ID, such as a role named like a user.
// The plan is clean then, and the first object is forgotten.
func (j *judge) findNamesakes() {
	if j.refreshed == nil || j.Purpose.valuesAreRecorded() || len(j.Purpose.Adopted) > 0 {
		return
	}
	removed := map[string][]*statefile.Object{}
	for _, change := range j.edit.changes {
		if change.Kind == diff.Removed && isCurrent(change.Before) && change.Before.ID() != "" {
			removed[change.Before.ID()] = append(removed[change.Before.ID()], change.Before)
		}
	}
	for _, change := range j.edit.changes {
		if change.Kind != diff.Added || !isCurrent(change.After) {
			continue
		}
		formers := removed[change.After.ID()]
		now := j.asRefreshed(change.After)
		isSame := func(former *statefile.Object) bool { return otherGlobalName(former, now) == "" }
		if len(formers) == 0 || slices.ContainsFunc(formers, isSame) {
			continue
		}
		lost := tfplan.NewChange(tfplan.KindForget, formers[0].Addr().String(), "")
		lost.Reason = "under its ID the new type finds another object, with another " + otherGlobalName(formers[0], now)
		j.verdict.Findings = append(j.verdict.Findings, Finding{Change: lost, Standing: Pending})
	}
}

var kubernetesUID = statefile.Path{statefile.StringKey("metadata"), statefile.IntKey(0), statefile.StringKey("uid")}

// otherGlobalName returns an attribute that tells two objects apart wherever they are, or "".
func otherGlobalName(a, b *statefile.Object) string {
	values, _ := attr.Decoded(a.Attributes()).(attr.Object)
	paths := []statefile.Path{kubernetesUID}
	for _, name := range attr.Keys(values) {
		if identity.IsGlobal(name) {
			paths = append(paths, attr.Top(name))
		}
	}
	for _, path := range paths {
		first, _ := a.Attribute(path)
		second, _ := b.Attribute(path)
		bothSet := !attr.Blank(attr.Decoded(first)) && !attr.Blank(attr.Decoded(second))
		if bothSet && !sameValue(first, second) {
			return attr.LastName(path)
		}
	}
	return ""
}
