package scriptrun

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// demand is what a script asks of one state's plan.
type demand int

const (
	noPlan demand = iota
	anyPlan
	cleanPlan
)

type gate struct {
	script *script.Script
	demand demand
	// then is the state as this script left it. It is kept only where a laxer script follows.
	then *tfrun.Input
}

func gateOf(s *script.Script, side script.Side) gate {
	switch {
	case side.SkipPlan:
		return gate{script: s, demand: noPlan}
	case s.Force:
		return gate{script: s, demand: anyPlan}
	}
	return gate{script: s, demand: cleanPlan}
}

// checkpoints are the gates that no later one covers, by index, in order.
func (s *State) checkpoints() (indexes []int) {
	covered := noPlan
	for i, g := range slices.Backward(s.gates) {
		if g.demand > covered {
			indexes = slices.Insert(indexes, 0, i)
			covered = g.demand
		}
	}
	return indexes
}

// passed keeps the state as a script left it, if its gate may have to be judged on that.
func (s *State) passed(ctx context.Context, finished *script.Script) error {
	for _, i := range s.checkpoints() {
		if s.gates[i].script != finished || i == len(s.gates)-1 || s.run.Policy != "" {
			continue
		}
		if err := s.adoptWaiting(ctx); err != nil {
			return err
		}
		state, err := s.current()
		if err != nil {
			return err
		}
		s.gates[i].then = &tfrun.Input{State: state.Text(), Files: s.overlay()}
	}
	return nil
}

// demands are the gates that the state's plan must pass. One plan does for all, unless it fails a
// script that laxer ones follow, so that force and skip_plan excuse their own file's changes and no other's.
func (s *State) demands() ([]txn.Gate, error) {
	policy := cmp.Or(s.run.Policy, verify.Clean)
	var gates []gate
	for _, i := range s.checkpoints() {
		gates = append(gates, s.gates[i])
	}
	if s.doubted || s.run.Policy != "" {
		gates = []gate{{script: s.gates[len(s.gates)-1].script, demand: cleanPlan}}
	}
	if s.written || s.judged || policy == verify.Off || len(gates) == 0 {
		return []txn.Gate{{Policy: verify.Off}}, nil
	}
	if s.doubted {
		policy = verify.Clean // A state that is left as it is can never be worse.
	}
	if s.Target.RootDir == "" {
		return nil, inFile(gates[0].script, fmt.Errorf("%s holds no configuration to plan; set skip_plan, or pass --verify=off", s.Dir))
	}
	demands := make([]txn.Gate, len(gates))
	for i, g := range gates {
		demands[i] = txn.Gate{
			Policy: policy, AllowOutputChanges: g.script.AllowOutputChanges, Then: g.then,
			ThenWaiver: fmt.Sprintf("the plan is of the state as %s left it, and later files waive theirs", g.script.Key),
		}
		if g.demand == anyPlan {
			demands[i].Force = g.script.Key + " sets force"
		}
	}
	return demands, nil
}
