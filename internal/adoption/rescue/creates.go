package rescue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Create is an object that an apply would still make.
type Create struct {
	Address string `json:"address"`
	// MayExist is false only if something showed that making it makes no duplicate.
	MayExist bool   `json:"may_exist"`
	Reason   string `json:"reason"`
}

// stateOnly are the providers whose objects exist nowhere but in the state.
var stateOnly = []string{"builtin/terraform", "hashicorp/null", "hashicorp/random", "hashicorp/time", "hashicorp/tls"}

// existsOnlyInState takes a provider as a plan or a state spells it.
func existsOnlyInState(provider string) bool {
	provider, _, _ = strings.Cut(provider, `"]`)
	return slices.ContainsFunc(stateOnly, func(source string) bool { return strings.HasSuffix(provider, "/"+source) })
}

// remainingCreates goes by the final plan, so that a create which the search overlooked is not taken for safe.
func remainingCreates(plan *tfplan.Plan, claims *planmatch.Result, log *applylog.Log) (creates []Create) {
	searched := map[string]planmatch.Remainder{}
	for _, r := range claims.Remaining {
		searched[r.Address] = r
	}
	for _, change := range plan.Changes {
		if change.Resource == nil || (change.Kind != tfplan.KindCreate && change.Kind != tfplan.KindReplace) {
			continue
		}
		c := Create{Address: change.Address}
		r, wasSearched := searched[c.Address]
		switch {
		case existsOnlyInState(change.Resource.ProviderName):
			c.Reason = "it exists only in the state, so an apply makes it anew, with new values"
		case change.Resource.Change.Actions.DestroyBeforeCreate():
			c.Reason = "it replaces an object that has to be destroyed first, and is still there"
		case change.Kind == tfplan.KindReplace:
			c.MayExist = true
			c.Reason = "it is made before the object that it replaces is destroyed, and such successors are not searched for"
		case !wasSearched:
			c.MayExist = true
			c.Reason = "it was not searched for"
		default:
			c.MayExist = !r.Unmade
			c.Reason = r.Reason
			if r.Refusal != nil {
				c.Reason += ": " + r.Refusal.Err.Error()
			}
			c.hear(log, change.Addr)
		}
		creates = append(creates, c)
	}
	return creates
}

// hear adds what the log says. It can raise a doubt, and never lifts one.
func (c *Create) hear(log *applylog.Log, addr statefile.Addr) {
	if log == nil {
		return
	}
	attempts := log.Creations[addr]
	if len(attempts) == 0 && c.MayExist {
		c.Reason += "; the log does not show it starting, but a log can lose its last lines"
	}
	for i, made := range attempts {
		name := cmp.Or(made.ID, made.Truncated, "an object with no ID")
		isLast := i == len(attempts)-1
		switch {
		case made.Destroyed:
		case made.Stored:
			c.Reason += "; an apply in the log created it as " + name + " and ran to its end, so another state may manage that"
		case made.Status == applylog.Completed:
			c.MayExist = true
			c.Reason = c.Reason + "; the log says that it was created as " + name
		case isLast && made.Status == applylog.Failed:
			c.Reason += "; the log says that its creation failed"
		case isLast:
			c.MayExist = true
			c.Reason += "; the log says that its creation began, so it may yet appear"
		}
	}
}
