package refer

import (
	"cmp"
	"strings"
)

// kinds holds the words of resource types, by their last word.
type kinds map[string][][]string

func newKinds(resourceTypes []string) kinds {
	all := kinds{}
	for _, name := range resourceTypes {
		kind := kindOfType(name)
		if len(kind) > 0 {
			last := kind[len(kind)-1]
			all[last] = append(all[last], kind)
		}
	}
	return all
}

func (k kinds) endingLike(kind []string) [][]string { return k[kind[len(kind)-1]] }

// kindOfType returns a resource type's words after the provider's.
func kindOfType(resourceType string) []string {
	_, rest, _ := strings.Cut(resourceType, "_")
	return wordsOf(cmp.Or(rest, resourceType))
}

func providerOf(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return name
}
