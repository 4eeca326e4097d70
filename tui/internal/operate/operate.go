// Package operate stages edits of what is selected, lists them, and leads to their review.
package operate

import (
	"context"
	"slices"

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

// Actions are the keys that stage edits, take them back, and lead to their review.
func Actions(host *ui.Host) []ui.Action {
	o := &operator{host: host}
	staged := func(ui.Selection) bool { return len(host.Stage().Steps) > 0 }
	anything := func(sel ui.Selection) bool { return len(sel.Addresses) > 0 }
	objects := func(sel ui.Selection) bool { return anything(sel) && !slices.ContainsFunc(sel.Addresses, isOutput) }
	const needsObjects = "That works on modules, resources and instances."
	return []ui.Action{
		o.action(reviewKey, staged, nothingStaged, func(ui.Selection) { o.review() }),
		o.action(ui.Key("edit", "e"), func(sel ui.Selection) bool { return sel.Object != nil && len(sel.Path) > 0 },
			"Put the cursor on a line under Attributes first. tab switches panes.", o.set),
		o.action(ui.Key("move", "m"), objects, needsObjects, o.move),
		o.action(ui.Key("forget", "d"), anything, "Nothing is selected.", o.forget),
		o.action(ui.Key("staged", "s"), staged, nothingStaged, func(ui.Selection) { o.openList() }),
		o.action(undoKey, func(ui.Selection) bool { return host.Stage().CanUndo() }, nothingToUndo, func(ui.Selection) { o.undo() }),
		o.action(redoKey, func(ui.Selection) bool { return host.Stage().CanRedo() }, "Nothing to redo.", func(ui.Selection) { o.redo() }),
		o.action(ui.Key("taint", "t"), objects, needsObjects, o.taint),
		o.action(ui.Key("provider", "p"), objects, needsObjects, o.rebind),
		o.action(ui.Key("editor", "E"), func(sel ui.Selection) bool { return sel.Object != nil }, "Put the cursor on one object first.", o.rewrite),
	}
}

const (
	nothingStaged = "Nothing is staged."
	nothingToUndo = "Nothing to undo here. H undoes what has been written."
)

var meanings = map[string]string{
	"c": "review, verify and commit what is staged", "e": "change the attribute under the cursor", "m": "move or rename, also by a pattern",
	"d": "forget; the real object stays", "s": "list the staged edits, to drop or save them", "u": "take back the last staged edit",
	"ctrl+r": "stage it again", "t": "taint or untaint", "p": "bind to another provider", "E": "open the attribute, or else the object, in $EDITOR",
}

// action says why not, where the key does not apply.
func (o *operator) action(binding key.Binding, applies func(ui.Selection) bool, otherwise string, run func(ui.Selection)) ui.Action {
	return ui.Action{Binding: binding, Meaning: meanings[binding.Help().Key], Writes: true, Applies: applies, Run: func(sel ui.Selection) {
		switch {
		case o.host.ReadOnly:
			o.host.Refuse("Nothing is edited under --read-only.")
		case applies(sel):
			run(sel)
		default:
			o.host.Refuse(otherwise)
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
