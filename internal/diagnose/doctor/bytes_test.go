package doctor_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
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

func TestRepairKeepsBytesThatWindows1252Lacks(t *testing.T) {
	text := `{"version":4,"serial":1,"lineage":"l","outputs":{"o":{"value":"` + "\xe9 \x81 \x8d" + `","type":"string"}},"resources":[]}`
	outcome, _, err := doctor.Recovery{}.Repair([]byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(outcome.Remaining.State.Outputs()[0].Value); got != "\"é \u0081 \u008d\"" {
		t.Errorf("the value became %q", got)
	}
}

func TestKeysThatDifferInStrayBytesOutlastTheChoice(t *testing.T) {
	text := `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"t","name":"a","provider":"provider[\"a.io/b/t\"]",` +
		"\"instances\":[{\"attributes\":{\"id\":\"é\",\"tags\":{\"\xe9\":\"1\",\"\xe8\":\"2\"}}}]}]}"
	open, _, err := doctor.Recovery{}.Repair([]byte(text), nil)
	if err != nil || string(open.Data) != text {
		t.Fatalf("with no answer: %+v, %v", open, err)
	}
	cured, _, err := doctor.Recovery{}.Repair([]byte(text), func(doctor.Finding) (string, error) { return "windows-1252", nil })
	if err != nil || !bytes.Contains(cured.Data, []byte(`{"é":"1","è":"2"}`)) {
		t.Errorf("with an answer: %+v, %v", cured, err)
	}
}
