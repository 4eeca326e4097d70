package doctor_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestNoCutIsHealthyOrLosesObjectsUnasked(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(testenv.Fixture(t, "damaged/clean.tfstate"))
	if err != nil {
		t.Fatal(err)
	}
	whole, err := statefile.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	for cut := range len(bytes.TrimSpace(data)) {
		findings := doctor.Examine(data[:cut]).Findings
		if doctor.Healthy(findings) || cut > 0 && findings[0].Code != "truncated" {
			t.Fatalf("cut at %d: %v", cut, findings)
		}
		outcome, _, err := doctor.Recovery{}.Repair(data[:cut], nil)
		if err != nil {
			t.Fatalf("cut at %d: %v", cut, err)
		}
		if state, err := statefile.Parse(outcome.Data); err == nil && len(state.Objects()) != len(whole.Objects()) {
			t.Fatalf("cut at %d: repaired to %d objects unasked", cut, len(state.Objects()))
		}
	}
}
