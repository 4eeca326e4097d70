package op

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestOnlyAGeneratedValueThatWasThereIsDropped(t *testing.T) {
	t.Parallel()
	password := func(result string) *statefile.State {
		state, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"random_password","name":"db",
			"provider":"provider[\"a.io/b/random\"]","instances":[{"attributes":{"id":"none"` + result + `}}]}]}`))
		if err != nil {
			t.Fatal(err)
		}
		return state
	}
	const one, other, null, missing = `,"result":"one"`, `,"result":"other"`, `,"result":null`, ""
	for _, c := range []struct {
		before, after string
		warnings      int
	}{{one, other, 1}, {one, null, 1}, {null, one, 0}, {missing, one, 0}} {
		after := password(c.after)
		got := Warnings(diff.Compare(password(c.before), after), after)
		if len(got) != c.warnings {
			t.Errorf("from %q to %q: got %q", c.before, c.after, got)
		}
	}
}
