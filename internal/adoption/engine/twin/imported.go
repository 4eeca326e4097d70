package twin

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// shortestWord is the length below which a word of an ID is more likely a keyword or a
// counter than a name. Changing the 1 of web-1 could well name another real object.
const shortestWord = 3

var (
	word = lazy.Regexp(`[A-Za-z0-9]+`)
	// A provider builds a host name from a region, so a region at the end of an ID stays as it is.
	trailingRegion = lazy.Regexp(`(^|[@:,/|_])[a-z]{2,12}(-[a-z]+)+-?\d[a-z]?$`)
	regionStart    = lazy.Regexp(`^\W?_?(af|ap|asia|australia|ca|cn|eu|europe|il|me|mx|northamerica|sa|southamerica|us)-`)
	// These parts of an identity say where to look, or for what kind of object.
	scopeOfIdentity = lazy.Regexp(`^(account_id|api_version|kind|namespace|project|resource_group_name|subscription_id|tenant_id|zone)$`)
)

// ID makes up an import ID of the same form as id. Only its last part changes, so that the
// provider looks for the object itself and not for its parent. It is "" if nothing can safely change.
func ID(id string) string {
	if strings.HasPrefix(strings.TrimSpace(id), "{") || bareURL().MatchString(id) {
		return unlessSame(corrupt(id), id)
	}
	end := len(id)
	if region := trailingRegion().FindString(id); regionStart().MatchString(region) {
		end -= len(region)
	}
	name := strings.TrimRight(id[:end], "/:|,*")
	start := strings.LastIndexAny(name, "/:|,=") + 1
	if bareURL().MatchString(name) {
		return ""
	}
	words := word().FindAllStringIndex(name[start:], -1)
	if len(words) == 0 {
		return ""
	}
	chosen := words[len(words)-1]
	for _, span := range words {
		if span[1]-span[0] >= shortestWord {
			chosen = span
		}
	}
	from := start + chosen[0]
	to := start + chosen[1]
	return id[:from] + corrupt(id[from:to]) + id[to:]
}

func unlessSame(madeUp, id string) string {
	if madeUp == id {
		return ""
	}
	return madeUp
}

// Identity is ID for a resource identity. It is nil if nothing can safely change.
func Identity(identity attr.Object) attr.Object {
	for _, name := range slices.Backward(attr.Keys(identity)) {
		text, _ := identity[name].(string)
		madeUp := ID(text)
		if madeUp == "" || location().MatchString(name) || scopeOfIdentity().MatchString(name) {
			continue
		}
		changed := attr.Clone(identity)
		changed[name] = madeUp
		return changed
	}
	return nil
}

// Reading is what an import gave, and the ID or the identity's values by which it was asked for.
type Reading struct {
	Schema *schema.Node // nil with Terraform 0.11
	Asked  string
	Values attr.Object
}

// HasMoreThan reports whether the provider read something for r that it did not for a made-up ID.
// Where the made-up ID is r's own with a change, even a value that repeats the ID counts, if that one lost it.
func (r Reading) HasMoreThan(madeUp Reading, ownTwin bool) bool {
	// Some importers fall back on the only object there is. Its name then came from the API, since nobody gave it.
	for _, v := range madeUp.Values {
		if attr.Text(v) == r.Asked {
			return true
		}
	}
	return r.hasValue(func(path statefile.Path, leaf any) bool {
		other := attr.Get(madeUp.Values, path)
		if attr.Empty(other) {
			return ownTwin || !r.repeatsID(leaf)
		}
		// A read-only value may be a hash of the ID.
		return r.Schema.SettableAt(path) && !r.repeatsID(leaf) && !attr.Equal(leaf, other)
	})
}

// HasMoreThanID reports whether r holds a text that neither its ID nor a default can account for.
func (r Reading) HasMoreThanID() bool {
	return r.hasValue(func(path statefile.Path, leaf any) bool {
		field := r.Schema.Child(path[0])
		_, isText := leaf.(string)
		if field == nil || !isText || r.repeatsID(leaf) {
			return false
		}
		// Neither a required argument nor a result has a default.
		return r.Schema.At(path).Required || !field.Optional
	})
}

func (r Reading) hasValue(test func(statefile.Path, any) bool) bool {
	found := false
	attr.Leaves(r.Values, func(path statefile.Path, leaf any) {
		if len(path) == 0 || attr.Name(path[0]) == "id" || attr.Empty(leaf) {
			return
		}
		field := r.Schema.Child(path[0])
		fromProviderBlock := field != nil && (field.Inherited || r.Schema.Mirrors(attr.Name(path[0])))
		found = found || (!fromProviderBlock && test(path, leaf))
	})
	return found
}

// repeatsID reports whether a value is part of the ID, or could be built around the name in it.
func (r Reading) repeatsID(leaf any) bool {
	text := strings.ToLower(strings.Trim(attr.Text(leaf), "/"))
	asked := strings.ToLower(strings.Trim(r.Asked, "/"))
	name := asked[strings.LastIndexAny(asked, "/:|,=")+1:]
	builtAround := !strings.ContainsAny(text, " \n{") && strings.Contains(text, name)
	return strings.Contains(asked, text) || builtAround
}
