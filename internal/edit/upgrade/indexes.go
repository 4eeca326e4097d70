package upgrade

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const gaveIndex = "Gave the index that the configuration's count calls for"

// twin is a.b[0] for a.b, and the reverse. Old states spell count = 1 like no count.
func twin(addr statefile.Addr) (statefile.Addr, bool) {
	if addr.Key.IsZero() {
		addr.Key = statefile.IntKey(0)
		return addr, true
	}
	return addr.Resource(), addr.Key == statefile.IntKey(0)
}

// settleIndexes makes the moves between twins that the plan would make, and drops an exact copy that it would destroy.
func (u *upgrader) settleIndexes(e *statefile.Editor, plan *tfplan.Plan) error {
	destroyed := map[string]bool{}
	for _, c := range plan.Changes {
		destroyed[c.Address] = destroyed[c.Address] || (c.Kind == tfplan.KindDestroy && c.Deposed == "")
	}
	for _, c := range plan.Changes {
		other, hasTwin := twin(c.Addr)
		if !c.HasObject() || !hasTwin {
			continue
		}
		own := c.Ref()
		others := statefile.Ref{Addr: other, Deposed: c.Deposed}
		var err error
		switch {
		case c.StoredAddr == other && e.Object(others) != nil:
			u.note(change{other, c.Addr}, gaveIndex)
			err = e.Move(statefile.Move{From: others, To: own})
		case c.Kind == tfplan.KindDestroy && !destroyed[other.String()] && sameObject(e.Object(own), e.Object(others)):
			u.note(own, "Dropped a second record of one object, which an apply would have destroyed")
			err = e.Remove(own)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tryTwins covers what settleIndexes cannot see: Terraform adds or removes no index on the way through a
// moved block. An object that the first plan would destroy is put at its twin, and put back
// if the next plan destroys it there too. It reports whether it moved any, which outdates the plan.
func (u *upgrader) tryTwins(e *statefile.Editor, plan *tfplan.Plan) (moved bool, err error) {
	destroyed := map[statefile.Addr]bool{}
	created := map[string]bool{}
	for _, c := range plan.Changes {
		if c.HasObject() && c.Deposed == "" {
			addr := c.StoredAddr
			destroyed[addr] = destroyed[addr] || c.Kind == tfplan.KindDestroy
			created[addr.Type] = created[addr.Type] || c.Kind == tfplan.KindCreate
		}
	}
	stored := map[statefile.Addr]bool{}
	for _, o := range u.state.Objects() {
		stored[o.Addr()] = true
	}
	first := u.onTrial == nil
	tried := u.onTrial
	u.onTrial = map[statefile.Addr]bool{}
	var moves []statefile.Move
	for _, o := range u.state.Objects() {
		addr := o.Addr()
		other, hasTwin := twin(addr)
		move := statefile.Move{From: o.Ref(), To: statefile.Ref{Addr: other, Deposed: o.Ref().Deposed}}
		switch {
		case tried[addr] && destroyed[addr]:
			moves = append(moves, move)
		case tried[addr]:
			u.note(change{other, addr}, gaveIndex)
		case first && hasTwin && destroyed[addr] && created[addr.Type] && !stored[other]:
			moves = append(moves, move)
			u.onTrial[other] = true
		}
	}
	return len(moves) > 0, e.Move(moves...)
}

// sameObject needs more than equal IDs: some types give every object the same one.
func sameObject(a, b *statefile.Object) bool {
	return a != nil && b != nil && a.Tainted() == b.Tainted() && jsonspan.Equal(jsonspan.Value(a.Attributes()), jsonspan.Value(b.Attributes()))
}
