package selector

import "github.com/tfsurgeon/tfsurgeon/statefile"

// Addresses is Find for the addresses of objects that are not at hand. It returns those that arg selects.
func Addresses(addresses []string, arg string) (map[string]bool, error) {
	x := &Index{objects: make([]*statefile.Object, len(addresses)), addresses: addresses, byScope: map[string][]int{}}
	standIn := &statefile.Object{} // An Index takes nil for an object that has gone.
	for i := range x.objects {
		x.objects[i] = standIn
	}
	matches, err := x.Find(arg)
	selected := map[string]bool{}
	for _, match := range matches {
		selected[match.Scope+match.Rest] = true
	}
	return selected, err
}
