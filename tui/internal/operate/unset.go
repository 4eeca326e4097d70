package operate

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Unset is the menu's entry for `unset`.
func Unset(host *ui.Host, press string) ui.Action {
	o := &operator{host: host}
	return o.action(ui.Key("unset", press), "clear an attribute, or its sensitivity mark", onAttribute, o.unset)
}

func (o *operator) unset(sel ui.Selection) {
	if o.refuseKeyless(sel) || o.refuseStoredType(sel) {
		return
	}
	place := placeOf(sel.Object.Ref(), sel.Path)
	name := placeName(sel.Object.Ref(), sel.Path)
	steps := []stage.Step{
		newStep("unset "+name, op.Unset{Place: place}),
		newStep("take out "+name, op.Unset{Place: place, Remove: true}),
		newStep("unmark "+name, op.Unmark{Place: place}),
	}
	o.host.Choose(termtext.Line("Unset "+name), "", []string{
		"Clear      make it null, or remove a map's key or a list's element",
		"Take out   remove an attribute instead of making it null",
		"Unmark     remove its sensitivity marks, and keep the value",
	}, func(i int) {
		if i >= 0 {
			o.add(steps[i], "")
		}
	})
}
