package explain

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// explainRecorded explains what Terraform 1.15.5 planned for testdata/main.tf and testdata/state.json.
func explainRecorded(t *testing.T, address string) (*Report, error) {
	t.Helper()
	planText, planErr := os.ReadFile("testdata/plan.json")
	stateText, stateErr := os.ReadFile("testdata/state.json")
	plan, parseErr := tfplan.Parse(planText)
	state, err := statefile.Parse(stateText)
	if err := errors.Join(planErr, stateErr, parseErr, err); err != nil {
		t.Fatal(err)
	}
	return Explain(t.Context(), Request{Plan: plan, State: state, Current: true, Address: address})
}

func TestEachChangeGetsItsCause(t *testing.T) {
	t.Parallel()
	report, err := explainRecorded(t, "")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]Cause{}
	for _, o := range report.Objects {
		got[strings.TrimPrefix(o.Address, "terraform_data.")] = o.Reasons[0].Cause
	}
	want := map[string]Cause{
		"edited": Configuration, "follower": Follows, "forced": Configuration, "old": Renamed, "renamed": Renamed,
		"gone": Removed, "fresh": New, "broken": Tainted, "after": Moved, "output.o": Output,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if report.Unchanged != 1 || !report.HasChanges() {
		t.Errorf("%d are unchanged", report.Unchanged)
	}
}

func TestOneAddress(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"terraform_data.same":   `"cause":"in-sync"`,
		"terraform_data.before": `"address":"terraform_data.after"`,
		"terraform_data.forced": `"cause":"forces-replacement"`,
		"terraform_data.old":    `"command":"tfsurgeon mv terraform_data.old terraform_data.renamed"`,
		"terraform_data.broken": `"command":"tfsurgeon untaint terraform_data.broken"`,
		"terraform_data.edited": `"path":"input.size","configuration":2,"state":1,"real":1`,
	} {
		report, err := explainRecorded(t, address)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(report)
		if len(report.Objects) != 1 || !strings.Contains(string(text), want) || strings.Contains(string(text), "hunter2") {
			t.Errorf("%s: want %s and no password in %s", address, want, text)
		}
	}
	if _, err := explainRecorded(t, "terraform_data.typo"); !errors.Is(err, statefile.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
