package stage

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// footprint is a digest of each object and output that a step changed, as it was before. The
// objects themselves would keep every intermediate state in memory.
type footprint map[string][sha256.Size]byte

func footprintOf(changes *diff.Result) footprint {
	found := footprint{}
	relocates := slices.ContainsFunc(changes.Objects, func(change diff.ObjectChange) bool { return change.Kind != diff.Changed })
	for _, change := range changes.Objects {
		followsMove := relocates && change.Kind == diff.Changed && len(change.Attributes) == 0 &&
			!slices.ContainsFunc(change.Fields, func(v diff.ValueChange) bool { return v.Path.String() != "dependencies" })
		if o := change.Before; o != nil && !followsMove {
			found[o.Ref().String()] = digest(o)
		}
	}
	for _, change := range changes.Outputs {
		if change.Before != nil {
			found["output."+change.Name] = sha256.Sum256(jsonspan.Sorted(jsonspan.Value(change.Before.Value)))
		}
	}
	return found
}

func digest(o *statefile.Object) [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%t %q %s", o.Tainted(), o.Provider(), jsonspan.Sorted(jsonspan.Value(o.Attributes()))))
}

// conflictWith says how what a step meets now differs from what it met when it was staged.
func (then footprint) conflictWith(now footprint) string {
	var changed, gone, joined []string
	for name, sum := range then {
		if current, ok := now[name]; !ok {
			gone = append(gone, name)
		} else if current != sum {
			changed = append(changed, name)
		}
	}
	for name := range now {
		if _, ok := then[name]; !ok {
			joined = append(joined, name)
		}
	}
	some := func(names []string) string {
		slices.Sort(names)
		return termtext.Some(names, 3)
	}
	switch {
	case len(changed) > 0:
		return some(changed) + " changed after this was staged"
	case len(joined) > 0:
		return "it would now also change " + some(joined)
	case len(gone) > 0:
		return "it no longer changes " + some(gone)
	}
	return ""
}

// replay applies steps to Base one by one, and sets aside each that fails or meets other objects than it did.
func (s *Stage) replay(steps []Step) *Stage {
	steps = slices.Clone(steps)
	working := s.Base
	for i := range steps {
		step := &steps[i]
		next, err := s.apply(working, step.Ops)
		if err != nil {
			step.Conflict = s.Session.Scrub(err.Error())
			continue
		}
		met := footprintOf(diff.Compare(working, next))
		if step.met == nil {
			step.met = met
			step.lineage = s.Base.Lineage()
		}
		// A state that had no lineage gets one from its repair.
		if step.lineage != "" && step.lineage != s.Base.Lineage() {
			step.Conflict = "another state has taken this one's place: the lineage differs"
		} else if step.Conflict = step.met.conflictWith(met); step.Conflict == "" {
			working = next
		}
	}
	return s.with(steps, working)
}
