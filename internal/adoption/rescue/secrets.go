package rescue

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// lostSecrets finds the secrets that the apply may have generated, and given to a real object, without recording them.
func (q *inquiry) lostSecrets() (doubts []Doubt) {
	if q.recordedAll() {
		return nil
	}
	unmade := q.unmade()
	for _, change := range q.plan.Changes {
		generates := change.Kind == tfplan.KindCreate || change.Kind == tfplan.KindReplace
		if !generates || !identity.GeneratesSecret(change.Addr) || unmade[change.Address] || q.leftAlone(change.Addr) {
			continue
		}
		holders := q.possibleHolders(change.Addr, unmade)
		if len(holders) == 0 {
			continue
		}
		known := "the interrupted apply may have generated it and given it to "
		if q.logShowsInstalled(change.Addr, holders) {
			known = "the log shows that the apply generated it and gave it to "
		}
		doubts = append(doubts, Doubt{
			Kind:    LostSecret,
			Subject: change.Address,
			Reason:  known + termtext.Some(addressesOf(holders), 3) + ". No state has that value, and an apply would put another in its place",
			Check:   "Check that nothing has come to depend on the lost value. To keep it, read it from where it was put, and adopt it.",
		})
	}
	return doubts
}

// possibleHolders lists the objects that read a secret, and through which the apply may have passed it on.
func (q *inquiry) possibleHolders(secret statefile.Addr, unmade map[string]bool) (holders []statefile.Addr) {
	isSecret := func(read tfconfig.Read) bool { return read.Resource == secret.Config() }
	for _, change := range q.plan.Changes {
		if change.Resource == nil || q.neverPlanned(change) {
			continue
		}
		block := q.block(change.Addr)
		isReal := !existsOnlyInState(change.Resource.ProviderName)
		mayBeUpdated := change.Kind == tfplan.KindUpdate && isReal
		mayBeMade := change.Kind == tfplan.KindCreate && !unmade[change.Address] && (isReal || block.CreateProvisioner)
		if (mayBeUpdated || mayBeMade) && slices.ContainsFunc(block.Upstream(), isSecret) {
			holders = append(holders, change.Addr)
		}
	}
	return holders
}

func (q *inquiry) logShowsInstalled(secret statefile.Addr, holders []statefile.Addr) bool {
	if q.Log == nil {
		return false
	}
	generated, _ := q.Log.Latest(secret)
	notUpdated := func(holder statefile.Addr) bool { return q.Log.Updates[holder] != applylog.Completed }
	return generated.Status == applylog.Completed && !slices.ContainsFunc(holders, notUpdated)
}

func addressesOf(addrs []statefile.Addr) []string {
	addresses := make([]string, len(addrs))
	for i, addr := range addrs {
		addresses[i] = addr.String()
	}
	return addresses
}
