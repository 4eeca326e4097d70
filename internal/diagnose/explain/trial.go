package explain

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// verifyWithout verifies a removal as rm would. Unless it is nil, failure is how the plan of state has just failed.
func verifyWithout(ctx context.Context, runner *tfrun.Runner, state *statefile.State, objects []*statefile.Object, failure error) (*verify.Verdict, error) {
	editor, err := state.Edit()
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if err := editor.Remove(o.Ref()); err != nil {
			return nil, err
		}
	}
	after, err := editor.Bytes()
	if err != nil {
		return nil, err
	}
	request := verify.Request{Policy: verify.NoWorse, Before: tfrun.Input{State: state.Text()}, After: tfrun.Input{State: after}}
	request.BeforeFailure = failure
	return verify.Check(ctx, runner, request)
}

func objected(verdict *verify.Verdict) (addresses []string) {
	for _, finding := range verdict.Objections() {
		addresses = append(addresses, finding.Address)
	}
	for _, fault := range verdict.Faults {
		addresses = append(addresses, fault.Address)
	}
	return addresses
}

func destroyedBy(verdict *verify.Verdict) (addresses []string) {
	for _, finding := range verdict.Findings {
		if finding.Kind == tfplan.KindDestroy || finding.Kind == tfplan.KindReplace {
			addresses = append(addresses, finding.Address)
		}
	}
	return addresses
}
