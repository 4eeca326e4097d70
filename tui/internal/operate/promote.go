package operate

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Promote is the menu's entry for `promote`.
func Promote(host *ui.Host, press string) ui.Action {
	o := &operator{host: host}
	return o.action(ui.Key("promote", press), "make a deposed object the current one", onObjects, o.promote)
}

// promote takes the deposed object under the cursor, and otherwise offers those of the selection.
func (o *operator) promote(sel ui.Selection) {
	if onDeposed(sel) {
		o.stagePromotion(sel.Object.Ref())
		return
	}
	s := o.host.Stage()
	var deposed []statefile.Ref
	var choices []string
	for _, object := range objectsAt(s.Working, sel.Addresses) {
		if ref := object.Ref(); ref.Deposed != "" {
			deposed = append(deposed, ref)
			choices = append(choices, termtext.Line(ref.String()+"  "+s.Secrets.For(object).ID()))
		}
	}
	if len(deposed) == 0 {
		o.host.Refuse("Nothing here is deposed. The tree shows † where something is.")
		return
	}
	o.host.Choose("Promote", "", choices, func(i int) {
		if i >= 0 {
			o.stagePromotion(deposed[i])
		}
	})
}

func (o *operator) stagePromotion(ref statefile.Ref) {
	remark := ""
	if o.host.Stage().Working.Object(statefile.Ref{Addr: ref.Addr}) != nil {
		remark = "an apply will destroy the current object"
	}
	o.add(newStep("promote "+ref.String(), op.Promote{Address: ref.Addr.String(), Deposed: ref.Deposed}), remark)
}
