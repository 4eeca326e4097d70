package naming

import (
	"cmp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// Member is an object to be put in a group.
type Member struct {
	Type   string
	Values attr.Object
}

// serviceInID finds the service in an ARN, an Azure resource ID or a Google self link.
var serviceInID = lazy.Regexp(`^arn:[^:]*:([\w-]+):|/providers/\w+\.(\w+)/|^https://www\.googleapis\.com/(\w+)/`)

// Groups names a group for each member's type. A type belongs to the family of its second word,
// and families whose IDs name one service join under that name. A provider with no more
// than few members has a single group.
func Groups(members []Member, few int) map[string]string {
	services := map[string]string{}
	families := map[string]int{}
	sizes := map[string]int{}
	for _, m := range members {
		provider, word := family(m.Type)
		sizes[provider]++
		if service := serviceOf(m.Values); service != "" && services[provider+"_"+word] == "" {
			services[provider+"_"+word] = service
			families[service]++
		}
	}
	groups := map[string]string{}
	for _, m := range members {
		provider, word := family(m.Type)
		switch service := services[provider+"_"+word]; {
		case sizes[provider] <= few:
			word = provider
		case families[service] > 1:
			word = service
		}
		groups[m.Type] = word
	}
	return groups
}

func family(resourceType string) (provider, word string) {
	provider, rest, _ := strings.Cut(resourceType, "_")
	word, _, _ = strings.Cut(rest, "_")
	return Identifier(provider), Identifier(cmp.Or(word, provider))
}

func serviceOf(values attr.Object) string {
	for _, name := range []string{"arn", "self_link", "id"} {
		text, _ := values[name].(string)
		if m := serviceInID().FindStringSubmatch(text); m != nil {
			return Identifier(cmp.Or(m[1:]...))
		}
	}
	return ""
}
