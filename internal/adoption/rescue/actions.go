package rescue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// cutOffActions finds the actions that were to follow a change which is done. No state records
// an action, so the next apply sees nothing left to do.
func (q *inquiry) cutOffActions() (doubts []Doubt) {
	pending := map[statefile.Addr]tfplan.Change{}
	for _, change := range q.plan.Changes {
		if change.Deposed == "" {
			pending[change.StoredAddr] = change
		}
	}
	for _, o := range q.state.Objects() {
		change, isPending := pending[o.Addr()]
		addr := o.Addr()
		if isPending {
			addr = change.Addr // The block and the log have it where its moved blocks take it.
		}
		remade := slices.Contains([]tfplan.Kind{tfplan.KindCreate, tfplan.KindReplace, tfplan.KindDestroy}, change.Kind)
		if o.Ref().Deposed != "" || remade {
			continue
		}
		var actions []string
		for _, trigger := range q.block(addr).Triggers {
			invokedAgain := trigger.Event == tfconfig.AfterUpdate && change.Kind == tfplan.KindUpdate
			if !invokedAgain && q.mayBeCutOff(o, addr, trigger) {
				actions = append(actions, trigger.Action)
			}
		}
		if len(actions) == 0 {
			continue
		}
		slices.Sort(actions)
		doubts = append(doubts, Doubt{
			Kind:    ActionCutOff,
			Subject: addr.String(),
			Reason:  fmt.Sprintf("nothing shows that its %s ran to the end, and no apply will invoke that again", termtext.Some(slices.Compact(actions), 3)),
			Check:   "Check that the action's work is done. If it is not, run it with `terraform apply -invoke`.",
		})
	}
	return doubts
}

// mayBeCutOff reports an action that the apply may have owed to o, and that it is not known to have finished.
func (q *inquiry) mayBeCutOff(o *statefile.Object, addr statefile.Addr, trigger tfconfig.Trigger) bool {
	if trigger.Event != tfconfig.AfterCreate && trigger.Event != tfconfig.AfterUpdate {
		return false // A change waits for the actions that come before it.
	}
	logged := q.loggedRuns(addr, trigger.Action)
	if len(logged) > 0 {
		return slices.ContainsFunc(logged, func(status applylog.Status) bool { return status != applylog.Completed })
	}
	if trigger.Event == tfconfig.AfterCreate {
		return q.mayHaveCreated(o, addr)
	}
	return q.mayHaveUpdated(o, addr)
}

// loggedRuns has how far each instance of an action got that addr invoked.
func (q *inquiry) loggedRuns(addr statefile.Addr, action string) (statuses []applylog.Status) {
	if q.Log == nil {
		return nil
	}
	if addr.Module != "" {
		action = string(addr.Module) + "." + action
	}
	for _, run := range q.Log.Actions[addr] {
		if run.Address == action || strings.HasPrefix(run.Address, action+"[") {
			statuses = append(statuses, run.Status)
		}
	}
	return statuses
}

// mayHaveCreated reports that the apply may have made o, and have been killed before it was through with it.
func (q *inquiry) mayHaveCreated(o *statefile.Object, addr statefile.Addr) bool {
	if q.recovery.State.Object(o.Ref()) == nil {
		return true // The search found it, so the apply never recorded it.
	}
	if q.recordedAll() {
		return false
	}
	if q.Log != nil {
		last, attempted := q.Log.Latest(addr)
		if attempted {
			return !last.Stored
		}
	}
	return !q.leftAlone(addr) && !predates(o, q.before())
}

// mayHaveUpdated reports that the apply may have updated o, and have been killed before it was through with it.
func (q *inquiry) mayHaveUpdated(o *statefile.Object, addr statefile.Addr) bool {
	if q.recordedAll() {
		return false
	}
	if q.Log != nil && q.Log.Updates[addr] != "" {
		return true
	}
	if q.Log != nil && q.Log.EveryUpdate {
		return false
	}
	earlier := q.before()
	if earlier == nil {
		return true
	}
	old := earlier.Object(o.Ref())
	if old == nil {
		return false // The apply made it, which is no update.
	}
	// An update that the apply never recorded shows only in the refresh.
	now := o
	if q.inputs.refreshed != nil {
		now = cmp.Or(q.inputs.refreshed.Object(statefile.Ref{Addr: addr}), o)
	}
	return !jsonspan.Equal(jsonspan.Value(old.Attributes()), jsonspan.Value(now.Attributes()))
}

// repeatedActions finds those that the next apply would invoke, and the interrupted one may have invoked already.
func (q *inquiry) repeatedActions() (doubts []Doubt) {
	if q.recordedAll() || q.plan.JSON == nil {
		return nil
	}
	changes := map[string]tfplan.Change{}
	for _, change := range q.plan.Changes {
		if change.Deposed == "" && change.Resource != nil {
			changes[change.Address] = change
		}
	}
	unmade := q.unmade()
	for _, invocation := range q.plan.JSON.ActionInvocations {
		trigger := invocation.LifecycleActionTrigger
		if trigger == nil {
			continue
		}
		change, found := changes[trigger.TriggeringResourceAddress]
		if !found || q.neverPlanned(change) {
			continue
		}
		// A real object that is still to be changed shows that what follows the change has not run.
		follows := strings.HasPrefix(strings.ToLower(trigger.ActionTriggerEvent), "after")
		leavesTrace := !existsOnlyInState(change.Resource.ProviderName)
		notReached := follows && (leavesTrace || unmade[change.Address])
		if notReached && !q.logShowsAction(change.Addr, invocation.Address) {
			continue
		}
		doubts = append(doubts, Doubt{
			Kind:    ActionRepeats,
			Subject: change.Address,
			Reason:  "an apply would invoke " + invocation.Address + ", which the interrupted one may have invoked already",
			Check:   "Check whether it ran, and that running it twice does no harm.",
		})
	}
	return doubts
}

func (q *inquiry) logShowsAction(addr statefile.Addr, action string) bool {
	return q.Log != nil && slices.ContainsFunc(q.Log.Actions[addr], func(run applylog.Action) bool { return run.Address == action })
}

// neverPlanned reports whether the log has the apply's whole plan, and that plan lacks this change.
func (q *inquiry) neverPlanned(change tfplan.Change) bool {
	if change.Kind == tfplan.KindUpdate {
		return q.Log != nil && q.Log.EveryUpdate && q.Log.Updates[change.Addr] == "" && q.leftAlone(change.Addr)
	}
	return change.Kind != tfplan.KindDestroy && q.leftAlone(change.Addr)
}
