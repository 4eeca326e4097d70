package operate

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func isOutput(address string) bool { return strings.HasPrefix(address, "output.") }

func some(addresses []string) string { return termtext.Some(addresses, 3) }

// objectsAt returns what addresses contain, once each.
func objectsAt(state *statefile.State, addresses []string) (objects []*statefile.Object) {
	for _, address := range outermost(addresses) {
		if addr, err := statefile.ParseAddr(address); err == nil && !isOutput(address) {
			objects = append(objects, state.Select(addr)...)
		}
	}
	return objects
}

// outermost leaves out each address that lies within another.
func outermost(addresses []string) []string {
	named := map[string]bool{}
	for _, address := range addresses {
		named[address] = true
	}
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		for i, r := range address {
			if (r == '.' || r == '[') && named[address[:i]] {
				return true
			}
		}
		return false
	})
}

// onDeposed reports whether the selection is only the deposed object under the cursor.
func onDeposed(sel ui.Selection) bool {
	return sel.Object != nil && sel.Object.Ref().Deposed != "" && slices.Equal(sel.Addresses, []string{sel.Object.Addr().String()})
}

// refuseKeyless stops an edit of the one object under the cursor, if its address would reach others.
func (o *operator) refuseKeyless(sel ui.Selection) bool {
	if sel.Object == nil || sel.Object.Ref().Deposed != "" {
		return false
	}
	addr := sel.Object.Addr()
	refused := slices.ContainsFunc(o.host.Stage().Working.Select(addr), func(other *statefile.Object) bool { return other.Addr() != addr })
	if refused {
		o.host.Refuse(ui.Keyless)
	}
	return refused
}

func (o *operator) forget(sel ui.Selection) {
	if !sel.Marked && o.refuseKeyless(sel) {
		return
	}
	remove := op.Remove{Addresses: outermost(sel.Addresses)}
	label := "forget " + some(remove.Addresses)
	objects := objectsAt(o.host.Stage().Working, sel.Addresses)
	if onDeposed(sel) {
		remove.Deposed = sel.Object.Ref().Deposed
		label = "forget " + sel.Object.Ref().String()
		objects = []*statefile.Object{sel.Object}
	}
	remark := ""
	switch managed := len(slices.DeleteFunc(objects, func(o *statefile.Object) bool { return o.Addr().Mode != statefile.Managed })); {
	case managed == 1:
		remark = "the real object stays"
	case managed > 1:
		remark = termtext.Count(managed, "real object") + " stay"
	}
	o.add(newStep(label, remove), remark)
}

// taint untaints only if all that can be tainted is.
func (o *operator) taint(sel ui.Selection) {
	if !sel.Marked && o.refuseKeyless(sel) {
		return
	}
	var addresses []string
	allTainted := true
	for _, address := range outermost(sel.Addresses) {
		replaceable := slices.DeleteFunc(objectsAt(o.host.Stage().Working, []string{address}), func(o *statefile.Object) bool {
			return o.Addr().Mode != statefile.Managed || o.Ref().Deposed != ""
		})
		if len(replaceable) > 0 {
			addresses = append(addresses, address)
		}
		allTainted = allTainted && !slices.ContainsFunc(replaceable, func(o *statefile.Object) bool { return !o.Tainted() })
	}
	switch {
	case len(addresses) == 0 || onDeposed(sel):
		o.host.Refuse("Data sources and deposed objects are never replaced.")
	case allTainted:
		o.stageVerb(&verb.Untaint{}, addresses, "")
	default:
		o.stageVerb(&verb.Taint{}, addresses, "an apply will replace it")
	}
}
