package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/entry"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/report"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// owner is an address that manages an object, and that object as the plan read it.
type owner struct {
	address string
	change  *tfjson.Change
}

// refuseDuplicates fails each object that another address manages through the same provider configuration.
func (b *batch) refuseDuplicates(changes map[string]*tfjson.ResourceChange) {
	if b.AllowDuplicate {
		return
	}
	type scope struct{ resourceType, provider string }
	owners := map[scope][]owner{}
	for _, address := range value.Keys(changes) {
		c := changes[address]
		addr, err := parseTarget(cmp.Or(c.PreviousAddress, address))
		if err != nil || c.Change.Before == nil {
			continue
		}
		if stored := find(b.base, addr); stored != nil {
			key := scope{c.Type, withoutRegistry(stored.Provider())}
			owners[key] = append(owners[key], owner{address, c.Change})
		}
	}
	for _, o := range b.active() {
		own, key := changes[o.at.String()], scope{o.at.Type, withoutRegistry(o.entry.Provider)}
		if own == nil || own.Change.Before == nil {
			continue
		}
		if i := slices.IndexFunc(owners[key], func(other owner) bool { return o.sameObject(own.Change, other.change) }); i >= 0 {
			o.fail(errDuplicate(owners[key][i].address))
		} else {
			owners[key] = append(owners[key], owner{o.addr.String(), own.Change})
		}
	}
}

func errDuplicate(address string) error {
	return fmt.Errorf("%w: the same object is at %s, and destroying either address would delete it; use `tfsurgeon mv`, or --allow-duplicate if they are two objects", report.ErrManaged, address)
}

// sameObject compares two readings from one refresh. An ID alone does not settle
// it: some types give every object the same one, and some accept any.
func (o *object) sameObject(own, other *tfjson.Change) bool {
	if !value.Empty(own.BeforeIdentity) && !value.Empty(other.BeforeIdentity) {
		return value.Equal(own.BeforeIdentity, other.BeforeIdentity)
	}
	a, _ := own.Before.(value.Object)
	b, _ := other.Before.(value.Object)
	idCounts := !value.Empty(a["id"]) && (len(o.locatedBy) == 0 || slices.Contains(o.locatedBy, "id"))
	if idCounts && a["id"] != b["id"] {
		return false
	}
	for name, field := range o.schema.Fields {
		tells := slices.Contains(o.locatedBy, name) || field.Inherited
		if idCounts {
			tells = tells || !field.Settable() && field.Kind == schema.String && !value.Empty(a[name]) && !value.Empty(b[name])
		} else {
			tells = tells || field.Required && !value.Equal(a[name], a["id"])
		}
		if tells && !field.Same(a[name], b[name]) {
			return false
		}
	}
	return true
}

// flatOwner is the address that already manages the object under Terraform 0.11, or "".
// With no schema, only the ID and what the twins showed can identify it.
func (b *batch) flatOwner(o *object) string {
	own, telling := o.legacy.flat, o.locatedBy
	if len(telling) == 0 {
		telling = []string{"id"}
	}
	same := func(addr statefile.Addr, provider string, attributes map[string]string) bool {
		return addr.Type == own.Type && flatProvider(addr.Type, provider) == flatProvider(own.Type, own.Provider) &&
			!slices.ContainsFunc(telling, func(name string) bool {
				return !slices.Equal(flatValues(attributes, name), flatValues(own.Primary.Attributes, name))
			})
	}
	for _, stored := range b.base.Objects() {
		if addr := stored.Addr(); addr.Mode == statefile.Managed && addr.Type == own.Type && same(addr, stored.Provider(), entry.FlatAttributes(stored)) {
			return addr.String()
		}
	}
	for _, other := range b.where(func(other *object) bool { return other.index < o.index && other.legacy.flat != nil }) {
		if same(other.addr, other.legacy.flat.Provider, other.legacy.flat.Primary.Attributes) {
			return other.addr.String()
		}
	}
	return ""
}

// flatProvider evens out the spellings "", "aws" and "provider.aws".
func flatProvider(resourceType, stored string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return strings.TrimPrefix(cmp.Or(stored, name), "provider.")
}

// flatValues lists what a flatmap holds under one attribute, whatever its hashes.
func flatValues(attributes map[string]string, name string) []string {
	var values []string
	for key, text := range attributes {
		if key == name || strings.HasPrefix(key, name+".") {
			values = append(values, text)
		}
	}
	slices.Sort(values)
	return values
}
