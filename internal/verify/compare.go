package verify

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

type object struct{ address, deposed string }

// storedAddress is where the state has the object, before any moved block.
func storedAddress(c tfrun.Change) string {
	if c.PreviousAddress != "" {
		return c.PreviousAddress
	}
	return c.Address
}

// compare settles the Added findings by what the plan before did to the same object.
func compare(findings []Finding, before []tfrun.Change, moved map[string]string) {
	origins := make(map[string]string, len(moved))
	for from, to := range moved {
		origins[to] = from
	}
	creates, planned := map[string]bool{}, map[object]tfrun.Change{}
	for _, c := range before {
		if c.Kind == tfrun.KindCreate {
			creates[c.Address] = true
		} else if adverse(c.Kind) {
			planned[object{storedAddress(c), c.Deposed}] = c
		}
	}
	distorted := slices.ContainsFunc(before, scratchMade)
	for i, f := range findings {
		if !isAdded(f) {
			continue
		}
		if f.Kind == tfrun.KindCreate {
			// If an object was moved here that the plan before still found, the next apply loses it.
			origin, wasMoved := origins[f.Address]
			if _, found := planned[object{origin, ""}]; wasMoved && found {
				findings[i].Standing = Worse
			} else if creates[f.Address] {
				findings[i].Standing = Existing
			}
			continue
		}
		address := storedAddress(f.Change)
		origin, wasMoved := origins[address]
		if !wasMoved {
			origin = address
		}
		switch was, ok := planned[object{origin, f.Deposed}]; {
		case !ok:
		case f.Reason == "replace_because_tainted" && was.Kind == tfrun.KindDestroy && creates[f.Address]:
			// The same destroy and create as before, and no sign of a wrong block.
			findings[i].Standing = Existing
		default:
			findings[i].Standing = relative(f.Change, was, origin != address || f.Address != was.Address)
			// The user's own plan before may lack this change, and those that follow from it.
			if distorted && findings[i].Standing == Existing && byValues(f.Kind) && !identical(f.Change, was) {
				findings[i].Standing, findings[i].Unproven = Pending, true
			}
		}
	}
}

// relative compares two changes to one object, which may have been moved in the state or by a new block.
func relative(now, was tfrun.Change, moved bool) Standing {
	switch {
	case now.Kind == tfrun.KindDestroy && moved && now.Deposed == "":
		// A move to an address that the configuration lacks is most likely a typo.
		return Added
	case now.Kind == tfrun.KindDestroy && was.Kind == tfrun.KindDestroy && storedID(now) != storedID(was):
		if now.Deposed != "" {
			return Allowed // It was deposed in the other's place, as by promote.
		}
		return Added
	case now.Kind == tfrun.KindUpdate && (was.Kind == tfrun.KindUpdate || was.Kind == tfrun.KindReplace):
		if covers(was.Paths, now.Paths) {
			return Existing
		}
		return Worse
	case now.Kind == was.Kind && !covers(was.ReplacePaths, now.ReplacePaths):
		return Worse // It would be replaced even with the first cause cured.
	case now.Kind == was.Kind:
		return Existing
	case was.Kind == tfrun.KindDestroy:
		return Added
	}
	return Worse
}

// byValues reports the kinds of change that an object's values decide.
func byValues(kind tfrun.Kind) bool { return kind == tfrun.KindUpdate || kind == tfrun.KindReplace }

// scratchMade reports a change that the scratch copy's location may have caused.
func scratchMade(c tfrun.Change) bool { return c.ScratchPath && byValues(c.Kind) }

// identical reports two changes of the same values into the same values, under one block.
func identical(a, b tfrun.Change) bool {
	if a.Address != b.Address || a.Resource == nil || b.Resource == nil {
		return false
	}
	x, y := a.Resource.Change, b.Resource.Change
	return reflect.DeepEqual([]any{x.Before, x.After, x.AfterUnknown}, []any{y.Before, y.After, y.AfterUnknown})
}

// storedID is the ID of the object that a change starts from, or "".
func storedID(c tfrun.Change) string {
	if c.Resource == nil || c.Resource.Change == nil {
		return ""
	}
	values, _ := c.Resource.Change.Before.(map[string]any)
	id, _ := values["id"].(string)
	return id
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
