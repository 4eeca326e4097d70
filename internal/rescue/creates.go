package rescue

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/claim"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Create is an object that an apply would still make.
type Create struct {
	Address string `json:"address"`
	// MayExist is false only if something showed that making it makes no duplicate.
	MayExist bool   `json:"may_exist"`
	Reason   string `json:"reason"`
}

// Duplicate is an object that seems to have been made for an address that has another.
type Duplicate struct {
	Address string `json:"address"`
	ID      string `json:"id"`
	Reason  string `json:"reason"`
}

// stateOnly are the providers whose objects exist nowhere but in the state.
var stateOnly = []string{"builtin/terraform", "hashicorp/null", "hashicorp/random", "hashicorp/time", "hashicorp/tls"}

// existsOnlyInState takes a provider as a plan or a state spells it.
func existsOnlyInState(provider string) bool {
	provider, _, _ = strings.Cut(provider, `"]`)
	return slices.ContainsFunc(stateOnly, func(source string) bool { return strings.HasSuffix(provider, "/"+source) })
}

// remainingCreates goes by the final plan, so that a create which the search overlooked is not taken for safe.
func remainingCreates(plan *tfrun.Plan, claims *claim.Result, log *applylog.Log) (creates []Create) {
	searched := map[string]claim.Remainder{}
	for _, r := range claims.Remaining {
		searched[r.Address] = r
	}
	for _, change := range plan.Changes {
		if change.Resource == nil || change.Kind != tfrun.KindCreate && change.Kind != tfrun.KindReplace {
			continue
		}
		c := Create{Address: change.Address}
		r, wasSearched := searched[c.Address]
		switch {
		case existsOnlyInState(change.Resource.ProviderName):
			c.Reason = "it exists only in the state; it gets new values, and its provisioners run again"
		case change.Resource.Change.Actions.DestroyBeforeCreate():
			c.Reason = "it replaces an object that has to be destroyed first, and is still there"
		case change.Kind == tfrun.KindReplace:
			c.MayExist, c.Reason = true, "it is made before the object that it replaces is destroyed, and such successors are not searched for"
		case !wasSearched:
			c.MayExist, c.Reason = true, "it was not searched for"
		default:
			c.MayExist, c.Reason = !r.Unmade, r.Reason
			if r.Refusal != nil {
				c.Reason += ": " + r.Refusal.Err.Error()
			}
			c.hear(log)
		}
		creates = append(creates, c)
	}
	return creates
}

// hear adds what the log says. It can raise a doubt, and never lifts one.
func (c *Create) hear(log *applylog.Log) {
	addr, err := statefile.ParseAddr(c.Address)
	if log == nil || err != nil {
		return
	}
	switch last, logged := log.Latest(addr); {
	case !logged && c.MayExist:
		c.Reason += "; the log does not show it starting, but a log can lose its last lines"
	case !logged, last.Destroyed:
	case last.Status == applylog.Failed:
		c.Reason += "; the log says that its creation failed"
	case last.Status == applylog.Started:
		c.MayExist, c.Reason = true, c.Reason+"; the log says that its creation began, so it may yet appear"
	default:
		c.MayExist, c.Reason = true, c.Reason+"; the log says that it was created as "+cmp.Or(last.ID, last.Truncated, "an object with no ID")
	}
}

func standing(c applylog.Creation) bool {
	return c.Status == applylog.Completed && !c.Destroyed && c.ID != ""
}

func loggedIDs(log *applylog.Log) map[string]string {
	ids := map[string]string{}
	if log == nil {
		return ids
	}
	for addr := range log.Creations {
		// Without an id Terraform prints a name or a tag, which need not be unique.
		if last, _ := log.Latest(addr); standing(last) && last.IDKey == "id" {
			ids[addr.String()] = last.ID
		}
	}
	return ids
}

func duplicates(state *statefile.State, claims *claim.Result, log *applylog.Log) (all []Duplicate) {
	type object struct{ resourceType, id string }
	accounted, matched := map[object]bool{}, map[statefile.Addr]bool{}
	for _, o := range state.Objects() {
		accounted[object{o.Addr().Type, o.ID()}] = true
	}
	for _, match := range claims.Matches {
		addr, _ := statefile.ParseAddr(match.Address) // It was printed from one.
		matched[addr] = true
		for _, twin := range claims.Twins[match.Address] {
			accounted[object{addr.Type, twin.ID}] = true
			all = append(all, Duplicate{match.Address, twin.Name(), "it fits this address too, and no state that was read manages it"})
		}
		accounted[object{addr.Type, match.ID}] = true
	}
	if log == nil {
		return all
	}
	for _, addr := range slices.SortedFunc(maps.Keys(log.Creations), statefile.Addr.Compare) {
		attempts := log.Creations[addr]
		if matched[addr] {
			attempts = attempts[:len(attempts)-1] // The last is the match, whose import ID may be spelt otherwise.
		} else if state.Object(statefile.Ref{Addr: addr}) == nil {
			continue
		}
		for _, c := range attempts {
			if standing(c) && c.IDKey == "id" && !accounted[object{addr.Type, c.ID}] {
				all = append(all, Duplicate{addr.String(), c.ID, "the log says that it was created for this address, which has another object"})
			}
		}
	}
	return all
}
