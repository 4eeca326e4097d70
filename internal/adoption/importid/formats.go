// Package importid works out the import IDs that an object with some values may have, and tries them on a provider.
// What it finds is only a candidate: the plan that adopts the object proves it.
package importid

import (
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

// Subject is an object that is known only by some of its values.
type Subject struct {
	Type   string
	Schema *tfjson.SchemaBlock
	// Values are a JSON object, as a plan gives it.
	Values []byte
	// Sensitive names the attributes that must enter no ID.
	Sensitive map[string]bool
	// Region is the one that its block names, or "" for the provider's own.
	Region string
}

// Candidate is an ID, and the format that gave it.
type Candidate struct {
	ID     string
	Format known.Template
}

// Arguments names the values that the ID is made of.
func (c Candidate) Arguments() string {
	paths := c.Format.Paths()
	for i, path := range paths {
		paths[i] = path[strings.LastIndex(path, ".")+1:]
	}
	return strings.Join(paths, " and ")
}

// InRegion is how the aws provider is told of a resource's own region.
func InRegion(resourceType, id, region string) string {
	if region == "" || !strings.HasPrefix(resourceType, "aws_") {
		return id
	}
	return id + "@" + region
}

// Known returns the ID of a type whose format is known, if the subject has the values for it.
func (s Subject) Known() (Candidate, bool) {
	if candidates := s.fill(known.Of(s.Type).IDs); len(candidates) > 0 {
		return candidates[0], true
	}
	return Candidate{}, false
}

// Candidates are the known ID, or else the guesses.
func (s Subject) Candidates() []Candidate {
	if candidate, isKnown := s.Known(); isKnown {
		return []Candidate{candidate}
	}
	return s.guesses()
}

// guesses are the likeliest first: one argument alone, and then a parent joined to a name.
func (s Subject) guesses() []Candidate {
	const mostAlone, mostParents = 3, 2
	var formats []known.Template
	var own, parents []string
	for _, name := range s.identifying() {
		likelihood := s.likelihood(name)
		if likelihood > asPart && len(formats) < mostAlone {
			formats = append(formats, known.Template("{"+name+"}"))
		}
		if likelihood >= asName && len(own) == 0 {
			own = append(own, name)
		} else if s.Schema.Attributes[name].Required {
			parents = append(parents, name)
		}
	}
	if parts := slices.Concat(parents, own); len(parts) > 1 && len(parents) <= mostParents {
		for _, separator := range []string{"/", ":", ",", "|"} {
			formats = append(formats, known.Template("{"+strings.Join(parts, "}"+separator+"{")+"}"))
		}
	}
	return s.fill(formats)
}

func (s Subject) fill(formats []known.Template) (candidates []Candidate) {
	isSensitive := func(path string) bool {
		return s.Sensitive[path] || secret.Evident(jsonspan.Value(s.Values).Query(path).Text())
	}
	for _, format := range formats {
		id, filled := format.Fill(s.Values)
		isNew := !slices.ContainsFunc(candidates, func(c Candidate) bool { return c.ID == id })
		if filled && isNew && !slices.ContainsFunc(format.Paths(), isSensitive) {
			candidates = append(candidates, Candidate{id, format})
		}
	}
	return candidates
}

// A provider may connect to whatever these name, and a guess must not send it there.
var location = lazy.Regexp(`(^|_)(region|location|endpoint|host|hostname|server|address|url|uri)s?($|_)`)

// identifying lists the attributes that may be part of the ID, likeliest first.
func (s Subject) identifying() []string {
	names := slices.DeleteFunc(attr.Keys(s.Schema.Attributes), func(name string) bool { return s.likelihood(name) == never })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(s.likelihood(b), s.likelihood(a)) })
	return names
}

// How likely an attribute is to be the ID.
const (
	never = iota
	asPart
	asParent // A setting of its parent often has the parent's ID.
	asOtherName
	asName
	asPlainName
	asID
)

func (s Subject) likelihood(name string) int {
	text := jsonspan.Value(s.Values).Query(name).Str()
	attribute := s.Schema.Attributes[name]
	noun := withoutKind(name, "_")
	switch {
	case text == "" || s.Sensitive[name] || location().MatchString(name):
		return never
	case strings.ContainsAny(text, "\n{") || strings.Contains(text, "://"):
		return never
	case name == "id":
		return asID
	case name == "name" || name == "identifier":
		return asPlainName
	case strings.HasSuffix(s.Type, "_"+noun): // bucket, in a type that ends in bucket
		return asName
	case !attribute.Required:
		return never
	case strings.HasSuffix(name, "_name") || strings.HasSuffix(name, "identifier") || name == "path" || name == "key" || name == "domain":
		return asOtherName
	case strings.Contains(s.Type, "_"+noun+"_") || noun != name:
		return asParent
	}
	return asPart
}

// withoutKind reads role_name and role_arn as role.
func withoutKind(name, separator string) string {
	for _, kind := range []string{"name", "identifier", "id", "arn"} {
		if noun, ends := strings.CutSuffix(name, separator+kind); ends {
			return noun
		}
	}
	return name
}
