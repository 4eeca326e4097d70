package engine

import (
	"encoding/json"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// claim is an object as far as it is known without importing it: by its ID or by its identity.
type claim struct {
	ownerScope
	id, identity string
}

func claimsOf(resourceType, provider, id string, identity any) (claims []claim) {
	scope := ownerScope{resourceType, withoutRegistry(provider)}
	if id != "" {
		claims = append(claims, claim{ownerScope: scope, id: id})
	}
	if text, err := json.Marshal(identity); err == nil && !attr.Empty(identity) {
		claims = append(claims, claim{ownerScope: scope, identity: string(text)})
	}
	return claims
}

func (o *object) claims() []claim {
	return claimsOf(o.addr.Type, sourceAddress(o.provider, false), o.ID, o.identity)
}

// refuseClaimed fails each object that the state, an import block or an earlier request has at another
// address. A request without an address is content with the one that its object has.
func (b *batch) refuseClaimed() {
	if b.AllowDuplicate {
		return
	}
	stored := b.storedClaims()
	imported := b.importedClaims()
	requested := map[claim]*object{}
	for _, o := range b.active() {
		for _, c := range o.claims() {
			holder, isStored := stored[c]
			target, isImported := imported[c]
			switch earlier := requested[c]; {
			case o.report.Err != nil:
			case isStored && o.unnamed:
				o.adoptedBefore(holder.String())
			case isStored:
				o.fail(errDuplicate(holder.String()))
			case earlier != nil:
				o.fail(offerDuplicate(fmt.Errorf("%w: the same object is requested earlier, as %s; leave one out", report.ErrManaged, earlier.report.Address)))
			case isImported && o.unnamed:
				o.addr = target
				o.at = target
				o.report.Address = target.String()
				o.unnamed = false
				o.fail(b.locate(o))
			case isImported && target != o.addr:
				o.fail(errImported(target.String()))
			}
			if o.report.Err == nil {
				requested[c] = o
			}
		}
	}
}

func (b *batch) storedClaims() map[claim]statefile.Addr {
	byIdentity := map[string]bool{}
	for _, o := range b.active() {
		byIdentity[o.addr.Type] = byIdentity[o.addr.Type] || o.identity != nil
	}
	claims := map[claim]statefile.Addr{}
	for _, stored := range b.base.Objects() {
		addr := stored.Addr()
		needsIdentity, wanted := byIdentity[addr.Type]
		if !wanted || addr.Mode != statefile.Managed {
			continue
		}
		var identity any
		if needsIdentity && !stored.IsFlat() {
			if e, err := entry.Of(stored); err == nil {
				identity = e.Identity()
			}
		}
		for _, c := range claimsOf(addr.Type, stored.Provider(), stored.ID(), identity) {
			claims[c] = addr
		}
	}
	return claims
}

// importedClaims are those of the import blocks that have yet to be applied.
func (b *batch) importedClaims() map[claim]statefile.Addr {
	claims := map[claim]statefile.Addr{}
	for _, block := range b.config.Root.Imports {
		addr, err := parseTarget(block.To)
		other := &object{Request: Request{ID: block.ID, Provider: block.Provider}, addr: addr}
		if err == nil && !isManaged(b.base, addr) && b.locate(other) == nil {
			for _, c := range other.claims() {
				claims[c] = addr
			}
		}
	}
	return claims
}
