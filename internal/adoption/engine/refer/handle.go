package refer

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// handle is an attribute by which other objects may know its owner.
type handle struct {
	owner     *Object
	attribute string
	// unique means that the provider made the value up, and chance could not repeat it.
	unique bool
}

var (
	// The last words of attributes that identify something, and of those that say where to reach it.
	identifying = []string{"id", "arn", "name", "identifier", "link", "url", "uri"}
	locating    = lazy.Regexp(`(^|_)(ip|endpoint|address|fqdn|dns|hostname|url|uri|dns_name|domain_name)$`)
)

// handles lists the object's own identifiers by value. What it only borrows,
// as a bucket's policy does the bucket's name, is left out.
func (o *Object) handles(found func(text string, h handle)) {
	borrowed := map[string]bool{}
	chosen := map[string]bool{}
	for name, v := range o.Values {
		field := o.Schema.Fields[name]
		if text, ok := v.(string); ok && field != nil && field.Settable() {
			chosen[text] = true
			borrowed[text] = borrowed[text] || (field.Required && !o.names(name))
		}
	}
	for _, name := range attr.Keys(o.Values) {
		text, _ := o.Values[name].(string)
		field := o.Schema.Fields[name]
		if text == "" || field == nil || field.Kind != schema.String || !o.identifies(name, text, field) || o.hides(name) {
			continue
		}
		if !borrowed[text] || (field.Settable() && o.names(name)) {
			found(text, handle{o, name, !chosen[text] && distinctive(text)})
		}
	}
}

func (o *Object) hides(attribute string) bool {
	return o.Secret(attr.Top(attribute), o.Values[attribute])
}

// names reports whether an attribute is called after the object itself: name, or the function_name of a function.
func (o *Object) names(attribute string) bool {
	kind := kindOf(attribute)
	if len(kind) == 0 {
		return attribute == "name" || attribute == "identifier" || o.Schema.Fields[attribute].Computed
	}
	return commonEnding(kind, o.kind) == len(kind)
}

func (o *Object) identifies(attribute, text string, field *schema.Node) bool {
	switch {
	case attribute == "id", attribute == "self_link", o.names(attribute):
		return true
	case field.Settable():
		return !field.Required && text == o.Values["id"] && strings.HasSuffix(attribute, "_name")
	case strings.HasSuffix(attribute, "_arn"):
		// An invoke_arn is made from the object's own; a target_key_arn is another's.
		arn, _ := o.Values["arn"].(string)
		return arn != "" && strings.Contains(text, arn)
	}
	return locating().MatchString(attribute) && distinctive(text)
}

var (
	wellFormed = lazy.Regexp(`^arn:[^:]*:[^:]+:.*[^:]$|^\w+://[^/]+/.|^/?([\w.-]+/){3,}[^/]+$|^([a-z0-9-]+\.){3,}[a-z]+(:\d+)?$`)
	generated  = lazy.Regexp(`[a-z]-[0-9a-f]{8,}$|^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$|^[A-Z0-9]*[A-Z][A-Z0-9]{11,}$|^[0-9a-f]{16,}$`)
)

// distinctive reports whether text has the form of a value that names one thing only.
// An account number, a region and a private address are shared by many.
func distinctive(text string) bool {
	if ip, err := netip.ParseAddr(text); err == nil {
		return len(text) >= shortestUnique && ip.IsGlobalUnicast() && !ip.IsPrivate()
	}
	return len(text) >= shortestUnique && (wellFormed().MatchString(text) || generated().MatchString(text))
}

var wordBreak = lazy.Regexp(`([a-z0-9])([A-Z])`)

func wordsOf(name string) []string {
	words := strings.FieldsFunc(strings.ToLower(wordBreak().ReplaceAllString(name, "${1}_$2")), func(r rune) bool {
		return strings.ContainsRune("_-:. ", r)
	})
	for i, word := range words {
		if stem, plural := strings.CutSuffix(word, "ies"); plural {
			words[i] = stem + "y"
		} else {
			words[i] = strings.TrimSuffix(word, "s")
		}
	}
	return words
}

// kindOf is the kind of thing that an attribute names: security_group_ids gives security, group.
func kindOf(attribute string) []string {
	words := wordsOf(attribute)
	for len(words) > 0 && slices.Contains(identifying, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words
}

func commonEnding(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
