package cloudlist

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/inventory"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// Object is one thing that exists.
type Object struct {
	Type     string
	Provider string // the root module's configuration that listed it: NAME or NAME.ALIAS
	// ID is the import ID, or "" if only Identity is sure to import the object.
	ID          string
	Identity    map[string]json.RawMessage
	DisplayName string
	// Values is the whole object as a JSON object, secrets included. It is nil if the provider gave none.
	Values json.RawMessage
	// CloudOwned says why nobody would adopt the object, or is "".
	CloudOwned string
	// IsAttested means that an API's own list names it. Any other object may be one that an importer made of a guessed ID.
	IsAttested bool
}

// Row is the object's line in an inventory.
func (o Object) Row() inventory.Row {
	row := inventory.Row{Type: o.Type, ID: o.ID}
	if o.ID == "" {
		identity := maps.Clone(o.Identity)
		maps.DeleteFunc(identity, func(_ string, v json.RawMessage) bool { return string(v) == "null" })
		row.Identity, _ = json.Marshal(identity) // It was JSON a moment ago.
	}
	if o.Provider != tfconfig.DefaultProvider(o.Type).String() {
		row.Provider = o.Provider
	}
	return row
}

// hasTag reports whether the object has a tag or label, given as KEY or KEY=VALUE.
func (o Object) hasTag(tag string) bool {
	key, want, valued := strings.Cut(tag, "=")
	return slices.ContainsFunc([]string{"tags_all", "tags", "effective_labels", "labels", "metadata.labels"}, func(path string) bool {
		tags := fieldsOf([]byte(jsonspan.Value(o.Values).Query(path)))
		return tags[key] != nil && (!valued || tags.text(key) == want)
	})
}

// IsCalled reports whether text is the object's ARN, name or URL.
func (o Object) IsCalled(text string) bool {
	paths := []string{"id", "arn", "name", "url", "self_link", "identifier", "tags.Name", "metadata.name"}
	for name := range fieldsOf(o.Values) {
		for _, ending := range []string{"_name", "_identifier", "_url", "_arn"} {
			if noun, ends := strings.CutSuffix(name, ending); ends && strings.HasSuffix(o.Type, "_"+noun) {
				paths = append(paths, name)
			}
		}
	}
	holdsText := func(path string) bool { return jsonspan.Value(o.Values).Query(path).Str() == text }
	return slices.ContainsFunc(paths, holdsText)
}

// key is the same for two sightings of one object. An identity need not name
// the account, so it is only compared within a provider configuration.
func (o Object) key() string {
	identity, _ := json.Marshal(o.Identity) // It was JSON a moment ago.
	where := fieldsOf(o.Values).text("arn")
	if where == "" && !fields(o.Identity).scoped() {
		where = string(o.Values)
	}
	if len(o.Identity) == 0 && where != string(o.Values) {
		return o.Type + "\x00" + fieldsOf(o.Values).text("id") + "\x00" + where
	}
	return o.Type + "\x00" + string(identity) + "\x00" + where
}

// importID trusts the id attribute only where it is the whole identity: other
// IDs are joined in ways that their importers need not accept.
func importID(identity, values fields) string {
	if own := identity.own(); len(own) == 1 && identity.text(own[0]) == values.text("id") {
		return values.text("id")
	}
	return ""
}

// fields is one level of a JSON object.
type fields map[string]json.RawMessage

func fieldsOf(raw json.RawMessage) (f fields) {
	_ = json.Unmarshal(raw, &f) // Anything else has no fields.
	return f
}

// text spells a string, number or boolean, and is "" for anything else.
func (f fields) text(name string) (text string) {
	raw := f[name]
	if len(raw) == 0 || strings.ContainsRune("{[n", rune(raw[0])) {
		return ""
	}
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// own names the parts of an identity that say which object it is, and not where.
func (f fields) own() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool {
		return f.text(name) == "" || slices.Contains(places, name)
	})
}

func (f fields) scoped() bool {
	return slices.ContainsFunc(places, func(name string) bool { return f.text(name) != "" })
}
