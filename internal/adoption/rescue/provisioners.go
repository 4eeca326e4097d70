package rescue

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Unfinished is a recorded object whose provisioners may have been cut short. Terraform records an
// object before they run and taints it only if they fail, so after a kill it passes for sound.
type Unfinished struct {
	Address string `json:"address"`
	Reason  string `json:"reason"`
	// Replaces means that an apply would destroy the deposed object that this one was to replace.
	Replaces bool `json:"replaces"`
}

// unfinished lists the objects with provisioners that the plan keeps, unless something shows that those finished.
func (q *inquiry) unfinished() (all []Unfinished) {
	remade := map[string]bool{}
	hasPredecessor := map[string]bool{}
	for _, change := range q.plan.Changes {
		switch {
		case change.Deposed != "" && change.Kind == tfplan.KindDestroy:
			hasPredecessor[change.Address] = true
		case slices.Contains([]tfplan.Kind{tfplan.KindCreate, tfplan.KindReplace, tfplan.KindDestroy}, change.Kind):
			remade[change.Address] = true
		}
	}
	for _, o := range q.state.Objects() {
		address := o.Addr().String()
		if o.Ref().Deposed != "" || remade[address] || !q.block(o.Addr()).CreateProvisioner {
			continue
		}
		reason := q.whyUnfinished(o, hasPredecessor[address])
		if reason != "" {
			all = append(all, Unfinished{Address: address, Reason: reason, Replaces: hasPredecessor[address]})
		}
	}
	return all
}

// whyUnfinished returns "" if something shows that o's provisioners finished, or that the apply did not run them.
func (q *inquiry) whyUnfinished(o *statefile.Object, hasPredecessor bool) string {
	var last applylog.Creation
	if q.Log != nil {
		last, _ = q.Log.Latest(o.Addr())
	}
	wasTainted := slices.ContainsFunc(q.recovery.Tainted, func(t Tainted) bool { return t.Address == o.Addr().String() })
	wasFound := q.recovery.State.Object(o.Ref()) == nil
	isLogged := last.IDKey != "id" || last.ID == "" || last.ID == o.ID()
	switch {
	case wasTainted:
		return "it was tainted, as an object is when its provisioner fails"
	case last.Status == applylog.Completed && isLogged:
		return ""
	case last.Status == applylog.Started:
		return "the log shows its creation begin, and not end"
	case last.Status == applylog.Failed:
		return "the log shows that its creation failed"
	case wasFound:
		return "the apply never recorded it"
	case q.recordedAll():
		return ""
	case hasPredecessor:
		return "its replacement of another object did not end"
	case q.leftAlone(o.Addr()), predates(o, q.before()):
		return ""
	}
	return "Terraform records an object before its provisioners run, and nothing shows that they ended"
}

// leftAlone reports whether the log has the apply's whole plan, and that plan makes nothing at addr.
func (q *inquiry) leftAlone(addr statefile.Addr) bool {
	return q.Log != nil && q.Log.WholePlan && q.Log.Planned[addr] == ""
}

// unmade has the addresses at which the search showed that the apply made nothing.
func (q *inquiry) unmade() map[string]bool {
	unmade := map[string]bool{}
	for _, r := range q.recovery.Claims.Remaining {
		unmade[r.Address] = r.Unmade
	}
	return unmade
}

// predates reports whether an earlier state, which may be nil, has this very object.
func predates(o *statefile.Object, earlier *statefile.State) bool {
	if earlier == nil {
		return false
	}
	old := earlier.Object(o.Ref())
	if old == nil || old.Tainted() || identify(old) != identify(o) {
		return false
	}
	if bytes.Equal(old.Attributes(), o.Attributes()) {
		return true
	}
	// An ID that repeats an argument, as a name does, passes to the object's replacement.
	var attributes map[string]json.RawMessage
	_ = json.Unmarshal(o.Attributes(), &attributes) // Without them there is no ID.
	for name, value := range attributes {
		if name != "id" && bytes.Equal(value, attributes["id"]) {
			return false
		}
	}
	return identify(o).mark != ""
}

func (q *inquiry) cutOffProvisioners() (doubts []Doubt) {
	for _, u := range q.recovery.Unfinished {
		reason := "its provisioner may have been cut off, and no apply will run it again: " + u.Reason
		if u.Replaces {
			reason += ". An apply would destroy the object that it replaces"
		}
		doubts = append(doubts, Doubt{ProvisionerCutOff, u.Address, reason, "Check that the provisioner's work is done. If it is not, taint the object."})
	}
	return doubts
}

// cutOffDestroys finds the objects that the log leaves half destroyed and that the plan keeps, as after a killed destroy.
func (q *inquiry) cutOffDestroys() (doubts []Doubt) {
	if q.Log == nil {
		return nil
	}
	destroyed := map[statefile.Addr]bool{}
	for _, change := range q.plan.Changes {
		if destroyedBy(change, q.state) != nil {
			destroyed[change.StoredAddr] = true
		}
	}
	for _, addr := range q.Log.Destroying {
		isKept := q.state.Object(statefile.Ref{Addr: addr}) != nil && !destroyed[addr]
		if isKept && q.block(addr).DestroyProvisioner {
			doubts = append(doubts, Doubt{
				ProvisionerCutOff, addr.String(), "the log shows its destruction begin, so its destroy provisioner may have run, and an apply would keep it",
				"Check what the provisioner has undone. To make the object anew, taint it.",
			})
		}
	}
	return doubts
}

// repeatedProvisioners finds those that the next apply would run, and the interrupted one may have run already.
func (q *inquiry) repeatedProvisioners() (doubts []Doubt) {
	if q.recordedAll() {
		return nil
	}
	const check = "Check whether it ran, and that running it twice does no harm."
	unmade := q.unmade()
	for _, change := range q.plan.Changes {
		if change.Resource == nil {
			continue
		}
		block := q.block(change.Addr)
		creates := change.Kind == tfplan.KindCreate || change.Kind == tfplan.KindReplace
		// Any other object would have been found, or is in doubt already.
		unseen := existsOnlyInState(change.Resource.ProviderName) && !unmade[change.Address] && !q.leftAlone(change.Addr)
		destroyed := destroyedBy(change, q.state)
		switch {
		case creates && block.CreateProvisioner && unseen:
			doubts = append(doubts, Doubt{ProvisionerRepeats, change.Address, "an apply would run its provisioner, which the interrupted one may have run already", check})
		case destroyed != nil && !destroyed.Tainted() && block.DestroyProvisioner:
			doubts = append(doubts, Doubt{ProvisionerRepeats, change.Address, "an apply would run its destroy provisioner, which the interrupted one may have run already", check})
		}
	}
	return doubts
}
