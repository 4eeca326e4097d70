package verify

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// A "reader" is a resource or an output that reads an object which the write moves, adds or edits.
// The plan before often left its value unknown, since it meant to create that object. The two plans
// then cannot be compared, so this file compares the newly planned value with the stored one.

// arrivals describes the objects that the write puts under a block.
type arrivals struct {
	// moved has the new address of each moved object, by where it was.
	moved map[statefile.Ref]string
	// hasAdded is true if any object is new to the state.
	hasAdded bool
	// names are those of these objects, and of all others of the same types.
	names []objectName
	// uncertain are the resources that got an object which another block, or another object, fits as well.
	uncertain []statefile.Addr
	// displaced are the resources in which an instance is now another object, or has other values.
	displaced []statefile.Addr
}

// arrivals works them out on first use. The state before must have been planned.
func (j *judge) arrivals() *arrivals {
	if j.arrived != nil {
		return j.arrived
	}
	a := &arrivals{moved: j.moves()}
	j.arrived = a
	types := map[string]bool{}
	var added []*statefile.Object
	for _, change := range j.edit.changes {
		if !isCurrent(change.After) {
			continue
		}
		types[change.After.Addr().Type] = true
		if change.Kind == diff.Added {
			added = append(added, change.After)
		}
		wasOccupied := j.edit.before.Object(change.After.Ref()) != nil
		if wasOccupied && !keepsValuesInPlace(change) {
			a.displaced = append(a.displaced, change.After.Addr().Config())
		}
	}
	for from, to := range a.moved {
		types[from.Addr.Type] = true
		was := j.before.stored[from]
		create := j.before.unstored[to]
		if was.Kind == tfplan.KindDestroy && create.Kind == tfplan.KindCreate && j.hasRival(was, create) {
			a.uncertain = append(a.uncertain, create.Addr.Config())
		}
	}
	stored := slices.DeleteFunc(slices.Clone(j.edit.before.Objects()), func(o *statefile.Object) bool {
		return !isCurrent(o) || !types[o.Addr().Type]
	})
	a.hasAdded = len(added) > 0
	a.names = namesOf(slices.Concat(stored, added))
	return a
}

// moves has the new address of each object that the state or a new moved block moves, by where it was.
func (j *judge) moves() map[statefile.Ref]string {
	moved := map[statefile.Ref]string{}
	for _, change := range j.edit.changes {
		if change.Kind == diff.Moved && isCurrent(change.After) {
			moved[change.Before.Ref()] = change.After.Addr().String()
		}
	}
	for _, c := range j.verdict.Plan.Changes {
		if c.Moves() && c.Deposed == "" && !j.before.moves(c) {
			moved[j.edit.origin(c.StoredRef())] = c.Address
		}
	}
	return moved
}

// valueCause is why a value that the write makes known differs from the stored one.
type valueCause int

const (
	byConfiguration valueCause = iota // the reader was edited, and would have changed with any object
	byWrongPairing                    // it named one object, and now names another that was moved
	byNewObject                       // it follows an object that the write adds
	byEither                          // nothing tells the configuration from the pairing
)

// causeOf explains a value that the plan before left unknown, by the objects that its stored and its planned form name.
func (j *judge) causeOf(f Finding, value tfplan.Value) valueCause {
	if value.From == nil || value.From == "" {
		return byConfiguration
	}
	a := j.arrivals()
	var from, to []objectName
	if j.withinPairLimit(len(a.names)) {
		from = mentions(value.From, a.names)
		to = mentions(value.To, a.names)
	}
	bothNameObjects := len(from) > 0 && len(to) > 0
	sameOrder := isSubsequence(from, to) || isSubsequence(to, from)
	switch {
	case bothNameObjects && sameOrder:
		return byConfiguration
	case a.namesAnotherMovedObject(from, to):
		return byWrongPairing
	case j.Purpose.valuesAreRecorded():
		return byConfiguration
	case j.reads(f, value.Path, a.uncertain):
		return byEither
	case a.hasAdded:
		return byNewObject
	}
	return byConfiguration
}

// namesAnotherMovedObject reports a value that named one object, and now names in its place another of that type which was moved.
func (a *arrivals) namesAnotherMovedObject(from, to []objectName) bool {
	for _, now := range to {
		_, moved := a.moved[now.object.Ref()]
		if !moved || slices.Contains(from, now) {
			continue
		}
		for _, was := range from {
			alike := was.attribute == now.attribute && was.object.Addr().Type == now.object.Addr().Type
			if alike && !slices.Contains(to, was) {
				return true
			}
		}
	}
	return false
}

// unknownMayHideWrite reports a value that only the apply will know, and to which the write may give another object's values.
func (j *judge) unknownMayHideWrite(f Finding, value tfplan.Value) bool {
	if j.Purpose.valuesAreRecorded() {
		return false
	}
	a := j.arrivals()
	if j.reads(f, value.Path, a.displaced) {
		return true
	}
	// A new reader has no value to lose to a wrong pairing.
	return value.From != nil && j.reads(f, value.Path, a.uncertain)
}

// reads reports whether the expression that sets a finding's value at path may use one of these resources.
func (j *judge) reads(f Finding, path string, resources []statefile.Addr) bool {
	if len(resources) == 0 {
		return false
	}
	module := f.StoredAddr.Config().Module
	var references []string
	if output, isOutput := strings.CutPrefix(f.Address, "output."); isOutput {
		references = j.verdict.Plan.OutputReferences(output)
	} else {
		references = j.verdict.Plan.ArgumentReferences(f.StoredAddr, path)
	}
	indirect := false
	for _, reference := range references {
		root, _, _ := strings.Cut(reference, ".")
		isModuleInput := root == "var" && module != ""
		if isModuleInput || slices.Contains([]string{"local", "module", "each", "data"}, root) {
			indirect = true
			continue
		}
		addr, err := statefile.ParseAddr(reference)
		addr.Module = module
		if err == nil && slices.Contains(resources, addr.Config()) {
			return true
		}
	}
	// A plan does not show where an indirect reference leads. It only lists the resources that some change draws on.
	return indirect && slices.ContainsFunc(resources, j.verdict.Plan.MayDrawOn)
}
