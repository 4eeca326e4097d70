package rescue

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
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

// unfinished leaves out what the plan makes anew, and the objects in judged, which were tainted.
func unfinished(state *statefile.State, plan *tfrun.Plan, log *applylog.Log, judged []Tainted) (all []Unfinished) {
	remade, deposed := map[string]bool{}, map[string]bool{}
	for _, change := range plan.Changes {
		switch {
		case change.Deposed != "":
			deposed[change.Address] = deposed[change.Address] || change.Kind == tfrun.KindDestroy
		case slices.Contains([]tfrun.Kind{tfrun.KindCreate, tfrun.KindReplace, tfrun.KindDestroy}, change.Kind):
			remade[change.Address] = true
		}
	}
	for _, t := range judged {
		remade[t.Address] = true
	}
	for _, o := range state.Objects() {
		var last applylog.Creation
		if log != nil {
			last, _ = log.Latest(o.Addr())
		}
		u := Unfinished{Address: o.Addr().String(), Replaces: deposed[o.Addr().String()]}
		switch {
		case o.Ref().Deposed != "", remade[u.Address], last.Status == applylog.Completed:
			continue
		case last.Status == applylog.Started:
			u.Reason = "the log shows its creation begin, and not end"
		case u.Replaces:
			u.Reason = "its replacement of another object did not end"
		default:
			continue
		}
		if block := plan.Block(o.Addr()); block != nil && len(block.Provisioners) > 0 {
			all = append(all, u)
		}
	}
	return all
}
