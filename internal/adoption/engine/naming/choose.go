package naming

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Subject is an object that needs a name, or that may lend its own to its children.
type Subject struct {
	Type string
	// ID is "" if it may be a secret.
	ID string
	// Name is "" for one that needs a name.
	Name   string
	Values attr.Object
	// Hidden reports the values that must not enter a name.
	Hidden func(statefile.Path, any) bool
}

// shortestNamedID is the length below which an ID could be found inside another by chance.
const shortestNamedID = 8

// madeUpID says nothing to a reader, as in igw-0a1b2c3d.
var madeUpID = lazy.Regexp(`^[a-z-]+-[0-9a-f]{8,}$|^[0-9a-f-]{32,}$`)

type chooser struct {
	subjects []Subject
	names    []string
	// byID has the names of the subjects whose IDs others can be told to hold.
	byID map[string]string
}

// Choose returns a name for each subject. Those of one type differ, and avoid each TYPE.NAME that is taken.
func Choose(subjects []Subject, taken func(key string) bool) []string {
	c := &chooser{subjects: subjects, names: make([]string, len(subjects)), byID: map[string]string{}}
	for i, s := range subjects {
		c.names[i] = s.Name
		if s.Name == "" {
			c.names[i] = Given(s.Type, s.Values, s.Hidden)
		}
	}
	// A parent is told from its namesakes first, so that it can tell its children from theirs.
	const generations = 3
	for range generations {
		c.index()
		c.qualifyNamesakes()
	}
	for range generations {
		c.index()
		for i, s := range subjects {
			if c.names[i] == "" && (s.ID == "" || madeUpID().MatchString(s.ID) || madeUpID().MatchString(attr.Text(s.Values["id"]))) {
				c.names[i] = c.parentOf(s)
			}
		}
	}
	c.index()
	for i, s := range subjects {
		c.names[i] = cmp.Or(c.names[i], FromID(s.ID, c.byID), FromKind(s.Type, s.ID))
	}
	c.qualifyNamesakes()

	pool := NewPool(taken)
	for i, s := range subjects {
		if s.Name == "" {
			c.names[i] = strings.TrimPrefix(pool.Claim(s.Type+"."+c.names[i]), s.Type+".")
		}
	}
	return c.names
}

func (c *chooser) index() {
	for i, s := range c.subjects {
		// An ID that people chose is a better part of a name than the label of its block.
		if c.names[i] != "" && strings.ContainsAny(s.ID, "0123456789") && len(s.ID) >= shortestNamedID {
			c.byID[s.ID] = c.names[i]
		}
	}
}

// parentOf is the name of an object that the subject points to. A network is the last choice, since most things point to one.
func (c *chooser) parentOf(s Subject) (name string) {
	for _, argument := range attr.Keys(s.Values) {
		text, _ := s.Values[argument].(string)
		parent := c.byID[text]
		if parent == "" || text == s.ID || argument == "id" || strings.HasPrefix(argument, "default_") {
			continue
		}
		if name == "" || argument == "subnet_id" {
			name = parent
		}
	}
	return name
}

// qualifyNamesakes puts before each name that several objects of a type share the first thing that tells them all apart.
func (c *chooser) qualifyNamesakes() {
	namesakes := map[string][]int{}
	for i, s := range c.subjects {
		if s.Name == "" && c.names[i] != "" {
			namesakes[s.Type+"."+c.names[i]] = append(namesakes[s.Type+"."+c.names[i]], i)
		}
	}
	for _, alike := range namesakes {
		if len(alike) == 1 {
			continue
		}
		for _, qualifier := range c.qualifiers(c.subjects[alike[0]]) {
			words := make([]string, len(alike))
			for n, i := range alike {
				words[n] = shorten(Identifier(qualifier(c.subjects[i])))
			}
			if len(slices.Compact(slices.Sorted(slices.Values(words)))) == len(alike) {
				for n, i := range alike {
					c.names[i] = Identifier(words[n] + "_" + c.names[i])
				}
				break
			}
		}
	}
}

var environmentTag = lazy.Regexp(`(?i)^(env|environment|stage)$`)

// qualifiers are in order of preference.
func (c *chooser) qualifiers(like Subject) []func(Subject) string {
	at := func(path statefile.Path) func(Subject) string {
		return func(s Subject) string {
			text, _ := attr.Get(s.Values, path).(string)
			if text == "" || s.Hidden(path, text) {
				return ""
			}
			return cmp.Or(c.byID[text], text)
		}
	}
	var environments, otherTags []func(Subject) string
	for _, name := range []string{"tags", "labels"} {
		tags, _ := like.Values[name].(attr.Object)
		for _, key := range attr.Keys(tags) {
			if environmentTag().MatchString(key) {
				environments = append(environments, at(attr.Member(attr.Top(name), key)))
			} else {
				otherTags = append(otherTags, at(attr.Member(attr.Top(name), key)))
			}
		}
	}
	parents := []func(Subject) string{at(inMetadata("namespace")), at(inManifest("namespace")), c.parentOf}
	for _, name := range []string{"backend", "mount", "database", "role", "cluster_name", "type"} {
		parents = append(parents, at(attr.Top(name)))
	}
	places := []func(Subject) string{at(attr.Top("availability_zone")), at(attr.Top("region")), at(attr.Member(attr.Top("object"), "kind"))}
	return slices.Concat(environments, parents, otherTags, places)
}

func inMetadata(name string) statefile.Path {
	return attr.Member(attr.Element(attr.Top("metadata"), 0), name)
}

func inManifest(name string) statefile.Path {
	return attr.Member(attr.Member(attr.Top("object"), "metadata"), name)
}

// Fold names the one block of objects that had these names, and gives each its key: what they all begin or end with, and the rest.
func Fold(names []string) (block string, keys []string) {
	words := make([][]string, len(names))
	for i, name := range names {
		words[i] = strings.Split(strings.TrimPrefix(name, "_"), "_")
	}
	shareWord := func(position func([]string) int) bool {
		return !slices.ContainsFunc(words, func(w []string) bool { return len(w) < 2 || w[position(w)] != words[0][position(words[0])] })
	}
	var before, after []string
	for shareWord(func([]string) int { return 0 }) {
		before = append(before, words[0][0])
		for i := range words {
			words[i] = words[i][1:]
		}
	}
	for shareWord(func(w []string) int { return len(w) - 1 }) {
		after = slices.Insert(after, 0, words[0][len(words[0])-1])
		for i := range words {
			words[i] = words[i][:len(words[i])-1]
		}
	}
	for _, rest := range words {
		keys = append(keys, strings.Join(rest, "_"))
	}
	return cmp.Or(Identifier(strings.Join(append(before, after...), "_")), "this"), keys
}
