package engine

import (
	"cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/naming"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// chooseNames gives each object that was requested without an address one made from its values.
func (b *batch) chooseNames() {
	b.shareSecrets()
	subjects := make([]naming.Subject, 0, len(b.objects))
	objects := b.active()
	for _, o := range objects {
		subject := naming.Subject{Type: o.addr.Type, ID: o.plainID(), Hidden: o.secrets.holds}
		if o.entry != nil {
			subject.Values = o.values()
		}
		if !o.unnamed {
			subject.Name = o.addr.Name
		}
		subjects = append(subjects, subject)
	}
	for _, stored := range b.base.Objects() {
		if addr := stored.Addr(); addr.Mode == statefile.Managed && !identity.Generated(stored) {
			key, _ := addr.Key.Text()
			subjects = append(subjects, naming.Subject{Type: addr.Type, ID: stored.ID(), Name: cmp.Or(naming.Identifier(key), addr.Name)})
		}
	}
	names := naming.Choose(subjects, b.takenNames())
	for i, o := range objects {
		if o.unnamed {
			o.moveTo(rootAddr(o.addr.Type, names[i]))
		}
	}
}

// takenNames reports the root module's TYPE.NAME that the state, the configuration or a request has.
func (b *batch) takenNames() func(key string) bool {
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
	return func(key string) bool { return used[key] || b.config.Root.Resources[key] != nil }
}

// moveTo gives an object that was requested without an address one.
func (o *object) moveTo(addr statefile.Addr) {
	o.addr = addr
	o.at = addr
	o.report.Address = addr.String()
}

// plainID is the object's ID, or "" if that may be a secret.
func (o *object) plainID() string {
	id := cmp.Or(o.ID, o.report.ID)
	if (o.schema != nil && producesSecret(o.schema)) || o.secrets.holds(attr.Top("id"), id) {
		return ""
	}
	return id
}
