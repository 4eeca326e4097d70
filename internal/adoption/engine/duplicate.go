package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/kube"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// owner is an address that manages an object, and that object as the plan read it.
type owner struct {
	address string
	change  *tfjson.Change
}

// ownerScope is a type and a provider, within which an ID means one object.
type ownerScope struct{ resourceType, provider string }

func (o *object) scope() ownerScope {
	return ownerScope{o.at.Type, withoutRegistry(o.entry.Provider)}
}

// owners are those of one scope. The zero value has none.
type owners struct {
	all   []owner
	byKey map[string][]owner // by ID, identity and handle
}

func (o *object) ownerKeys(change *tfjson.Change) []string {
	keys := o.spellingKeys(change)
	for _, v := range []any{attr.Get(change.Before, attr.Top("id")), change.BeforeIdentity} {
		if text, err := json.Marshal(v); err == nil && !attr.Empty(v) {
			keys = append(keys, string(text))
		}
	}
	return keys
}

// add files an owner, whose object has the type of like.
func (list *owners) add(like *object, one owner) {
	if list.byKey == nil {
		list.byKey = map[string][]owner{}
	}
	list.all = append(list.all, one)
	for _, key := range like.ownerKeys(one.change) {
		list.byKey[key] = append(list.byKey[key], one)
	}
}

// of is the address that manages the object, or "".
func (list *owners) of(o *object, own *tfjson.Change) string {
	candidates := list.all
	if o.idCounts(own) {
		candidates = nil
		for _, key := range o.ownerKeys(own) {
			candidates = append(candidates, list.byKey[key]...)
		}
	}
	if i := slices.IndexFunc(candidates, func(other owner) bool { return o.sameObject(own, other.change) }); i >= 0 {
		return candidates[i].address
	}
	return ""
}

// lookAlike is an address that may manage the object under another spelling of its ID, or "".
func (list *owners) lookAlike(o *object, own *tfjson.Change) string {
	for _, key := range o.spellingKeys(own) {
		for _, other := range list.byKey[key] {
			if o.looksTheSame(own, other.change) {
				return other.address
			}
		}
	}
	return ""
}

// refuseDuplicates fails each object that another address manages, or is about to import, through the same provider configuration.
func (b *batch) refuseDuplicates(changes map[string]*tfjson.ResourceChange) {
	if b.AllowDuplicate {
		return
	}
	managed := map[ownerScope]*owners{}
	imported := map[ownerScope]*owners{}
	adopted := map[ownerScope]*owners{}
	ofType := map[string]*object{}
	ours := indexOf(b.active())
	for _, o := range b.active() {
		ofType[o.at.Type] = o
		managed[o.scope()] = &owners{}
		imported[o.scope()] = &owners{}
		adopted[o.scope()] = &owners{}
	}
	for _, address := range attr.Keys(changes) {
		c := changes[address]
		addr, err := parseTarget(cmp.Or(c.PreviousAddress, address))
		if err != nil || c.Change.Before == nil {
			continue
		}
		if stored := find(b.base, addr); stored != nil {
			if list := managed[ownerScope{c.Type, withoutRegistry(stored.Provider())}]; list != nil {
				list.add(ofType[c.Type], owner{address, c.Change})
			}
		} else if c.Change.Importing != nil && ours[address] == nil {
			other := &object{addr: addr}
			if b.locate(other) != nil {
				continue
			}
			if list := imported[ownerScope{c.Type, withoutRegistry(b.providerAddress(other.provider))}]; list != nil {
				list.add(ofType[c.Type], owner{address, c.Change})
			}
		}
	}
	for _, o := range b.active() {
		own := changes[o.at.String()]
		if own == nil || own.Change.Before == nil {
			continue
		}
		before := managed[o.scope()].of(o, own.Change)
		due := imported[o.scope()].of(o, own.Change)
		alike := cmp.Or(managed[o.scope()].lookAlike(o, own.Change), imported[o.scope()].lookAlike(o, own.Change), adopted[o.scope()].lookAlike(o, own.Change))
		switch address := cmp.Or(before, adopted[o.scope()].of(o, own.Change)); {
		case before != "" && o.unnamed:
			o.adoptedBefore(before)
		case address != "":
			o.fail(errDuplicate(address))
		case due != "" && o.unnamed && b.Emit:
			o.adoptedBefore(due)
		case due != "":
			o.fail(errImported(due))
		case alike != "":
			o.fail(errLookAlike(alike))
		default:
			adopted[o.scope()].add(o, owner{o.addr.String(), own.Change})
		}
	}
}

// idCounts reports whether the object has an ID that the provider is not known to disregard.
func (o *object) idCounts(own *tfjson.Change) bool {
	return !attr.Empty(attr.Get(own.Before, attr.Top("id"))) && (len(o.locatedBy) == 0 || slices.Contains(o.locatedBy, "id"))
}

func errDuplicate(address string) error {
	return offerDuplicate(fmt.Errorf("%w: the same object is at %s, and destroying either address would delete it; use `tfsurgeon mv`", report.ErrManaged, address))
}

func errImported(address string) error {
	return offerDuplicate(fmt.Errorf("%w: an import block brings the same object to %s; delete that", report.ErrManaged, address))
}

// sameObject compares two readings from one refresh. An ID alone does not settle
// it: some types give every object the same one, and some accept any.
func (o *object) sameObject(own, other *tfjson.Change) bool {
	if idOf(own) != idOf(other) && o.sameUnderOtherID(own, other) {
		return true
	}
	if !attr.Empty(own.BeforeIdentity) && !attr.Empty(other.BeforeIdentity) {
		return attr.Equal(own.BeforeIdentity, other.BeforeIdentity)
	}
	a, _ := own.Before.(attr.Object)
	b, _ := other.Before.(attr.Object)
	if o.addr.Type == known.Manifest {
		return kube.SameObject(a["object"], b["object"])
	}
	idCounts := o.idCounts(own)
	if idCounts && a["id"] != b["id"] {
		return false
	}
	for name, field := range o.schema.Fields {
		tells := slices.Contains(o.locatedBy, name) || field.Inherited
		if idCounts {
			tells = tells || (!field.Settable() && field.Kind == schema.String && !attr.Empty(a[name]) && !attr.Empty(b[name]))
		} else {
			tells = tells || (field.Required && !attr.Equal(a[name], a["id"]))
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
	own := o.legacy.flat
	telling := o.locatedBy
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

func offerDuplicate(err error) error {
	return hint.With(err, "Pass %s if they are two objects.", hint.AllowDuplicate)
}
