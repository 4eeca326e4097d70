package upgrade

import (
	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// twin is a.b[0] for a.b, and the reverse. Old states spell count = 1 like no count.
func twin(addr statefile.Addr) (statefile.Addr, bool) {
	if addr.Key.IsZero() {
		addr.Key = statefile.IntKey(0)
		return addr, true
	}
	return addr.Resource(), addr.Key == statefile.IntKey(0)
}

// settleIndexes makes the moves between twins that the plan would make, and drops an exact copy that it would destroy.
func (u *upgrader) settleIndexes(e *statefile.Editor, plan *tfrun.Plan) error {
	destroyed := map[string]bool{}
	for _, c := range plan.Changes {
		destroyed[c.Address] = destroyed[c.Address] || c.Kind == tfrun.KindDestroy && c.Deposed == ""
	}
	for _, c := range plan.Changes {
		addr, err := statefile.ParseAddr(c.Address)
		other, hasTwin := twin(addr)
		if err != nil || !hasTwin {
			continue
		}
		own, others := statefile.Ref{Addr: addr, Deposed: c.Deposed}, statefile.Ref{Addr: other, Deposed: c.Deposed}
		switch {
		case c.PreviousAddress == other.String() && e.Object(others) != nil:
			u.note(change{other, addr}, "Gave the index that the configuration's count calls for")
			err = e.Move(statefile.Move{From: others, To: own})
		case c.Kind == tfrun.KindDestroy && !destroyed[other.String()] && sameObject(e.Object(own), e.Object(others)):
			u.note(own, "Dropped a second record of one object, which an apply would have destroyed")
			err = e.Remove(own)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sameObject needs more than equal IDs: some types give every object the same one.
func sameObject(a, b *statefile.Object) bool {
	return a != nil && b != nil && a.Tainted() == b.Tainted() && jsonspan.Equal(jsonspan.Value(a.Attributes()), jsonspan.Value(b.Attributes()))
}
