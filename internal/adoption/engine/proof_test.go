package engine

import (
	"errors"
	"slices"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/twin"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestAnErrorThatNamesNoTwinProvesNothing(t *testing.T) {
	o, trial := &object{at: rootAddr("a_b", "c")}, &trial{}
	for _, name := range []string{"id", "name", "arn"} {
		trial.add(o, twin.Twin{Name: name, Value: "wrong-" + name}, member{})
	}
	var tried []string
	for o.report.Err == nil {
		if len(trial.twins) == 1 {
			tried = append(tried, trial.twins[0].corrupted.Name)
		}
		trial.failed(o, []tfplan.Diagnostic{{Summary: "not found"}})
	}
	if !slices.Equal(tried, []string{"id", "name", "arn"}) || len(o.locatedBy) > 0 || !errors.Is(o.report.Err, report.ErrNotFound) {
		t.Errorf("tried %q alone, located by %q, error %v", tried, o.locatedBy, o.report.Err)
	}
}
