package refer

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// site is a place that may hold a reference. With no kind, it takes only unique values.
type site struct {
	from     *Object
	path     statefile.Path
	name     string
	kind     []string // what its name says that it holds
	freeForm bool     // its name is a key of a map or a document, not the schema's
	// inherited means that kind is the name of the block around it, as in launch_template { name = … }.
	inherited bool
	// types are the kinds of all the provider's resource types.
	types kinds
}

func newSite(from *Object, path statefile.Path, inner []string, types kinds) site {
	s := site{from: from, path: path, freeForm: len(inner) > 0, types: types}
	var keys []string
	for i, step := range path {
		if node := from.Schema.At(path[:i]); !attr.IsIndex(step) {
			keys = append(keys, attr.Name(step))
			s.freeForm = s.freeForm || node == nil || node.Kind != schema.Object
		}
	}
	keys = append(keys, inner...)
	s.name = keys[len(keys)-1]
	s.kind = kindOf(s.name)
	switch {
	case s.freeForm && (len(s.kind) == len(wordsOf(s.name)) || slices.ContainsFunc(keys, isLabels)):
		s.kind = nil // Role = "web" describes; ROLE_NAME = "web" refers.
	case len(s.kind) == 0 && len(keys) > 1 && !s.freeForm:
		s.kind = kindOf(keys[len(keys)-2])
		s.inherited = true
	}
	return s
}

func isLabels(key string) bool {
	return slices.ContainsFunc(wordsOf(key), func(word string) bool { return word == "tag" || word == "label" })
}

// Many services have a thing of each of these kinds, so the word alone does not say whose is meant.
var vagueKinds = []string{
	"group", "policy", "rule", "key", "set", "profile", "configuration", "user", "cluster", "instance", "domain",
	"target", "table", "service", "database", "schema", "template", "application", "resource", "account", "zone",
	"version", "path", "region", "endpoint", "parameter", "record", "source", "stage", "permission", "type",
}

// agreement says how well the site's name fits the kind of the handle's owner. At 0 it does not.
func (s site) agreement(h handle) int {
	if len(s.kind) == 0 {
		return 0
	}
	owner := h.owner.kind
	shared := commonEnding(s.kind, owner)
	if shared == 0 {
		if s.repeatsAttribute(h) {
			return 2
		}
		return 0
	}
	sameService := s.from.kind[0] == owner[0]
	qualified := len(s.kind) > shared
	vague := shared == 1 && slices.Contains(vagueKinds, owner[len(owner)-1])
	switch {
	case qualified && len(owner) > shared+1:
		return 0 // A parameter_group is no db_subnet_group.
	case vague && (qualified || s.inherited || !sameService):
		return 0 // A log_group is no iam_group, and a rule block's name is its own.
	case shared == 1 && !sameService && len(owner) > 2:
		return 0
	}
	fit := s.fit(owner)
	if slices.ContainsFunc(s.types.endingLike(s.kind), func(other []string) bool { return s.fit(other) > fit }) {
		return 0 // The argument names another type, whose object merely has the same name.
	}
	return fit
}

// fit ranks a kind by the words that it shares with the site's name, and then by being of the site's own service.
func (s site) fit(kind []string) int {
	fit := 2 * commonEnding(s.kind, kind)
	if s.from.kind[0] == kind[0] {
		fit++
	}
	return fit
}

// repeatsAttribute reports a site that is called as the owner calls its own name, and after the owner: key_name, of a key_pair.
func (s site) repeatsAttribute(h handle) bool {
	if s.inherited || h.attribute != s.name || h.owner.Addr.Type == s.from.Addr.Type {
		return false
	}
	words := h.owner.kind
	if s.from.kind[0] == words[0] && slices.Contains(words, s.kind[len(s.kind)-1]) {
		return true
	}
	return len(words) >= len(s.kind) && slices.Equal(words[:len(s.kind)], s.kind)
}

// mayName reports whether a value that people chose can mean the handle's owner here.
// Names repeat between accounts and regions, and an object's own name refers to nothing.
func (s site) mayName(h handle) bool {
	here := s.from.Values["region"]
	there := h.owner.Values["region"]
	elsewhere := s.from.Provider != h.owner.Provider || (!attr.Empty(here) && !attr.Empty(there) && !attr.Equal(here, there))
	ownName := len(s.path) == 1 && !s.freeForm && s.from.names(s.name)
	return len(s.kind) > 0 && !elsewhere && !ownName
}

// choose picks the handle that text means. A tie between objects picks none.
func (s site) choose(text string, handles []handle) (handle, bool) {
	if len(s.kind) == 0 && !distinctive(text) {
		return handle{}, false
	}
	var best handle
	top := -1
	tied := false
	for _, h := range handles {
		score := s.agreement(h)
		if !h.unique && (score == 0 || !s.mayName(h)) {
			continue
		}
		switch {
		case score > top:
			best = h
			top = score
			tied = false
		case score < top:
		case h.owner == best.owner:
			if s.preference(h.attribute, text) > s.preference(best.attribute, text) {
				best = h
			}
		default:
			tied = true
		}
	}
	return best, top >= 0 && !tied
}

// preference ranks an object's attributes that hold the same text: role_arn takes arn, and role takes name.
func (s site) preference(attribute, text string) int {
	own := "_" + strings.Join(wordsOf(s.name), "_")
	switch {
	case strings.HasSuffix(own, "_"+strings.Join(wordsOf(attribute), "_")):
		return 3 + len(attribute)
	case attribute == "name", attribute == "arn" && strings.HasPrefix(text, "arn:"):
		return 2
	case attribute == "id":
		return 1
	}
	return 0
}
