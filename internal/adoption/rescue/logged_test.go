package rescue

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const finished = "Apply complete! Resources: 1 added, 0 changed, 0 destroyed.\n"

func made(address, id string) string {
	return fmt.Sprintf("%s: Creating...\n%[1]s: Creation complete after 1s [id=%s]\n", address, id)
}

// holding is a state whose net.a has the given ID.
func holding(t *testing.T, id string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"net","name":"a",
		"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"attributes":{"id":%q}}]}]}`, id))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestOnlyUnrecordedCreationsGiveIDs(t *testing.T) {
	t.Parallel()
	log := logOf(t, made("net.a", "staging")+finished+made("net.b", "kept")+"net.b: Creating...\nError: exists\n  with net.b,\n"+made("net.c", "doubtful")+"net.c: Creating...\n")
	if diff := cmp.Diff(map[string]string{"net.b": "kept"}, loggedIDs(log)); diff != "" {
		t.Error(diff)
	}
}

func TestStraysInALog(t *testing.T) {
	t.Parallel()
	state, others := holding(t, "own"), &cloudlist.Managed{}
	others.Add("workspace prod", holding(t, "theirs"))
	for name, test := range map[string]struct{ log, duplicates, unplanned string }{
		"made twice":          {log: made("net.a", "first") + made("net.a", "own") + finished, duplicates: "first"},
		"another workspace's": {log: made("net.a", "theirs")},
		"a finished apply's":  {log: made("net.a", "staging") + finished},
		"still to be created": {log: made("net.due", "x")},
		"moved since":         {log: made("net.old", "own")},
		"other variables":     {log: made("net.b[0]", "lost"), unplanned: "lost"},
	} {
		p := &Plan{State: state, Claims: &planmatch.Result{}, Creates: []Create{{Address: "net.due"}}}
		p.findStrays(state, others, logOf(t, test.log))
		ids := func(strays []Stray) (text string) {
			for _, s := range strays {
				text += s.ID
			}
			return text
		}
		if ids(p.Duplicates) != test.duplicates || ids(p.Unplanned) != test.unplanned {
			t.Errorf("%s: duplicates %v, unplanned %v", name, p.Duplicates, p.Unplanned)
		}
	}
}
