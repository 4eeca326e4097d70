package refer

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
)

// site is a place that may hold a reference. With no kind, it takes only unique values.
type site struct {
	from     *Object
	path     value.Path
	name     string
	kind     []string // what its name says that it holds
	freeForm bool     // its name is a key of a map or a document, not the schema's
}

func newSite(from *Object, path value.Path, inner []string) site {
	s := site{from: from, path: path, freeForm: len(inner) > 0}
	var keys []string
	for i, step := range path {
		if node := from.Schema.At(path[:i]); !step.IsIndex {
			keys = append(keys, step.Key)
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
		s.kind = kindOf(keys[len(keys)-2]) // launch_template { name = … }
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
	n := commonEnding(s.kind, h.owner.kind)
	if n == 0 && len(s.kind) > 0 && h.attribute == s.name && h.owner.Addr.Type != s.from.Addr.Type { // key_name, of a key_pair
		return 2
	}
	related := s.from.kind[0] == h.owner.kind[0]
	switch {
	case n == 0:
		return 0
	case related:
		return 2*n + 1
	case n == 1 && (slices.Contains(vagueKinds, s.kind[len(s.kind)-1]) || len(h.owner.kind) > 2):
		return 0
	}
	return 2 * n
}

// mayName reports whether a value that people chose can mean the handle's owner here.
// Names repeat between accounts and regions, and an object's own name refers to nothing.
func (s site) mayName(h handle) bool {
	here, there := s.from.Values["region"], h.owner.Values["region"]
	elsewhere := s.from.Provider != h.owner.Provider || !value.Empty(here) && !value.Empty(there) && !value.Equal(here, there)
	ownName := len(s.path) == 1 && !s.freeForm && s.from.Addr.Type == h.owner.Addr.Type && s.from.names(s.name)
	return len(s.kind) > 0 && !elsewhere && !ownName
}

// choose picks the handle that text means. A tie between objects picks none.
func (s site) choose(text string, handles []handle) (handle, bool) {
	if len(s.kind) == 0 && !distinctive(text) {
		return handle{}, false
	}
	var best handle
	top, tied := -1, false
	for _, h := range handles {
		score := s.agreement(h)
		if !h.unique && (score == 0 || !s.mayName(h)) {
			continue
		}
		switch {
		case score > top:
			best, top, tied = h, score, false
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
