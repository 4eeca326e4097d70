package txn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestAnEditAnswersForItsOwnCreatesAndUpdates(t *testing.T) {
	t.Parallel()
	// Each object is "name id size".
	state := func(objects ...string) *statefile.State {
		for i, object := range objects {
			words := strings.Fields(object)
			objects[i] = fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":"provider[\"a/b/t\"]","instances":[{"attributes":{"id":%q,"size":%s}}]}`,
				words[0], words[1], words[2])
		}
		parsed, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[` + strings.Join(objects, ",") + `]}`))
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	caused := causedBy(diff.Compare(
		state("same 1 1", "removed 2 1", "from 3 1", "id 4 1", "size 5 1"),
		state("same 1 1", "to 3 1", "id wrong 1", "size 5 2", "added 6 1")))
	for change, want := range map[string]bool{
		"create t.same": false, "create t.new": false, "create t.added": false,
		"create t.removed": true, "create t.from": true, "create t.to": true, "create t.id": true,
		"update t.size size": true, "update t.size tags": false, "update t.same size": false,
	} {
		words := strings.Fields(change)
		if caused(tfrun.Change{Kind: tfrun.Kind(words[0]), Address: words[1], Paths: words[2:]}) != want {
			t.Errorf("%s: want %v", change, want)
		}
	}
}
