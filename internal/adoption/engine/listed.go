package engine

import (
	"encoding/json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// Importing many objects costs several plain plans of them, and a list has read them already. So only a few of each
// type are imported. If the list gave those just as the import does, the others are drafted from it. The last plan reads them all.

// Listed is an object as a list gave it. It holds secrets.
type Listed struct {
	Attributes, Identity json.RawMessage
	// IsAttested means that an API's own list names the object, which shows that it exists.
	IsAttested bool
}

func (b *batch) isAttested(o *object) bool { return b.Listed != nil && b.Listed(o.Request).IsAttested }

const (
	samplesPerType = 3
	// fewestHeldBack is the number of objects that are worth a second plan, should the samples differ.
	fewestHeldBack = 20
)

// listedAlike are objects of one type and provider that a list has given.
type listedAlike struct{ samples, heldBack []*object }

// holdBackListed chooses the objects that may need no import.
func (b *batch) holdBackListed(objects []*object) (groups []listedAlike) {
	if b.Listed == nil {
		return nil
	}
	byScope := map[ownerScope][]*object{}
	for _, o := range objects {
		if o.unnamed && b.Listed(o.Request).Attributes != nil {
			byScope[o.importScope()] = append(byScope[o.importScope()], o)
		}
	}
	for _, alike := range byScope {
		if len(alike) >= samplesPerType+fewestHeldBack {
			groups = append(groups, listedAlike{alike[:samplesPerType], alike[samplesPerType:]})
		}
	}
	return groups
}

// takeListed gives the objects that were held back their entries, and reports false if the samples forbid that.
func (b *batch) takeListed(group listedAlike) bool {
	blanks := attr.Object{}
	for _, sample := range group.samples {
		if sample.entry == nil || !sample.entry.SharesBookkeeping(group.samples[0].entry) {
			return false
		}
		listed := b.Listed(sample.Request)
		attributes, _ := attr.Decoded(listed.Attributes).(attr.Object)
		for name, imported := range sample.entry.Attributes() {
			if attributes[name] == nil && attr.Empty(imported) {
				blanks[name] = imported // An importer sets the defaults that no API has.
			} else if field := sample.schema.Fields[name]; field == nil || !field.Same(attributes[name], imported) {
				return false
			}
		}
		if sample.entry.Identity() != nil && !attr.Equal(sample.entry.Identity(), attr.Decoded(listed.Identity)) {
			return false
		}
	}
	for _, o := range group.heldBack {
		listed := b.Listed(o.Request)
		attributes, _ := attr.Decoded(listed.Attributes).(attr.Object)
		for name, blank := range blanks {
			if attributes[name] == nil {
				attributes[name] = attr.Clone(blank)
			}
		}
		o.takeImport(group.samples[0].entry.With(attributes, attr.Decoded(listed.Identity)))
	}
	return true
}
