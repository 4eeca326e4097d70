package verify

import "github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"

// Purpose is what a write was asked to do, which two states cannot tell. The zero value asks for
// no change to the plan, and gets every check.
type Purpose struct {
	// Expects accepts the changes that were asked for, as the replacement is by taint.
	Expects func(tfplan.Change) bool
	// Averts reports the changes that the write is meant to prevent. They fail even if the plan before has them.
	Averts func(tfplan.Change) bool

	// Adopted lists instances whose attributes the plan must leave alone.
	Adopted []string
	// Updates has, by address, the paths of those that the plan may update in place all the same.
	Updates map[string][]string
	// Unconfirmed lists those of them that nothing showed to exist.
	Unconfirmed []string
	// AllowUnconfirmed and AllowDuplicate are the user's word for the adopted objects.
	AllowUnconfirmed, AllowDuplicate bool
	// Receives means that the new objects come from another state, which gives them up.
	Receives bool

	// Recorded means that Terraform wrote the new values. A refresh that replaces them has only found drift.
	Recorded bool
	// Restores, unless nil, is the earlier state that the write goes back to. What that plans is asked for.
	Restores *Restore
	// Repairs lets creates and updates pass where the state before cannot be planned.
	Repairs bool
	// Upgrades judges the candidate alone, since a legacy state's plan excuses nothing.
	Upgrades bool
}

// Restore is an earlier state.
type Restore struct {
	// Whole means that the candidate is that state, but for its serial. Otherwise it keeps later writes.
	Whole bool
	State []byte
}

// Elsewhere is the part of the purpose that holds in another workspace, which shares the write's
// configuration and not its objects.
func (p Purpose) Elsewhere() Purpose {
	other := Purpose{Averts: p.Averts}
	other.Expects = func(c tfplan.Change) bool {
		comesFromBlock := c.Kind == tfplan.KindMove || c.Kind == tfplan.KindForget
		return comesFromBlock && p.expects(c)
	}
	if p.Restores != nil {
		other.Restores = &Restore{Whole: true}
	}
	return other
}

// ForReaders is the purpose in a root module that reads the outputs. What follows from values that Terraform itself once stored is expected there.
func (p Purpose) ForReaders() Purpose {
	if p.valuesAreRecorded() {
		return Purpose{Restores: &Restore{Whole: true}}
	}
	return Purpose{}
}

// valuesAreRecorded reports that the new values are ones that Terraform once wrote, and not ones that a person typed.
func (p Purpose) valuesAreRecorded() bool {
	return p.Recorded || p.Restores != nil || p.Repairs || p.Upgrades
}

// AllowUpdate adds to Updates, unless there are no paths.
func (p *Purpose) AllowUpdate(address string, paths []string) {
	if len(paths) == 0 {
		return
	}
	if p.Updates == nil {
		p.Updates = map[string][]string{}
	}
	p.Updates[address] = paths
}

// allowsUpdate reports an update in place that changes no more than was accepted for an adopted object.
func (p Purpose) allowsUpdate(c tfplan.Change) bool {
	accepted, has := p.Updates[c.Address]
	return has && c.Kind == tfplan.KindUpdate && covers(accepted, c.Paths)
}

func (p Purpose) expects(c tfplan.Change) bool { return p.Expects != nil && p.Expects(c) }

func (p Purpose) averts(c tfplan.Change) bool { return p.Averts != nil && p.Averts(c) }
