package refer

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Object is a resource instance of one module.
type Object struct {
	Addr     statefile.Addr
	Provider string // the provider configuration
	Schema   *schema.Node
	Values   attr.Object
	// Secret reports the values that nothing may be matched with.
	Secret func(statefile.Path, any) bool

	kind []string // the type's words after the provider's
}

// Link says that text[Start:End] is an attribute of another object.
type Link struct {
	Start, End int
	To         *Object
	Attribute  string
}

// Expression is the link as configuration in the same module spells it.
func (l Link) Expression() string {
	addr := l.To.Addr
	addr.Module = statefile.Addr{}.Module
	return addr.String() + "." + l.Attribute
}

// shortestUnique is the length of the shortest value that is looked for inside others.
const shortestUnique = 8

// Index knows a module's objects by their identifiers, and the links made between them.
type Index struct {
	handles map[string][]handle
	named   map[string][]tabled // by name
	longest map[string]int      // of the unique values, by their first bytes
	types   map[string]kinds    // by providerOf
	edges   map[statefile.Addr]map[statefile.Addr]bool
}

// NewIndex indexes the objects of one module instance. resourceTypes are all that their providers
// have, so that an argument which names one type is not taken to name another.
func NewIndex(objects []*Object, resourceTypes []string) *Index {
	x := &Index{
		handles: map[string][]handle{}, named: map[string][]tabled{}, longest: map[string]int{},
		edges: map[statefile.Addr]map[statefile.Addr]bool{}, types: map[string]kinds{},
	}
	byProvider := map[string][]string{}
	for _, name := range resourceTypes {
		byProvider[providerOf(name)] = append(byProvider[providerOf(name)], name)
	}
	for provider, names := range byProvider {
		x.types[provider] = newKinds(names)
	}
	for _, o := range objects {
		o.kind = kindOfType(o.Addr.Type)
		x.addTabled(o)
		o.handles(func(text string, h handle) {
			x.handles[text] = append(x.handles[text], h)
			if h.unique {
				x.longest[text[:shortestUnique]] = max(x.longest[text[:shortestUnique]], len(text))
			}
		})
	}
	return x
}

// Links finds what text refers to, in order. The text is at path in from, or under the keys inner
// in the JSON document that is. A link that is not allowed, or would close a cycle with earlier ones, is left out.
func (x *Index) Links(from *Object, path statefile.Path, inner []string, text string, allowed func(*Object) bool) []Link {
	s := newSite(from, path, inner, x.types[providerOf(from.Addr.Type)])
	var links []Link
	if h, ok := x.byTable(s, text); ok {
		links = []Link{{0, len(text), h.owner, h.attribute}}
	} else if h, ok := x.whole(s, text); ok {
		links = []Link{{0, len(text), h.owner, h.attribute}}
	} else {
		links = x.embedded(s, text)
	}
	return slices.DeleteFunc(links, func(l Link) bool { return !allowed(l.To) || !x.connect(from.Addr.Resource(), l.To.Addr.Resource()) })
}

func (x *Index) whole(s site, text string) (handle, bool) {
	if h, ok := s.choose(text, x.handles[text]); ok {
		return h, true
	}
	return x.companion(s, text)
}

// companion matches a value that means little alone, such as a load balancer's
// zone, with the object that another argument of its nested block names.
func (x *Index) companion(s site, text string) (handle, bool) {
	if len(s.path) < 2 || s.freeForm || len(kindOf(s.name)) == len(wordsOf(s.name)) {
		return handle{}, false
	}
	block, _ := attr.Get(s.from.Values, s.path[:len(s.path)-1]).(attr.Object)
	for _, key := range attr.Keys(block) {
		sibling, _ := block[key].(string)
		h, ok := site{from: s.from}.choose(sibling, x.handles[sibling])
		if !ok {
			continue
		}
		for _, name := range attr.Keys(h.owner.Values) {
			if field := h.owner.Schema.Fields[name]; h.owner.Values[name] == text && field != nil && !field.Settable() &&
				strings.HasSuffix("_"+name, "_"+s.name) && !h.owner.hides(name) {
				return handle{owner: h.owner, attribute: name}, true
			}
		}
	}
	return handle{}, false
}

// embedded finds the longest unique values that stand as whole words in text.
func (x *Index) embedded(s site, text string) []Link {
	var links []Link
	for start := 0; start+shortestUnique <= len(text); start++ {
		longest := x.longest[text[start:start+shortestUnique]]
		// After a dollar sign, "${" would read as an escape.
		if longest == 0 || (start > 0 && (inWord(text[start-1]) || text[start-1] == '.' || text[start-1] == '$')) {
			continue
		}
		for end := min(len(text), start+longest); end >= start+shortestUnique; end-- {
			part := text[start:end]
			if !endsBefore(part, text[end:]) || !slices.ContainsFunc(x.handles[part], func(h handle) bool { return h.unique }) {
				continue
			}
			if h, ok := (site{from: s.from}).choose(part, x.handles[part]); ok {
				links = append(links, Link{start, end, h.owner, h.attribute})
			}
			start = end - 1
			break
		}
	}
	return links
}

func inWord(c byte) bool {
	return c == '-' || c == '_' || c >= 0x80 || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}

// endsBefore reports whether part is a whole identifier when rest follows it, and not the start of a longer one.
func endsBefore(part, rest string) bool {
	switch {
	case rest == "":
		return true
	case rest[0] == '.':
		return len(rest) == 1 || !inWord(rest[1])
	case rest[0] == '/' && strings.Contains(part, "/"): // role/web/admin is not under role/web
		tail, _, _ := strings.Cut(rest, `"`)
		return strings.HasSuffix(tail, "*")
	}
	return !inWord(rest[0]) && !strings.ContainsRune("*@+=", rune(rest[0]))
}

// connect records that from depends on to, unless to depends on from.
func (x *Index) connect(from, to statefile.Addr) bool {
	if x.edges[from][to] {
		return true
	}
	if from == to || slices.Contains(x.needs(to), from) {
		return false
	}
	if x.edges[from] == nil {
		x.edges[from] = map[statefile.Addr]bool{}
	}
	x.edges[from][to] = true
	return true
}

// needs lists the resources that one depends on through links, directly or not, in no order.
func (x *Index) needs(resource statefile.Addr) []statefile.Addr {
	queue := []statefile.Addr{resource}
	seen := map[statefile.Addr]bool{}
	for i := 0; i < len(queue); i++ {
		for next := range x.edges[queue[i]] {
			if !seen[next] {
				queue = append(queue, next)
				seen[next] = true
			}
		}
	}
	return queue[1:]
}
