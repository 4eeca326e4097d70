package naming

import (
	"cmp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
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

// Groups names a group for each member's type: its service by the table, by its IDs, or by those of the type whose name begins
// most like its own, and otherwise its second word. A provider with no more than few members has a single group.
func Groups(members []Member, few int) map[string]string {
	services := map[string]string{}
	sizes := map[string]int{}
	for _, m := range members {
		provider, _ := family(m.Type)
		sizes[provider]++
		services[m.Type] = cmp.Or(services[m.Type], tabledService(m.Type), serviceOf(m.Values))
	}
	groups := map[string]string{}
	for resourceType, service := range services {
		provider, word := family(resourceType)
		groups[resourceType] = cmp.Or(service, serviceOfKin(resourceType, services), word)
		if sizes[provider] <= few {
			groups[resourceType] = provider
		}
	}
	return groups
}

func tabledService(resourceType string) string {
	for _, service := range known.Services() {
		if known.Fits(service.Types, resourceType) {
			return service.Name
		}
	}
	return ""
}

// serviceOfKin is that of a type which begins with as many of the same words as can be, and at least two.
func serviceOfKin(resourceType string, services map[string]string) string {
	types := attr.Keys(services)
	for words := strings.Split(resourceType, "_"); len(words) > 1; words = words[:len(words)-1] {
		beginning := strings.Join(words, "_") + "_"
		for _, other := range types {
			if services[other] != "" && strings.HasPrefix(other+"_", beginning) {
				return services[other]
			}
		}
	}
	return ""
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
