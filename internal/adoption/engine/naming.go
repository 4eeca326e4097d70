package engine

import (
	"cmp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/naming"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// chooseNames gives each object that was requested without an address one made from its values.
func (b *batch) chooseNames() {
	b.shareSecrets()
	used := map[string]bool{}
	for _, stored := range b.base.Objects() {
		if addr := stored.Addr(); len(moduleNames(addr)) == 0 {
			used[resourceKey(addr)] = true
		}
	}
	for _, existing := range b.config.Root.Imports {
		used[unkeyed(existing.To)] = true
	}
	for _, o := range b.objects {
		if !o.unnamed && len(moduleNames(o.addr)) == 0 {
			used[resourceKey(o.addr)] = true
		}
	}
	pool := naming.NewPool(func(key string) bool { return used[key] || b.config.Root.Resources[key] != nil })
	given := map[*object]string{}
	byID := map[string]string{}
	for _, o := range b.active() {
		given[o] = o.addr.Name
		if o.unnamed {
			given[o] = o.givenName()
		}
		// An ID that people chose is a better part of a name than the label of its block.
		if id := o.plainID(); given[o] != "" && strings.ContainsAny(id, "0123456789") && len(id) >= shortestNamedID {
			byID[id] = given[o]
		}
	}
	for _, o := range b.where(func(o *object) bool { return o.unnamed }) {
		name := cmp.Or(given[o], naming.FromID(o.plainID(), byID), naming.FromKind(o.addr.Type, o.plainID()))
		key := pool.Claim(o.addr.Type + "." + name)
		o.addr = rootAddr(o.addr.Type, key[len(o.addr.Type)+1:])
		o.at = o.addr
		o.report.Address = o.addr.String()
	}
}

// shortestNamedID is the length below which an ID could be found inside another by chance.
const shortestNamedID = 8

func (o *object) givenName() string {
	if o.entry == nil {
		return ""
	}
	return naming.Given(o.addr.Type, o.values(), o.secrets.holds)
}

// plainID is the object's ID, or "" if that may be a secret.
func (o *object) plainID() string {
	id := cmp.Or(o.ID, o.report.ID)
	if (o.schema != nil && producesSecret(o.schema)) || o.secrets.holds(attr.Top("id"), id) {
		return ""
	}
	return id
}
