package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/script"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/upgrade"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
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
			indexes, covered = slices.Insert(indexes, 0, i), g.demand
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

// Judgement is what the plans said of one state.
type Judgement struct {
	*verify.Verdict
	// Waiver, unless it is "", says why a verdict that passed does not verify the candidate.
	Waiver string `json:"waiver,omitempty"`
}

// Verified reports whether a plan of the candidate passed with nothing waived.
func (j Judgement) Verified() bool {
	return j.Outcome == verify.Passed && j.Waiver == "" && len(j.Unverified) == 0
}

// Verify judges the candidate by every script's gate. One plan does, unless it fails a
// script that laxer ones follow: then the state is planned as that script left it, so
// that force and skip_plan excuse their own file's changes and no other's.
func (s *State) Verify(ctx context.Context) (j Judgement, err error) {
	gates, policy := []gate{}, cmp.Or(s.run.Policy, verify.Clean)
	for _, i := range s.checkpoints() {
		gates = append(gates, s.gates[i])
	}
	if s.doubted || s.run.Policy != "" {
		gates = []gate{{script: s.gates[len(s.gates)-1].script, demand: cleanPlan}}
	}
	if s.doubted && policy != verify.Off {
		policy = verify.Clean // A state that is left as it is can never be worse.
	}
	if j.Verdict = verify.NotVerified(); s.written || s.judged || policy == verify.Off {
		return j, nil
	}
	for _, g := range gates {
		if j, err = s.judge(ctx, g, policy); err != nil || j.Err() != nil {
			break
		}
	}
	if err == nil {
		j.Unverified = s.unverified
	}
	return j, err
}

func (s *State) judge(ctx context.Context, g gate, policy verify.Policy) (j Judgement, err error) {
	if s.Target.RootDir == "" {
		return j, inFile(g.script, fmt.Errorf("%s holds no configuration to plan; set skip_plan, or pass --verify=off", s.Dir))
	}
	runner := s.run.Runner(s.Target)
	request := verify.Request{Policy: policy, Expected: s.draft.Expects, AllowOutputChanges: g.script.AllowOutputChanges}
	if s.upgraded && policy == verify.NoWorse {
		request.MustBeNoOp = s.harmed(ctx, runner)
	}
	j.Verdict, err = s.Side.Verify(ctx, runner, request)
	if err == nil {
		j.force(g)
	}
	if unplannable := errors.As(err, new(*tfrun.Error)); g.then != nil && (unplannable || err == nil && j.Err() != nil) {
		request.After = *g.then
		if j.Verdict, err = verify.Check(ctx, runner, request); err == nil {
			j.force(g)
			j.Waiver = fmt.Sprintf("the plan is of the state as %s left it; later files waive theirs", g.script.Key)
		}
	}
	if err != nil {
		return j, inFile(g.script, fmt.Errorf("%s cannot be planned: %w", s.Dir, err))
	}
	return j, nil
}

// harmed lists what the candidate's plan would replace or destroy unasked. That a legacy state plans the same is no excuse.
func (s *State) harmed(ctx context.Context, runner *tfrun.Runner) (addresses []string) {
	plan, err := runner.Plan(ctx, tfrun.Input{State: s.Side.Candidate.Text(), Files: s.overlay()})
	if err != nil {
		return nil // The verification meets the same error.
	}
	for _, change := range upgrade.Harmful(s.Side.Candidate, plan) {
		addresses = append(addresses, change.Address)
	}
	return addresses
}

// force lets a plan's changes pass, if the gate asks only that there be a plan.
func (j *Judgement) force(g gate) {
	if g.demand != anyPlan || j.Err() == nil || j.AfterUnplannable {
		return
	}
	for i, finding := range j.Findings {
		if finding.Standing.Against() {
			j.Findings[i].Standing = verify.Allowed
		}
	}
	j.Outcome, j.Waiver = verify.Passed, g.script.Key+" sets force"
}
