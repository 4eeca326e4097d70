package review

import (
	"slices"
	"strings"
	"testing"

	"charm.land/bubbles/v2/key"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func TestTheQuestionSaysWhatAPassingPlanDestroys(t *testing.T) {
	destroy := verify.Finding{Change: tfplan.Change{Kind: tfplan.KindDestroy, Address: "a.b"}, Standing: verify.Intended, Warning: true}
	got := standing(&verify.Verdict{Level: verify.Expected, Tool: "Terraform", Findings: []verify.Finding{destroy}})
	if !strings.Contains(got, "Expected: Terraform plans 1 to destroy") || !strings.Contains(got, "the next apply destroys a.b") {
		t.Error(got)
	}
}

func TestCommitIsOfferedUnlessReadOnly(t *testing.T) {
	for _, reached := range []phase{shown, allowed} {
		for _, readOnly := range []bool{false, true} {
			s := &screen{host: &ui.Host{ReadOnly: readOnly}, phase: reached}
			if offered := slices.ContainsFunc(s.Keys(), func(b key.Binding) bool { return b.Help().Desc == "commit" }); offered == readOnly {
				t.Errorf("phase %d, read-only %t: commit offered: %t", reached, readOnly, offered)
			}
		}
	}
}
