package operate

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Retype is the menu's entry for `mv --retype`: the form of a move, which offers blocks of other types.
func Retype(host *ui.Host, press string) ui.Action {
	o := &operator{host: host}
	return o.action(ui.Key("retype", press), "move objects to another resource type", onObjects, func(sel ui.Selection) {
		o.openMove(sel, "Move to another type", ofOtherType)
	})
}

// ofOtherType keeps the resources that source may have become: those of a related type, or with its name.
func ofOtherType(addresses []string, source string) []string {
	from, err := statefile.ParseAddr(source)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		to, _ := statefile.ParseAddr(address) // They have been parsed.
		retypes := !to.IsModule() && to.Mode == from.Mode && to.Type != from.Type
		related := to.Name == from.Name || typefacts.Family(to.Type) == typefacts.Family(from.Type)
		return !retypes || !related
	})
}
