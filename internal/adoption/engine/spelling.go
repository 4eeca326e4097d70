package engine

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// Many providers store an ID as it was typed, so one object can have two: "kv" and "kv/", or a name and an ARN.

// handleName matches the results by which an API tells its objects apart.
var handleName = lazy.Regexp(`^(accessor|arn|guid|node_id|object_id|oid|self_link|uid|unique_id|uuid)$`)

// handles lists a reading's results of that kind, each with its name.
func (o *object) handles(reading *tfjson.Change) []string {
	var found []string
	values, _ := reading.Before.(attr.Object)
	for _, name := range attr.Keys(values) {
		field := o.schema.Fields[name]
		text, _ := values[name].(string)
		if text != "" && field != nil && !field.Settable() && handleName().MatchString(name) {
			found = append(found, name+"="+text)
		}
	}
	uid, _ := attr.Get(values, attr.Member(attr.Element(attr.Top("metadata"), 0), "uid")).(string)
	if uid != "" {
		found = append(found, "uid="+uid)
	}
	return found
}

func idOf(reading *tfjson.Change) string {
	return attr.Text(attr.Get(reading.Before, attr.Top("id")))
}

// plainSpelling drops what an API may disregard in an ID: letter case, escapes, and spare slashes, spaces and dots.
func plainSpelling(id string) string {
	unescaped, err := url.PathUnescape(id)
	if err == nil {
		id = unescaped
	}
	return strings.Trim(path.Clean("/"+strings.ToLower(strings.TrimSpace(id))), "/.")
}

// spellingKeys are those under which another spelling of the same object would be filed too.
func (o *object) spellingKeys(reading *tfjson.Change) []string {
	keys := o.handles(reading)
	if id := idOf(reading); id != "" {
		keys = append(keys, "spelling="+plainSpelling(id))
	}
	return keys
}

// sameUnderOtherID reports whether two readings with different IDs have the same handles and agree otherwise.
func (o *object) sameUnderOtherID(own, other *tfjson.Change) bool {
	handles := o.handles(own)
	if o.stateOnly() || len(handles) == 0 || strings.Join(handles, "\n") != strings.Join(o.handles(other), "\n") {
		return false
	}
	// A handle may be the parent's. Siblings then differ in what their IDs spell, so related IDs alone may.
	a := plainSpelling(idOf(own))
	b := plainSpelling(idOf(other))
	related := a == b || endsWithName(a, b) || endsWithName(b, a)
	return o.agree(own, other, related)
}

// endsWithName reports whether long is short with a path or an ARN's start before it.
func endsWithName(long, short string) bool {
	return strings.HasSuffix(long, "/"+short) || strings.HasSuffix(long, ":"+short)
}

// looksTheSame reports whether two readings differ in nothing but how their IDs are spelled. Without
// a handle that is no proof, since the API may tell "app" from "App".
func (o *object) looksTheSame(own, other *tfjson.Change) bool {
	a := idOf(own)
	b := idOf(other)
	return !o.stateOnly() && a != b && plainSpelling(a) == plainSpelling(b) && o.agree(own, other, true)
}

// agree compares what both readings have a value for. With spelledOtherwise, a value may differ as the IDs do.
func (o *object) agree(own, other *tfjson.Change, spelledOtherwise bool) bool {
	a, _ := own.Before.(attr.Object)
	b, _ := other.Before.(attr.Object)
	for name, field := range o.schema.Fields {
		if name == "id" || attr.Empty(a[name]) || attr.Empty(b[name]) || field.Same(a[name], b[name]) {
			continue
		}
		// Only the provider knows some numbers, flags and blocks, and an import cannot give those.
		if field.Optional && !field.Computed && (field.Block || field.Kind == schema.Number) {
			continue
		}
		x := attr.Text(a[name])
		y := attr.Text(b[name])
		areTheIDs := x == idOf(own) && y == idOf(other)
		arePartOfTheIDs := x != "" && strings.Contains(idOf(own), x) && plainSpelling(x) == plainSpelling(y)
		if !spelledOtherwise || handleName().MatchString(name) || (!areTheIDs && !arePartOfTheIDs) {
			return false
		}
	}
	return true
}

func errLookAlike(address string) error {
	return offerDuplicate(fmt.Errorf("%w: %s has the same values, and an ID that differs only in spelling, so destroying either address may delete both", report.ErrManaged, address))
}
