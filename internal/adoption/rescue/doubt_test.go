package rescue

import (
	"fmt"
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// quietInquiry is of a state with one object, vm.a, whose plan is clean.
func quietInquiry(t *testing.T) (*inquiry, *tfconfig.ResourceBlock) {
	t.Helper()
	state := stateOf(t, 1, "vm", `{"attributes":{"id":"new"}}`)
	block := &tfconfig.ResourceBlock{Source: "example/vm"}
	return &inquiry{
		Evidence: Evidence{Stored: state},
		recovery: &Plan{State: state, Claims: &planmatch.Result{}},
		state:    state,
		plan:     &tfplan.Plan{JSON: &tfjson.Plan{}},
		blocks:   map[statefile.Addr]*tfconfig.ResourceBlock{state.Objects()[0].Addr(): block},
		inputs:   &knownInputs{},
	}, block
}

func changeOf(kind tfplan.Kind, address string) tfplan.Change {
	change := tfplan.NewChange(kind, address, "")
	change.Resource = &tfjson.ResourceChange{}
	return change
}

func doubtsOf(q *inquiry) []string {
	q.recovery.Unfinished = q.unfinished()
	open, _ := q.judge()
	var all []string
	for _, doubt := range open {
		all = append(all, fmt.Sprint(doubt.Kind, " ", doubt.Subject))
	}
	return all
}

func TestWhatShowsThatAProvisionerEnded(t *testing.T) {
	t.Parallel()
	before := func(instance string) func() *statefile.State {
		return func() *statefile.State { return stateOf(t, 0, "vm", instance) }
	}
	for name, c := range map[string]struct {
		arrange func(*inquiry)
		ended   bool
	}{
		"nothing":                    {func(*inquiry) {}, false},
		"its completion in the log":  {func(q *inquiry) { q.Log = logOf(t, made("vm.a", "new")) }, true},
		"another's completion":       {func(q *inquiry) { q.Log = logOf(t, made("vm.a", "older")+finished) }, false},
		"a log that omits it":        {func(q *inquiry) { q.Log = logOf(t, made("vm.b", "b")+finished) }, false},
		"a whole plan that omits it": {func(q *inquiry) { q.Log = logOf(t, "Plan: 0 to add, 1 to change\nvm.a: Modifying...\n") }, true},
		"a plan with lost lines":     {func(q *inquiry) { q.Log = logOf(t, "Plan: 1 to add, 1 to change\nvm.a: Modifying...\n") }, false},
		"an earlier state with it":   {func(q *inquiry) { q.Before = before(`{"attributes":{"id":"new"}}`) }, true},
		"one with its predecessor":   {func(q *inquiry) { q.Before = before(`{"attributes":{"id":"old"}}`) }, false},
		"one with a tainted twin":    {func(q *inquiry) { q.Before = before(`{"status":"tainted","attributes":{"id":"new"}}`) }, false},
		"errored.tfstate":            {func(q *inquiry) { q.Ended = true }, true},
		"the user":                   {func(q *inquiry) { q.Checked = []string{"vm.a"} }, true},
		"errored.tfstate, if it lacks the object": {func(q *inquiry) {
			q.Ended = true
			q.recovery.State = statefile.New()
		}, false},
		"errored.tfstate, if it was untainted": {func(q *inquiry) {
			q.Ended = true
			q.recovery.Tainted = []Tainted{{Address: "vm.a", Untainted: true}}
		}, false},
	} {
		q, block := quietInquiry(t)
		block.CreateProvisioner = true
		c.arrange(q)
		got := doubtsOf(q)
		if ended := !slices.Contains(got, "provisioner_cut_off vm.a"); ended != c.ended {
			t.Errorf("%s: the doubts are %q", name, got)
		}
	}
}

func TestEachDoubtPreventsSafe(t *testing.T) {
	t.Parallel()
	destroy := []tfplan.Change{changeOf(tfplan.KindDestroy, "vm.a")}
	for want, arrange := range map[string]func(*inquiry, *tfconfig.ResourceBlock){
		"[]":                   func(*inquiry, *tfconfig.ResourceBlock) {},
		"[still_running lock]": func(q *inquiry, _ *tfconfig.ResourceBlock) { q.LocksUnseen = true },
		"[duplicate twin]": func(q *inquiry, _ *tfconfig.ResourceBlock) {
			q.recovery.Duplicates = []Duplicate{{Address: "vm.a", ID: "twin"}}
		},
		"[unplanned vm.b]": func(q *inquiry, _ *tfconfig.ResourceBlock) { q.Log = logOf(t, "vm.b: Creating...\n") },
		"[unplanned vm.a]": func(q *inquiry, block *tfconfig.ResourceBlock) {
			block.CreateBeforeDestroy = true
			q.Log = logOf(t, "  # vm.a must be replaced\nPlan: 1 to add, 0 to change, 1 to destroy.\nvm.a: Creating...\n")
		},
		"[unknown_account provider.vm]": func(q *inquiry, _ *tfconfig.ResourceBlock) {
			block := &tfjson.ConfigResource{Mode: tfjson.ManagedResourceMode, Type: "vm", Name: "b", ProviderConfigKey: "vm"}
			q.plan.JSON.Config = &tfjson.Config{RootModule: &tfjson.ConfigModule{Resources: []*tfjson.ConfigResource{block}}}
			q.recovery.Claims.Remaining = []planmatch.Remainder{{Address: "vm.b", Cause: planmatch.Absent, Unmade: true}}
		},
		"[destroys_new vm.a]": func(q *inquiry, _ *tfconfig.ResourceBlock) {
			q.Stored = statefile.New()
			q.plan.Changes = destroy
		},
		"[provisioner_repeats vm.a]": func(q *inquiry, block *tfconfig.ResourceBlock) {
			block.DestroyProvisioner = true
			q.plan.Changes = destroy
		},
	} {
		q, block := quietInquiry(t)
		arrange(q, block)
		if got := fmt.Sprint(doubtsOf(q)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatShowsThatAnActionEnded(t *testing.T) {
	t.Parallel()
	const (
		started  = "Action started: action.run.it[0] (triggered by vm.a)\n"
		complete = "Action complete: action.run.it[0] (triggered by vm.a)\n"
		failed   = "Action failed: action.run.it[0] (triggered by vm.a) - exit status 1\n"
		updated  = "vm.a: Modifying...\nvm.a: Modifications complete after 1s\n"
		other    = "  # vm.b will be updated in-place\nPlan: 0 to add, 1 to change, 0 to destroy.\nvm.b: Modifying...\n"
		inJSON   = `{"@level":"info","type":"action_complete","hook":{"action":{"addr":"action.run.it"},"lifecycle":{"resource":{"addr":"vm.a"}}}}` + "\n"
	)
	created := made("vm.a", "new")
	for name, c := range map[string]struct {
		event       tfconfig.Event
		log, before string
		ended       bool
	}{
		"nothing":                     {event: tfconfig.AfterCreate},
		"only the creation":           {event: tfconfig.AfterCreate, log: created},
		"its start":                   {event: tfconfig.AfterCreate, log: created + started},
		"its failure":                 {event: tfconfig.AfterCreate, log: created + started + failed},
		"its end":                     {event: tfconfig.AfterCreate, log: created + started + complete, ended: true},
		"its end, in JSON":            {event: tfconfig.AfterCreate, log: created + inJSON, ended: true},
		"its end before the creation": {event: tfconfig.AfterCreate, log: started + complete + created},
		"an older object":             {event: tfconfig.AfterCreate, before: `{"id":"new"}`, ended: true},
		"nothing of an update":        {event: tfconfig.AfterUpdate},
		"only the update":             {event: tfconfig.AfterUpdate, log: updated},
		"its end after the update":    {event: tfconfig.AfterUpdate, log: updated + started + complete, ended: true},
		"a plan without the update":   {event: tfconfig.AfterUpdate, log: other, ended: true},
		"the same values before":      {event: tfconfig.AfterUpdate, before: `{"id":"new"}`, ended: true},
		"other values before":         {event: tfconfig.AfterUpdate, before: `{"id":"new","size":1}`},
		"a change that waits for it":  {event: "before_create", ended: true},
	} {
		q, block := quietInquiry(t)
		block.Triggers = []tfconfig.Trigger{{Event: c.event, Action: "action.run.it"}}
		if c.log != "" {
			q.Log = logOf(t, c.log)
		}
		if c.before != "" {
			q.Before = func() *statefile.State { return stateOf(t, 0, "vm", `{"attributes":`+c.before+`}`) }
		}
		got := doubtsOf(q)
		if ended := !slices.Contains(got, "action_cut_off vm.a"); ended != c.ended {
			t.Errorf("%s: the doubts are %q", name, got)
		}
	}
}

func TestWorkspacesOfOneLineageAreToldApartByTheirObjects(t *testing.T) {
	t.Parallel()
	errored := &Errored{State: holding(t, "prod")}
	prod := otherstates.Other{Name: "workspace prod", Workspace: "prod", SameModule: true, State: holding(t, "prod")}
	staging := otherstates.Other{Name: "workspace staging", Workspace: "staging", SameModule: true, State: holding(t, "staging")}

	_, err := errored.CheckOwner(Destination{Workspace: "staging", State: staging.State, Confirmed: true}, []otherstates.Other{prod})
	if err == nil {
		t.Error("prod's file was accepted for staging")
	}
	choice, err := errored.CheckOwner(Destination{Workspace: "prod", State: prod.State}, []otherstates.Other{staging})
	if choice != nil || err != nil {
		t.Errorf("prod's file was not accepted for prod: %v, %v", choice, err)
	}
}
