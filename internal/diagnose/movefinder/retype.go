package movefinder

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Retype is a move to a related resource type.
type Retype struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// findRetypes pairs a destroy with the create of a related type that stands for the same object: the only one
// whose known values agree or, among several, the one with its name.
func findRetypes(destroys, creates []*object) (retypes []Retype) {
	byFamily := map[string][]*object{}
	for _, create := range creates {
		family := typefacts.Family(create.addr.Type)
		byFamily[family] = append(byFamily[family], create)
	}
	claims := map[string]int{}
	for _, destroy := range destroys {
		fitting := slices.DeleteFunc(slices.Clone(byFamily[typefacts.Family(destroy.addr.Type)]), func(create *object) bool {
			return create.addr.Type == destroy.addr.Type || !agree(destroy, create)
		})
		if len(fitting) > 1 {
			fitting = slices.DeleteFunc(fitting, func(create *object) bool { return create.label() != destroy.label() })
		}
		if len(fitting) == 1 {
			retypes = append(retypes, Retype{From: destroy.addr.String(), To: fitting[0].addr.String()})
			claims[fitting[0].addr.String()]++
		}
	}
	slices.SortFunc(retypes, func(a, b Retype) int { return strings.Compare(a.From, b.From) })
	return slices.DeleteFunc(retypes, func(retype Retype) bool { return claims[retype.To] > 1 })
}

// agree compares the values that both types have, and that the plan knows.
func agree(destroy, create *object) bool {
	same := true
	attr.Leaves(create.values, func(path statefile.Path, planned any) {
		stored := attr.Get(destroy.values, path)
		if !attr.Blank(planned) && !attr.Blank(stored) && !attr.Equal(planned, stored) {
			same = false
		}
	})
	return same
}
