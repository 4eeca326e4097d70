package known

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Hold panics on a pattern that does not compile.
func TestEveryPatternAndPathOfTheTableCanBeRead(t *testing.T) {
	t.Parallel()
	var all []Conditions
	for _, rule := range Rules() {
		all = append(all, rule.When)
	}
	for _, known := range types() {
		for _, route := range known.Routes {
			all = append(all, route.When)
		}
	}
	for _, routes := range Calls() {
		for _, route := range routes {
			all = append(all, route.When, route.Only)
		}
	}
	for _, conditions := range all {
		for path, pattern := range conditions {
			Conditions{path: pattern}.Hold([]byte("{}"))
		}
	}
	for _, reference := range References() {
		for _, path := range append([]string{reference.Attribute}, reference.Within...) {
			if _, err := statefile.ParsePath(path); err != nil || len(reference.To) == 0 {
				t.Errorf("%v: %v", reference, err)
			}
		}
	}
}

func TestATypeHasItsOwnEntry(t *testing.T) {
	t.Parallel()
	for _, known := range types() {
		if name := known.Names[0]; len(known.Routes) > 0 && len(Of(name).Routes) != len(known.Routes) {
			t.Errorf("an earlier entry hides the routes of %s", name)
		}
	}
}
