package engine

import (
	"cmp"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/naming"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
)

// chooseNames gives each object that was requested without an address one made from its values.
func (b *batch) chooseNames() {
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
	for _, o := range b.where(func(o *object) bool { return o.unnamed }) {
		key := pool.Claim(o.addr.Type + "." + cmp.Or(o.givenName(), o.nameFromID(), "this"))
		o.addr = rootAddr(o.addr.Type, key[len(o.addr.Type)+1:])
		o.at, o.report.Address = o.addr, o.addr.String()
	}
}

func (o *object) givenName() string {
	if o.entry == nil {
		return ""
	}
	return naming.Given(o.addr.Type, o.values(), o.secrets.holds)
}

func (o *object) nameFromID() string {
	id := cmp.Or(o.report.ID, o.ID)
	if o.schema != nil && producesSecret(o.schema) || o.secrets.holds(value.Path{}.Key("id"), id) {
		return ""
	}
	return naming.FromID(id)
}
