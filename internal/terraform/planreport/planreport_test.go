package planreport

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

func TestProgress(t *testing.T) {
	var plain, live strings.Builder
	terminal := &Progress{w: &live, width: func() int { return 34 }}
	for _, p := range []*Progress{NewProgress(&plain), terminal} {
		p.Event(tfrun.Event{Phase: tfrun.PhaseRefresh, Address: "a.b_with_a_long_name", Count: 1})
		p.Event(tfrun.Event{Phase: tfrun.PhaseRefresh, Address: "a.c", Count: 2})
		p.Event(tfrun.Event{Phase: tfrun.PhaseDone})
	}
	if plain.String() != "Refreshing...\n" {
		t.Errorf("without a terminal: %q", plain.String())
	}
	if got := live.String(); !strings.HasPrefix(got, eraseLine+"Refreshing [0s] 1 object: a.b_wit\r") || !strings.HasSuffix(got, eraseLine) {
		t.Errorf("on a terminal: %q", got)
	}
}

func TestOnlyAPassIsCalledVerified(t *testing.T) {
	added := []verify.Finding{{Change: tfplan.Change{Address: "a.b", Kind: tfplan.KindDestroy}, Standing: verify.Added}}
	for want, verdict := range map[string]*verify.Verdict{
		"Not verified: no plan": verify.Skipped(),
		"Verified: T plans no":  {Level: verify.Verified, Tool: "T"},
		"Expected: T plans 1":   {Level: verify.Expected, Tool: "T", Findings: added},
		"- destroy  a.b  new":   {Level: verify.Failed, Findings: added},
	} {
		var got strings.Builder
		err := Verdict(&got, termtext.Style{}, verdict)
		if err != nil || !strings.Contains(got.String(), want) || strings.Contains(got.String(), "Verified") != (verdict.Level == verify.Verified) {
			t.Errorf("got %q, %v; want %q", got.String(), err, want)
		}
	}
}

func TestAHeadlineStandsAboveThePlanThatDecided(t *testing.T) {
	moved := verify.Finding{Change: tfplan.NewChange(tfplan.KindMove, "a.new", "a.old"), Standing: verify.Intended}
	destroyed := verify.Finding{Change: tfplan.NewChange(tfplan.KindDestroy, "a.b", ""), Standing: verify.Added}
	verdict := &verify.Verdict{Tool: "T", Findings: []verify.Finding{moved}}
	verdict.Include(verify.Place{Workspace: "prod"}, &verify.Verdict{Level: verify.Failed, Tool: "T", Findings: []verify.Finding{destroyed}})
	var got strings.Builder
	err := Verdict(&got, termtext.Style{}, verdict)
	const want = "Failed in workspace prod: T plans 1 to destroy. - destroy a.b new In this workspace, T plans 1 to move. -> move a.new expected from a.old"
	if err != nil || strings.Join(strings.Fields(got.String()), " ") != want {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
