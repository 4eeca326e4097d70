package op

import (
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// likeness is what two records of one thing share: a provider and an ID, or else a generated value.
type likeness struct{ resourceType, provider, id, value string }

// byID is the zero likeness if the object has no ID that tells it from others.
func byID(o *statefile.Object) likeness {
	id := identity.Unique(o)
	if id == "" {
		return likeness{}
	}
	return likeness{resourceType: o.Addr().Type, provider: identity.Provider(o), id: id}
}

// byValue is the zero likeness unless the object is a generated value.
func byValue(o *statefile.Object) likeness {
	if !identity.Generated(o) {
		return likeness{}
	}
	return likeness{resourceType: o.Addr().Type, value: identity.Value(o)}
}

// twinIndex finds objects by likeness. It follows an Editor, so that each of many ops does not read the whole state.
type twinIndex struct {
	editor     *statefile.Editor
	likenessOf func(*statefile.Object) likeness
	// followed counts the editor's edits that it knows of.
	followed int
	// unread holds places by resource type, until that type is asked about.
	unread map[string][]statefile.Ref
	// places may be out of date, so each is checked when it is used.
	places map[likeness][]statefile.Ref
}

func newTwinIndex(editor *statefile.Editor, likenessOf func(*statefile.Object) likeness) *twinIndex {
	return &twinIndex{editor: editor, likenessOf: likenessOf, places: map[likeness][]statefile.Ref{}}
}

// twins gives, for each of objects that has one, a like object of the draft that is not among excluded.
func (x *twinIndex) twins(objects []*statefile.Object, excluded map[statefile.Ref]bool) map[*statefile.Object]*statefile.Object {
	found := map[*statefile.Object]*statefile.Object{}
	answers := map[likeness]*statefile.Object{{}: nil}
	for _, o := range objects {
		wanted := x.likenessOf(o)
		if _, known := answers[wanted]; !known {
			answers[wanted] = x.first(wanted, excluded)
		}
		found[o] = answers[wanted]
	}
	return found
}

func (x *twinIndex) first(wanted likeness, excluded map[statefile.Ref]bool) *statefile.Object {
	x.read(wanted.resourceType)
	isStale := func(ref statefile.Ref) bool {
		o := x.editor.Object(ref)
		return o == nil || x.likenessOf(o) != wanted
	}
	places := x.places[wanted]
	for len(places) > 0 && isStale(places[0]) {
		places = places[1:]
	}
	x.places[wanted] = places
	for _, ref := range places {
		if !excluded[ref] && !isStale(ref) {
			return x.editor.Object(ref)
		}
	}
	return nil
}

func (x *twinIndex) read(resourceType string) {
	if x.unread == nil {
		x.unread = map[string][]statefile.Ref{}
		for _, o := range x.editor.Base().Objects() {
			x.unread[o.Addr().Type] = append(x.unread[o.Addr().Type], o.Ref())
		}
	}
	edited := x.editor.Edited()
	for _, ref := range edited[x.followed:] {
		x.unread[ref.Addr.Type] = append(x.unread[ref.Addr.Type], ref)
	}
	x.followed = len(edited)

	for _, ref := range x.unread[resourceType] {
		if o := x.editor.Object(ref); o != nil {
			key := x.likenessOf(o)
			x.places[key] = append(x.places[key], ref)
		}
	}
	delete(x.unread, resourceType)
}
