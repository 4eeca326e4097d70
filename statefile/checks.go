package statefile

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

var checkOrder = []string{"object_kind", "config_addr", "status", "objects"}

// check is an element of check_results: one piece of configuration, and the results for its instances.
type check struct {
	text    jsonspan.Value
	origin  int
	objects []jsonspan.Piece
	edited  bool
}

// followChecks returns check_results with the moves applied, or nil if they are unaffected.
func (e *Editor) followChecks(moves relocations) jsonspan.Value {
	stored := e.base.field("check_results")
	if stored.Kind() != jsonspan.Array || len(moves.instances) == 0 {
		return nil
	}
	style := e.base.style.At(2)
	modules := e.wholeModuleMoves()
	list := jsonspan.Split(stored)
	checks := make([]*check, len(list.Items))
	byName := map[[2]string]*check{}
	for i, span := range list.Items {
		text := span.Of(stored)
		checks[i] = &check{text: text, origin: i}
		byName[[2]string{text.Field("object_kind").Str(), text.Field("config_addr").Str()}] = checks[i]
	}
	changed := false
	for _, source := range slices.Clone(checks) {
		kind := source.text.Field("object_kind").Str()
		for object := range source.text.Field("objects").Elements() {
			address, config, moved := followChecked(kind, object.Field("object_addr").Str(), moves, modules)
			if !moved {
				source.objects = append(source.objects, jsonspan.Piece{Text: object, Origin: jsonspan.New})
				continue
			}
			changed = true
			source.edited = true
			if address == "" {
				continue
			}
			target := byName[[2]string{kind, config}]
			if target == nil {
				target = &check{text: style.SetField(source.text, "config_addr", jsonspan.Quote(config), checkOrder), origin: jsonspan.New}
				byName[[2]string{kind, config}] = target
				checks = append(checks, target)
			}
			object = style.At(4).SetField(object, "object_addr", jsonspan.Quote(address), nil)
			target.objects = append(target.objects, jsonspan.Piece{Text: object, Origin: jsonspan.New})
			target.edited = true
		}
	}
	if !changed {
		return nil
	}
	var pieces []jsonspan.Piece
	for _, c := range checks {
		if c.edited && len(c.objects) == 0 {
			continue
		}
		if c.edited {
			objects := splitAs(jsonspan.Array, c.text.Field("objects")).Rebuild(c.objects, style.In()).Join()
			c.text = style.SetField(c.text, "objects", objects, checkOrder)
		}
		pieces = append(pieces, jsonspan.Piece{Text: c.text, Origin: c.origin})
	}
	return list.Rebuild(pieces, style.At(1)).Join()
}

// followChecked returns the new address of a checked object, and that of its configuration. Both are "" if it is gone.
func followChecked(kind, address string, moves relocations, modules map[Module]Module) (instance, config string, moved bool) {
	// An output, a variable or a check block reads like a resource of the type "output", "var" or "check".
	addr, err := ParseAddr(address)
	if err != nil {
		return "", "", false
	}
	if kind == "resource" {
		addr, moved = moves.instances[addr]
	} else if strings.HasPrefix(kind, addr.Type) {
		addr.Module, moved = modules[addr.Module]
		if addr.Module == "" {
			addr = Addr{} // A module's own checks do not exist in the root.
		}
	}
	return addr.String(), addr.Config().String(), moved
}
