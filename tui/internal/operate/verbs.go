package operate

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

var (
	onAnything  = condition{func(sel ui.Selection) bool { return len(sel.Addresses) > 0 }, "Nothing is selected."}
	onOneObject = condition{func(sel ui.Selection) bool { return sel.Object != nil }, "Put the cursor on one object first."}
	onObjects   = condition{
		func(sel ui.Selection) bool {
			return len(sel.Addresses) > 0 && !slices.ContainsFunc(sel.Addresses, isOutput)
		},
		"That works on modules, resources and instances.",
	}
	onAttribute = condition{
		func(sel ui.Selection) bool { return sel.Object != nil && len(sel.Path) > 0 },
		"Put the cursor on a line under Attributes first. tab switches panes.",
	}
)

// verbActions has an action for each verb that names a key.
func (o *operator) verbActions() []ui.Action {
	var actions []ui.Action
	for _, v := range verb.All() {
		key := v.Spec().Key
		if key.Press == "" {
			continue
		}
		when, run := o.handlerOf(v)
		actions = append(actions, o.action(ui.Key(key.Label, key.Press), key.Meaning, when, run))
	}
	return actions
}

// handlerOf knows the verbs that need a form, or more than the selected addresses.
func (o *operator) handlerOf(v verb.Verb) (condition, func(ui.Selection)) {
	switch v.(type) {
	case *verb.Set:
		return onAttribute, o.set
	case *verb.Move:
		return onObjects, o.move
	case *verb.Remove:
		return onAnything, o.forget
	case *verb.Taint:
		return onObjects, o.taint
	case *verb.ReplaceProvider:
		return onObjects, o.rebind
	}
	return onObjects, func(sel ui.Selection) {
		if sel.Marked || !o.refuseKeyless(sel) {
			o.stageVerb(v, outermost(sel.Addresses), "")
		}
	}
}

// stageVerb stages a verb whose operands are addresses.
func (o *operator) stageVerb(v verb.Verb, addresses []string, remark string) {
	edit, err := v.Read(addresses, verb.Input{})
	if err != nil {
		o.host.Refuse(termtext.Line(err.Error()))
		return
	}
	label := termtext.Line(v.Spec().Command + " " + some(addresses))
	o.add(stage.Step{Label: label, Ops: edit.Ops}, remark)
}
