package rescue

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func logOf(t *testing.T, text string) *applylog.Log {
	t.Helper()
	log, err := applylog.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestACreateMayExistUntilShownOtherwise(t *testing.T) {
	t.Parallel()
	plan := &tfplan.Plan{}
	add := func(address, provider string, actions ...tfjson.Action) {
		kind := tfplan.KindCreate
		if len(actions) > 1 {
			kind = tfplan.KindReplace
		}
		change := tfplan.NewChange(kind, address, "")
		change.Resource = &tfjson.ResourceChange{ProviderName: "registry.terraform.io/hashicorp/" + provider, Change: &tfjson.Change{Actions: actions}}
		plan.Changes = append(plan.Changes, change)
	}
	for _, address := range []string{"net.absent", "net.begun", "net.unseen", "net.overlooked"} {
		add(address, "aws", tfjson.ActionCreate)
	}
	add("net.successor", "aws", tfjson.ActionCreate, tfjson.ActionDelete)
	add("net.replaced", "aws", tfjson.ActionDelete, tfjson.ActionCreate)
	add("random_id.a", "random", tfjson.ActionCreate)
	claims := &planmatch.Result{Remaining: []planmatch.Remainder{{Address: "net.absent", Unmade: true}, {Address: "net.begun", Unmade: true}, {Address: "net.unseen"}}}
	got := map[string]bool{}
	for _, c := range remainingCreates(plan, claims, logOf(t, "net.begun: Creating...\n")) {
		got[c.Address] = c.MayExist
	}
	want := map[string]bool{
		"net.absent": false, "net.replaced": false, "random_id.a": false,
		"net.begun": true, "net.unseen": true, "net.overlooked": true, "net.successor": true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
