package upgrade

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Advice says what to do about the replacements and destroys among objections, one sentence for each kind of cause.
func Advice(state *statefile.State, objections []verify.Finding) []string {
	var advice []string
	for _, finding := range objections {
		c := finding.Change
		if c.Kind != tfplan.KindReplace && c.Kind != tfplan.KindDestroy {
			continue
		}
		addr := c.StoredAddr
		text := "An object is destroyed when the configuration lacks it: restore its block, or use `tfsurgeon mv --verify=off` or `tfsurgeon rm --verify=off`, and upgrade again."
		if other, ok := twin(addr); c.Kind == tfplan.KindReplace {
			text = "An object is replaced when it differs from its configuration: make the configuration match, or correct the state with `tfsurgeon set --verify=off`, and upgrade again. " +
				"If it is meant to be replaced, `tfsurgeon taint --verify=off` says so."
		} else if ok && state.Object(statefile.Ref{Addr: other}) != nil {
			text = fmt.Sprintf("%s and %s are different records: move or forget one with `tfsurgeon mv --verify=off` or `tfsurgeon rm --verify=off`, and upgrade again.", addr, other)
		}
		if !slices.Contains(advice, text) {
			advice = append(advice, text)
		}
	}
	return advice
}

func explainFailure(err error) error {
	advice := "Remove the cause and upgrade again; --verify=off upgrades without a plan"
	failure, ok := errors.AsType[*tfrun.Error](err)
	if !ok {
		return err
	}
	if errtext.ProviderBlockGone(failure.Error()) {
		advice = "An object has lost both its resource block and its provider block. Restore the resource block, " +
			"or use `tfsurgeon mv --verify=off` or `tfsurgeon rm --verify=off`, and upgrade again"
	}
	return fmt.Errorf("the upgraded state cannot be planned: %w\n%s", err, advice)
}
