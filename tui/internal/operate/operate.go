// Package operate stages edits of what is selected, lists them, and leads to their review.
package operate

import (
	"context"

	"charm.land/bubbles/v2/key"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

type operator struct {
	host *ui.Host
	list *list // while it is open
}

var (
	reviewKey = ui.Key("review", "c")
	undoKey   = ui.Key("undo", "u")
	redoKey   = ui.Key("redo", "ctrl+r")
)

const (
	nothingStaged = "Nothing is staged."
	nothingToUndo = "Nothing to undo here. H undoes what has been written."
)

// Actions are the keys that stage edits, take them back, and lead to their review. A narrow footer shows the first ones.
func Actions(host *ui.Host) []ui.Action {
	const everydayEdits = 3
	o := &operator{host: host}
	staged := condition{func(ui.Selection) bool { return len(host.Stage().Steps) > 0 }, nothingStaged}
	canUndo := condition{func(ui.Selection) bool { return host.Stage().CanUndo() }, nothingToUndo}
	canRedo := condition{func(ui.Selection) bool { return host.Stage().CanRedo() }, "Nothing to redo."}
	edits := o.verbActions()

	actions := []ui.Action{o.action(reviewKey, "review, verify and commit what is staged", staged, func(ui.Selection) { o.review() })}
	actions = append(actions, edits[:everydayEdits]...)
	actions = append(actions,
		o.action(ui.Key("staged", "s"), "list the staged edits, to drop or save them", staged, func(ui.Selection) { o.openList() }),
		o.action(undoKey, "take back the last staged edit", canUndo, func(ui.Selection) { o.undo() }),
		o.action(redoKey, "stage it again", canRedo, func(ui.Selection) { o.redo() }),
	)
	actions = append(actions, edits[everydayEdits:]...)
	return append(actions, o.action(ui.Key("editor", "E"), "open the attribute, or else the object, in $EDITOR", onOneObject, o.rewrite))
}

// condition says where a key applies, and what to tell the user elsewhere.
type condition struct {
	holds     func(ui.Selection) bool
	otherwise string
}

func (o *operator) action(binding key.Binding, meaning string, when condition, run func(ui.Selection)) ui.Action {
	return ui.Action{Binding: binding, Meaning: meaning, Writes: true, Applies: when.holds, Run: func(sel ui.Selection) {
		switch {
		case o.host.ReadOnly:
			o.host.Refuse("Nothing is edited under --read-only.")
		case when.holds(sel):
			run(sel)
		default:
			o.host.Refuse(when.otherwise)
		}
	}}
}

func newStep(label string, edit op.Op) stage.Step {
	return stage.Step{Label: termtext.Line(label), Ops: []op.Op{edit}}
}

// add stages a step that needs no form. The remark comes first, since a long label is cut.
func (o *operator) add(step stage.Step, remark string) {
	o.host.Restage("Staging", func(_ context.Context, s *stage.Stage) (*stage.Stage, error) { return s.Add(step) }, func() { o.staged(remark) })
}

const unmarkedRemark = "not marked sensitive, so other commands may print it"

// staged tells of the step that was added last.
func (o *operator) staged(remark string) {
	steps := o.host.Stage().Steps
	step := steps[len(steps)-1]
	if step.Unmarked {
		remark = unmarkedRemark
	}
	if remark != "" {
		remark = " (" + remark + ")"
	}
	o.host.Notify("Staged" + remark + ": " + step.Label)
}

func (o *operator) undo() { o.travel("Undone", (*stage.Stage).Undo) }
func (o *operator) redo() { o.travel("Redone", (*stage.Stage).Redo) }

func (o *operator) travel(word string, move func(*stage.Stage) (*stage.Stage, error)) {
	before := o.host.Stage().Steps
	o.host.Restage("Staging", func(_ context.Context, s *stage.Stage) (*stage.Stage, error) { return move(s) }, func() {
		o.host.Notify(word + ". " + difference(before, o.host.Stage().Steps))
	})
}

// difference tells of the step that has come, gone or changed its standing.
func difference(before, after []stage.Step) string {
	same := 0
	for same < min(len(before), len(after)) && before[same].Label == after[same].Label && before[same].Conflict == after[same].Conflict {
		same++
	}
	switch {
	case len(before) > len(after):
		return "No longer staged: " + before[same].Label
	case same == len(after):
		return ""
	case after[same].Conflict != "":
		return "In conflict: " + after[same].Label
	}
	return "Staged: " + after[same].Label
}
