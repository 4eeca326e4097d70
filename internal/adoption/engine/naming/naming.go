// Package naming chooses the names of generated blocks and of their files from
// the objects' values.
package naming

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// longestName keeps an address readable when it comes from a long ID.
const longestName = 48

var notInName = lazy.Regexp(`[^a-z0-9]+`)

// Identifier turns text into a snake_case name, or "" if nothing of it can be kept.
func Identifier(text string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
	name := strings.Trim(notInName().ReplaceAllString(strings.ToLower(unaccented), "_"), "_")
	if name != "" && name[0] <= '9' {
		return "_" + name
	}
	return name
}

// Given is the name that people gave the object, or "". Values that hidden reports are passed over.
func Given(resourceType string, values attr.Object, hidden func(statefile.Path, any) bool) string {
	var root statefile.Path
	paths := []statefile.Path{attr.Member(attr.Member(root, "tags"), "Name"), attr.Member(attr.Member(root, "tags"), "name"), attr.Member(attr.Member(root, "labels"), "name"), attr.Member(root, "name")}
	for words := strings.Split(resourceType, "_"); len(words) > 1; words = words[1:] {
		for _, kind := range []string{strings.Join(words[1:], "_"), words[1]} {
			// An earlier word may name the parent, as the bucket of a bucket policy; it serves as well.
			paths = append(paths, attr.Member(root, kind+"_name"), attr.Member(root, kind+"_identifier"))
		}
	}
	paths = append(paths, attr.Member(root, "identifier"), attr.Member(root, "display_name"), inMetadata("name"), inManifest("name"), attr.Top("path"))
	for _, path := range paths {
		if text, _ := attr.Get(values, path).(string); Identifier(text) != "" && !hidden(path, text) {
			return shorten(Identifier(text))
		}
	}
	return ""
}

var (
	arnHead = lazy.Regexp(`arn:[^:]*:[^:]*:[^:]*:[^:]*:`)
	// A URL or a long path ends in the object's own name.
	locator = lazy.Regexp(`^(?:\w+://|/?(?:[^/]+/){4,})(?:.*/)?([^/]+)/?$`)
	// What tells objects apart, but tells a reader nothing.
	serial = lazy.Regexp(`(?i)(^|[/:|,])([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,})\b`)
	// The parts of a compound ID, at two depths.
	idParts = []func() *regexp.Regexp{lazy.Regexp(`[^|,]+`), lazy.Regexp(`[^|,/:_]+`)}
)

// FromID makes a name of the telling part of an ID, or "". Where the ID is
// built from others, they give way to the names that known has for them.
func FromID(id string, known map[string]string) string {
	for _, part := range idParts {
		id = part().ReplaceAllStringFunc(id, func(text string) string { return cmp.Or(known[text], text) })
	}
	id = serial().ReplaceAllString(arnHead().ReplaceAllString(id, ""), "")
	return shorten(Identifier(locator().ReplaceAllString(id, "$1")))
}

// FromKind names an object of which nothing better is known, as in key_669914b2. The ID may be empty.
func FromKind(resourceType, id string) string {
	return Identifier(resourceType[strings.LastIndex(resourceType, "_")+1:] + "_" + id[:min(len(id), 8)])
}

// shorten cuts a long name, between words if it can.
func shorten(name string) string {
	if len(name) <= longestName {
		return name
	}
	if cut := strings.LastIndex(name[:longestName+1], "_"); cut > longestName/2 {
		return name[:cut]
	}
	return name[:longestName]
}

// Pool hands out names that differ from each other and from those taken.
type Pool struct {
	taken   func(string) bool
	claimed map[string]int // the last suffix tried after each name
}

// NewPool returns a Pool that avoids the names for which taken is true.
func NewPool(taken func(string) bool) *Pool {
	return &Pool{taken: taken, claimed: map[string]int{}}
}

// Claim returns stem, or stem with the lowest number that makes it new.
func (p *Pool) Claim(stem string) string {
	name := stem
	for p.claimed[name] > 0 || p.taken(name) {
		p.claimed[stem] = max(p.claimed[stem], 1) + 1
		name = stem + "_" + strconv.Itoa(p.claimed[stem])
	}
	p.claimed[name] = 1
	return name
}
