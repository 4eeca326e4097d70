package statefile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

var resourceOrder = []string{"module", "mode", "type", "name", "each", "provider", "instances"}

// compareStored is the order of resources in a file, where a module is plain text.
func compareStored(a, b *Addr) int {
	return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Mode, b.Mode), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
}

func (e *Editor) writeResources(fields map[string]jsonspan.Rope) error {
	if len(e.touched)+len(e.emptyProviders) == 0 {
		return nil
	}
	style := e.base.style.At(resourceDepth)
	spans := make([]jsonspan.Span, len(e.base.entries))
	kept := make([]sortable[*Addr], 0, len(spans))
	written := map[Addr]bool{}
	for i, stored := range e.base.entries {
		spans[i] = stored.span
		piece := jsonspan.Piece{Text: stored.text}
		if objects, edited := e.touched[stored.addr]; edited {
			// Terraform merges two entries with one address, so an edit does too.
			if len(objects) == 0 || written[stored.addr] {
				continue
			}
			var err error
			if piece, err = e.resourcePiece(stored.addr, stored); err != nil {
				return err
			}
			written[stored.addr] = true
		} else if provider, rebound := e.emptyProviders[stored]; rebound {
			piece.Text = style.SetField(stored.text, "provider", quoteUnlessEmpty(provider), resourceOrder)
		}
		piece.Origin = i
		kept = append(kept, sortable[*Addr]{piece, &stored.addr})
	}
	var fresh []sortable[*Addr]
	for addr, objects := range e.touched {
		if len(objects) > 0 && !written[addr] {
			piece, err := e.resourcePiece(addr, nil)
			if err != nil {
				return err
			}
			fresh = append(fresh, sortable[*Addr]{piece, &addr})
		}
	}
	fields["resources"] = e.base.listOf("resources", spans).Rebuild(interleave(kept, fresh, compareStored), style.At(resourceDepth-1))
	return nil
}

// resourcePiece writes the entry of an edited resource. It starts from the entry at that address
// if any object stayed there, and otherwise from the one that its first object came from.
func (e *Editor) resourcePiece(addr Addr, stored *entry) (jsonspan.Piece, error) {
	objects := e.touched[addr].sorted()
	provider, err := sharedProvider(objects)
	if err != nil {
		return jsonspan.Piece{}, err
	}
	style := e.base.style.At(resourceDepth)
	template := objects[0].entry
	foreign := objects[0].origin == nil
	if slices.ContainsFunc(objects, func(o *Object) bool { return o.origin != nil && o.entry == stored }) {
		template = stored
		foreign = false
	}
	instances := splitAs(jsonspan.Array, template.text.Field("instances"))
	// The header is edited apart from the instances, which can be megabytes.
	text := style.SetField(template.text, "instances", jsonspan.Value("[]"), resourceOrder)
	if foreign {
		text = style.Format(text)
		instances = splitAs(jsonspan.Array, nil)
	}
	set := func(name, old, value string) {
		if old != value {
			text = style.SetField(text, name, quoteUnlessEmpty(value), resourceOrder)
		}
	}
	set("module", string(template.addr.Module), string(addr.Module))
	set("type", template.addr.Type, addr.Type)
	set("name", template.addr.Name, addr.Name)
	set("provider", template.provider, provider)
	if each := text.Field("each").Str(); !fitsEach(each, objects) {
		set("each", each, "")
	}

	place := map[*Object]int{}
	for i := range instances.Items {
		place[template.objects[i]] = i
	}
	var kept, fresh []sortable[*Ref]
	for _, o := range objects {
		if i, ok := place[o.origin]; ok && slotOf(o.origin.ref) == slotOf(o.ref) {
			kept = append(kept, sortable[*Ref]{jsonspan.Piece{Text: o.text, Origin: i}, &o.ref})
		} else {
			fresh = append(fresh, added(o.text, &o.ref))
		}
	}
	slices.SortFunc(kept, func(a, b sortable[*Ref]) int { return cmp.Compare(a.Origin, b.Origin) })
	list := instances.Rebuild(interleave(kept, fresh, compareRefs), style.In())
	at := text.FieldSpan("instances")
	return jsonspan.Piece{Text: text[:at.Start], More: append(list, text[at.End:]), Origin: jsonspan.New}, nil
}

// sharedProvider returns the provider to store for objects that share an entry: none if each has its own.
func sharedProvider(objects []*Object) (string, error) {
	first := objects[0]
	for _, o := range objects[1:] {
		if o.ownProvider != first.ownProvider || (!o.ownProvider && o.provider != first.provider) {
			return "", fmt.Errorf("%s and %s would share a resource but not a provider (%s and %s); give them the same one first, with `tfsurgeon replace-provider`",
				first.ref, o.ref, first.provider, o.provider)
		}
	}
	if first.ownProvider {
		return "", nil
	}
	return first.provider, nil
}

// fitsEach reports whether Terraform 0.12's marker for count or for_each is still true.
func fitsEach(each string, objects []*Object) bool {
	kind, marked := map[string]keyKind{"list": intKey, "map": stringKey}[each]
	return !marked || !slices.ContainsFunc(objects, func(o *Object) bool { return o.ref.Addr.Key.kind != kind })
}
