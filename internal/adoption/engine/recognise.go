package engine

import (
	"context"
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var errOccupied = fmt.Errorf("%w: the state has an object at this address; choose another, or forget that one with `tfsurgeon rm`", report.ErrManaged)

// adoptedBefore ends a request that the object at an address already satisfies.
func (o *object) adoptedBefore(address string) {
	o.occupant = nil
	o.report.Address = address
	o.report.Err = fmt.Errorf("%w: the state has this very object at this address, so there is nothing to do", report.ErrAdopted)
}

// checkOccupant deals with a request whose address is taken. An import ID often differs
// from the stored one, so where it does, only importing tells whether it is the same object.
func (b *batch) checkOccupant(o *object, stored *statefile.Object, canImport bool) error {
	same := o.identity == nil && stored.ID() == o.ID
	if o.identity != nil && !stored.IsFlat() {
		e, err := entry.Of(stored)
		same = err == nil && attr.Equal(e.Identity(), o.identity)
	}
	switch {
	case same:
		o.adoptedBefore(o.report.Address)
	case canImport && b.base.Version() == 4 && !stored.IsFlat():
		o.occupant = stored
	default:
		return errOccupied
	}
	return nil
}

// recognise ends the requests for objects that the state has where they were asked for: at
// the request's address or, if it has none, at any. A taken address ends here either way.
func (b *batch) recognise(context.Context) error {
	managed := map[ownerScope]*owners{}
	for _, o := range b.objects {
		switch {
		case o.occupant != nil:
			if o.isOccupant() {
				o.adoptedBefore(o.report.Address)
			} else {
				o.report.Err = errOccupied
			}
			o.report.Method = ""
			o.report.Verified = false
			o.report.Proof = ""
		case o.unnamed && o.entry != nil && o.report.Err == nil && !b.AllowDuplicate:
			scope := o.scope()
			if managed[scope] == nil {
				managed[scope] = b.storedOwners(o)
			}
			if address := managed[scope].holding(o); address != "" {
				o.adoptedBefore(address)
			}
		}
	}
	return nil
}

func (o *object) isOccupant() bool {
	if o.entry == nil {
		return false
	}
	var occupants owners
	occupants.addStored(o, o.occupant)
	return occupants.holding(o) != ""
}

// storedOwners lists the state's objects that share a type and a provider configuration with o.
func (b *batch) storedOwners(o *object) *owners {
	list := &owners{}
	for _, stored := range b.base.Objects() {
		addr := stored.Addr()
		if addr.Type == o.addr.Type && addr.Mode == statefile.Managed && stored == find(b.base, addr) && withoutRegistry(stored.Provider()) == o.scope().provider {
			list.addStored(o, stored)
		}
	}
	return list
}

func (list *owners) addStored(like *object, stored *statefile.Object) {
	if e, err := entry.Of(stored); err == nil && !stored.IsFlat() {
		list.add(like, owner{stored.Addr().String(), like.reading(e)})
	}
}

// reading puts an entry of the object's type as a plan would.
func (o *object) reading(e *entry.Entry) *tfjson.Change {
	return &tfjson.Change{Before: o.schema.FromState(e.Attributes()), BeforeIdentity: e.Identity()}
}

// holding is the address of the owner of an object that has just been imported, or "".
func (list *owners) holding(o *object) string {
	own := o.reading(o.entry)
	if address := list.of(o, own); address != "" {
		return address
	}
	// Some providers make up a new id at each import. Then all else has to agree.
	values, _ := own.Before.(attr.Object)
	if id, _ := values["id"].(string); o.ID == "" || strings.Contains(o.ID, id) || strings.Contains(id, o.ID) {
		return ""
	}
	for _, other := range list.all {
		if stored, _ := other.change.Before.(attr.Object); o.agreesButForID(values, stored) {
			return other.address
		}
	}
	return ""
}

// agreesButForID also wants the import ID to be spelled by what agrees, so that two
// objects that differ in nothing but a real id are not taken for one.
func (o *object) agreesButForID(imported, stored attr.Object) bool {
	spelled := false
	for name, v := range imported {
		if name == "id" || attr.Empty(v) {
			continue
		}
		if !o.schema.Fields[name].Same(v, stored[name]) {
			return false
		}
		text, _ := v.(string)
		spelled = spelled || (text != "" && o.schema.Fields[name].Required && strings.Contains(o.ID, text))
	}
	return spelled
}
