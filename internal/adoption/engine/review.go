package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// stateEdit is a value that we wrote into an entry, and the one it replaced.
type stateEdit struct {
	path     statefile.Path
	old, new any
}

// review reads what a plan would do to the object, and reports whether that is
// nothing. Otherwise it corrects the object or fails it.
func (b *batch) review(o *object, planned *tfjson.ResourceChange, refreshed *snapshot, causes upstream) bool {
	switch {
	case planned == nil:
		o.fail(errors.New("the plan does not keep it at this address; if a moved block moves it, adopt it at the new one"))
		return false
	case planned.Change.Actions.Create() && o.revertWritten():
		return false
	case planned.Change.Actions.Create():
		o.fail(errGone(o))
		return false
	case planned.Change.After == nil:
		o.fail(errNoInstance)
		return false
	}
	change := planned.Change
	undone := o.observe(change)
	if name := known.Of(o.addr.Type).Present; name != "" && o.generated() && attr.Size(o.observed[name]) == 0 {
		o.fail(fmt.Errorf("%w: refresh read no %s, or not the same for all that it covers; write the block yourself", report.ErrNotFound, name))
		return false
	}
	if importid.IsDeleted(o.addr.Type, o.observed) {
		o.fail(fmt.Errorf("%w: its current version is deleted or destroyed, and only its metadata is left", report.ErrNotFound))
		return false
	}
	if change.Actions.NoOp() {
		return !undone && o.settle(refreshed)
	}
	corrected := b.correctDifferences(o, change, causes)
	marksDiffer := !slices.EqualFunc(attr.Marked(change.BeforeSensitive), attr.Marked(change.AfterSensitive), slices.Equal)
	if b.byImportBlock(o) && marksDiffer && len(o.differences) == 0 {
		return o.settle(refreshed) // The apply only records which values are sensitive.
	}
	if len(o.differences) == 0 || (corrected && marksDiffer && o.marksTried == 0) {
		corrected = b.correctMarks(o, change) || corrected
	}
	if !corrected {
		o.addObjectChanges(change)
	}
	switch {
	case corrected:
	case len(o.differences) == 0:
		o.differs(o.hiddenCause(planned))
	case b.nearlyMatches(o, change):
		o.updating = true
		return !undone && o.settle(refreshed)
	case len(o.unsetFields()) > 0:
		o.differs(describeUnset(o.unsetFields()))
	case slices.ContainsFunc(o.differences, o.lacksPrefix):
		o.differs("its block has a prefix, which is part of its results; give the ID as PREFIX,ID")
	case o.generated():
		o.differs("no block that could be generated agrees with it")
	default:
		o.differs(o.disagreement())
	}
	return false
}

func (o *object) disagreement() string {
	place := fmt.Sprintf("%s line %d", o.report.File, o.block.Line)
	if len(o.block.Overrides) > 0 {
		place += ", as overridden in " + strings.Join(o.block.Overrides, " and ")
	}
	return "it disagrees with its block in " + place + "; change one or the other, and run this again"
}

// observe takes in a fresh reading, and reports whether refresh undid any of our edits.
func (o *object) observe(change *tfjson.Change) (undone bool) {
	o.observed, _ = attr.Clone(change.Before).(attr.Object)
	o.secrets.mark(slices.Concat(attr.Marked(change.BeforeSensitive), attr.Marked(change.AfterSensitive)))
	o.secrets.learn(change.Before)
	o.secrets.learn(change.After)
	if o.draft != nil {
		o.draft.Observe(o.observed)
	}
	for _, edit := range o.written {
		if read := attr.Get(o.observed, edit.path); !o.schema.At(edit.path).Same(read, edit.new) {
			o.store(edit.path, read)
			o.retract("state", edit.path)
			o.unassume(edit.path)
			undone = true
			wasSet := slices.ContainsFunc(o.assignments, func(a assignment) bool { return slices.Equal(a.path, edit.path) })
			if wasSet && !o.isMask(edit.path, read) {
				o.warnOfUndone(edit.path)
			}
		}
	}
	o.written = nil
	o.matched = nil
	o.differences = nil
	o.updating = false
	return undone
}

func (o *object) unassume(path statefile.Path) {
	o.assumed = slices.DeleteFunc(o.assumed, func(assumed statefile.Path) bool { return slices.Equal(assumed, path) })
}

func (o *object) warnOfUndone(path statefile.Path) {
	o.report.Warnings = append(o.report.Warnings, fmt.Sprintf("--set %s had no effect: refresh read another value from the object", path))
}

// settle makes the last checks on an object that the plan leaves alone.
func (o *object) settle(refreshed *snapshot) bool {
	if o.handBack != "" {
		o.fail(fmt.Errorf("%w: %s; add the block, and run this again", report.ErrNeedsBlock, o.handBack))
		return false
	}
	// Terraform records an object's dependencies only once it plans no change for it.
	e, err := refreshed.entry(o.at)
	o.fail(err)
	o.ordered = true
	return err == nil && (e == nil || !o.entry.TakeOrdering(e))
}

func (b *batch) correctDifferences(o *object, change *tfjson.Change, causes upstream) bool {
	o.differences = o.schema.Differences(change)
	work, inherited, passing := causes.sort(o, change)
	o.waiting = passing
	retreated := !passing && o.generated() && len(o.differences) > 0 && b.retreat(o)
	switch {
	case retreated: // The next plan judges what the block says. What it leaves out need not wait.
		work = slices.DeleteFunc(slices.Clone(work), o.draft.Writes)
		inherited = o.differences
	case !passing:
		work = o.differences
		inherited = nil
	}
	if slices.ContainsFunc(inherited, func(d schema.Difference) bool { return d.Replaces }) {
		return true
	}
	// The other differences of a replacement are mostly the defaults of a new object.
	if replacing := slices.DeleteFunc(slices.Clone(work), func(d schema.Difference) bool { return !d.Replaces }); len(replacing) > 0 && o.generated() {
		work = replacing
	}
	corrected := passing || retreated
	for _, d := range work {
		corrected = b.remedy(o, d) || corrected
	}
	return corrected
}

// remedy tries configuration, then the state, and last ignore_changes. A user's block gets only the state.
func (b *batch) remedy(o *object, d schema.Difference) bool {
	if o.remedyZeros(d) {
		return true
	}
	wasLookedUp := b.byImportBlock(o) && attr.OverlapsAny(o.stateTried, d.Path)
	// No update sends a value whose change would replace the object, so a blank does no harm there.
	if b.byImportBlock(o) && o.generated() && d.Replaces && (wasLookedUp || (attr.Empty(d.Before) && o.mayBeUnread(d))) {
		return o.draft.Ignore(d.Path, "an import does not read it, and it cannot change without a replacement")
	}
	if wasLookedUp || o.setsUnsetField(d) || o.replacesMask(d) || b.leavesToUpdate(o, d) {
		return false
	}
	if o.generated() && o.draft.Match(d.Path) {
		o.matched = append(o.matched, d.Path)
		o.doubtful = true
		o.correct("configuration", d.Path, "set to the object's value, which differs from the provider's default")
		return true
	}
	if o.mayBeUnread(d) && b.byImportBlock(o) {
		return false // Ignoring it would leave a blank in the state, in place of the provider's default.
	}
	if o.mayBeUnread(d) {
		o.writeState(d.Path, d.After, "the provider never reads it, so the state takes your block's value unchecked")
		switch {
		case o.isManifest(d):
			o.confirm(d.Path, "the object has all that it says")
		case o.isBinaryData(d):
			o.correct("state", d.Path, "the provider reads it only once the state has its keys")
		case !o.generated():
			o.assumed = append(o.assumed, d.Path)
		}
		return true
	}
	if !o.generated() {
		return false
	}
	if o.draft.MarkDigest(d) {
		return true
	}
	if o.draft.Refused(d.Path) {
		return o.draft.Ignore(d.Path, "the provider's validation refuses the object's real value")
	}
	return o.draft.Ignore(d.Path, "the provider plans a change whatever the configuration says")
}

// mayBeUnread reports whether the stored value may be a blank, or a default
// that import filled in, and not a fact about the object. Refresh then decides.
func (o *object) mayBeUnread(d schema.Difference) bool {
	if d.Unknown || attr.OverlapsAny(o.stateTried, d.Path) {
		return false
	}
	// A placeholder in the state would be sent to the object with its next update.
	if o.draft != nil && attr.OverlapsAny(o.draft.Placeholders(), d.Path) {
		return false
	}
	if o.lacksPrefix(d) {
		return false
	}
	node := o.schema.At(d.Path)
	if attr.Empty(d.Before) {
		// An empty number or flag that is required was worked out from the ID.
		return d.Before == nil || !node.Required || node.Kind == schema.String
	}
	scalar := node.Kind == schema.Bool || node.Kind == schema.Number || node.Kind == schema.String
	fromID := node.Kind != schema.Bool && strings.Contains(o.ID, fmt.Sprint(d.Before))
	inMap := o.schema.At(d.Path[:len(d.Path)-1]).Kind == schema.Map
	return !o.generated() && o.report.Method == ModeImport && scalar && node.Optional && !fromID && !inMap && !o.secrets.holds(d.Path, d.Before)
}

// lacksPrefix reports a random_id that was imported without its prefix. Storing the argument
// would give a clean plan, and leave the prefix out of hex and every other result.
func (o *object) lacksPrefix(d schema.Difference) bool {
	return typefacts.Of(o.addr.Type).PrefixInID && d.Path.String() == "prefix" && attr.Empty(d.Before)
}

func (o *object) writeState(path statefile.Path, v any, reason string) {
	o.written = append(o.written, stateEdit{path, attr.Get(o.values(), path), v})
	o.stateTried = append(o.stateTried, path)
	o.store(path, attr.Clone(v))
	o.correct("state", path, reason)
}

// revertWritten takes back the edits of the last round, after which the provider could not read the object.
func (o *object) revertWritten() bool {
	edits := o.written
	for _, edit := range slices.Backward(edits) {
		o.store(edit.path, edit.old)
		o.retract("state", edit.path)
		o.unassume(edit.path)
	}
	o.written = nil
	return len(edits) > 0
}

// correctMarks stores the sensitive paths that the plan expects. A plan mixes the
// schema's marks with the configuration's, and older versions store only the latter.
func (b *batch) correctMarks(o *object, change *tfjson.Change) bool {
	all := attr.Marked(change.AfterSensitive)
	for i, path := range all {
		all[i] = o.schema.Addressable(path)
	}
	all = slices.CompactFunc(all, slices.Equal)
	except := func(drop func(statefile.Path) bool) []statefile.Path {
		return slices.DeleteFunc(slices.Clone(all), drop)
	}
	guesses := [][]statefile.Path{
		except(func(p statefile.Path) bool { return !o.schema.SettableAt(p) || attr.Empty(attr.Get(change.After, p)) }),
		except(o.schema.SensitiveAt),
		all,
	}
	if b.binary.AtLeast("1.8.0") && !b.binary.OpenTofu {
		guesses[0], guesses[2] = guesses[2], guesses[0]
	}
	isMap := func(p statefile.Path) bool { return o.schema.At(p).Kind == schema.Map }
	for o.marksTried < len(guesses) {
		marks := guesses[o.marksTried]
		o.marksTried++
		if o.entry.SetMarks(marks, isMap) {
			o.report.Corrections = slices.DeleteFunc(o.report.Corrections, func(c report.Correction) bool { return c.Kind == "sensitivity" })
			for _, path := range marks {
				if !attr.Empty(attr.Get(change.After, path)) {
					o.correct("sensitivity", path, "marked sensitive in the state, as it is in the plan")
				}
			}
			return true
		}
	}
	return false
}
