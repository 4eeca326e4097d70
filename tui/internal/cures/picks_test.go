package cures

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
)

func TestAnUntickedCureIsNeverApplied(t *testing.T) {
	t.Parallel()
	entries, err := os.ReadDir(testenv.Fixture(t, "damaged"))
	if err != nil {
		t.Fatal(err)
	}
	tried := 0
	for _, entry := range entries {
		data, err := os.ReadFile(testenv.Fixture(t, "damaged/"+entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		findings := doctor.Examine(data).Findings
		for _, f := range findings {
			if f.Class() != doctor.Safe {
				continue
			}
			tried++
			p := newPicks(findings)
			p.ticks[subjectOf(f)] = false
			outcome, _, err := doctor.Recovery{Declined: p.declined()}.Repair(data, nil)
			if err != nil {
				t.Fatal(err)
			}
			if slices.ContainsFunc(outcome.Steps, func(s doctor.Step) bool { return subjectOf(s.Finding) == subjectOf(f) }) {
				t.Errorf("%s: cured %s", entry.Name(), f)
			}
			if len(findings) == 1 && !bytes.Equal(outcome.Data, data) {
				t.Errorf("%s changed with no cure ticked", entry.Name())
			}
		}
	}
	if tried < 20 {
		t.Errorf("only %d cures were tried", tried)
	}
}

func TestAFindingThatWasNotShown(t *testing.T) {
	t.Parallel()
	safe := func(code doctor.Code, address string) doctor.Finding {
		return doctor.Finding{Code: code, Address: address, Fix: &doctor.Fix{}}
	}
	p := newPicks([]doctor.Finding{safe("x", "a"), safe("x", "b"), safe("y", "a")})
	p.ticks[subjectOf(safe("x", "a"))] = false
	declined := p.declined()
	if !declined(safe("x", "a")) || !declined(safe("x", "renamed")) || declined(safe("x", "b")) || declined(safe("y", "new")) {
		t.Error("only the unticked cure, and what may be it, must be left out")
	}
}
