package cloudlist

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/digest"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Records are enough of a state's managed objects to recognise them in a listing. They hold none of its values.
type Records struct{ byType map[string][]record }

type record struct {
	Claim
	identity, values digest.Fields
}

// RecordsOf digests the state stored at location.
func RecordsOf(location string, state *statefile.State) Records {
	byType := map[string][]record{}
	for _, o := range state.Objects() {
		if o.Addr().Mode == statefile.Managed {
			name := strings.Clone(listedTypeOf(o)) // It must not hold on to the state's text.
			byType[name] = append(byType[name], recordOf(name, Claim{location, o.Addr().String()}, o))
		}
	}
	return Records{byType}
}

func recordOf(listedType string, claim Claim, o *statefile.Object) record {
	identity := respell(listedType, scalarsOf(jsonspan.Value(o.JSON()).Field("identity")))
	values := respell(listedType, scalarsOf(jsonspan.Value(o.Attributes())))
	if o.Addr().Type == known.Manifest {
		values["id"] = attr.Encode(manifestID(o))
	}
	texts := values.texts()
	texts["id"] = plainID(texts["id"])
	if len(identity) > 0 { // The other values only stand in for an identity.
		texts = map[string]string{"id": texts["id"], "arn": texts["arn"], "region": texts["region"]}
	}
	return record{claim, digest.OfFields(identity.texts()), digest.OfFields(texts)}
}

// scalarsOf keeps the members of an object that could be part of an identity.
func scalarsOf(object jsonspan.Value) fields {
	scalars := fields{}
	for name, value := range object.Members() {
		if kind := value.Kind(); kind < jsonspan.Array && !value.IsNull() {
			scalars[name] = []byte(value)
		}
	}
	return scalars
}

func (f fields) texts() map[string]string {
	texts := make(map[string]string, len(f))
	for name := range f {
		texts[name] = f.text(name)
	}
	return texts
}

// plainID drops the slash that Vault may or may not put after a path.
func plainID(id string) string { return strings.TrimSuffix(id, "/") }

func (r *record) is(id string, identity, values fields) bool {
	agree := func(text string, stored digest.Sum) bool { return text != "" && digest.Of(text) == stored }
	differ := func(text string, stored digest.Sum) bool {
		return text != "" && stored != 0 && digest.Of(text) != stored
	}
	for _, name := range places {
		if differ(identity.text(name), r.identity.Get(name)) {
			return false
		}
	}
	own := identity.own()
	sameIn := func(stored digest.Fields) bool {
		return len(own) > 0 && !slices.ContainsFunc(own, func(name string) bool { return !agree(identity.text(name), stored.Get(name)) })
	}
	storedOwn := slices.DeleteFunc(r.identity.Shape().Names(), func(name string) bool { return slices.Contains(places, name) })
	if sameIn(r.identity) && slices.Equal(own, storedOwn) {
		return true
	}
	// Names repeat across regions and accounts, and older states have no identity to tell by.
	if differ(values.text("region"), r.values.Get("region")) || differ(values.text("arn"), r.values.Get("arn")) {
		return false
	}
	stored := r.values.Get("id")
	if agree(id, stored) || agree(plainID(values.text("id")), stored) || (len(own) == 0 && agree(values.text("arn"), r.values.Get("arn"))) {
		return true
	}
	return len(r.identity.Sums()) == 0 && sameIn(r.values)
}
