package doctor_test

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
)

func TestObjectsInAnUnknownFieldAreReported(t *testing.T) {
	for _, c := range []struct {
		state, before, field string
		stray                bool
	}{
		{soundState, `"check_results"`, `"resource":[` + resourceA + `]`, true},
		{soundState, `"instances"`, `"old": ` + instanceA, true},
		{soundState, `"instances"`, `"attributes":{"id":"x"}`, true},
		{soundLegacy, `"outputs"`, `"parked":{` + legacyA + `}`, true},
		{soundState, `"outputs"`, `"future":{"attributes":["a"],"id":"x"}`, false},
	} {
		findings := doctor.Examine([]byte(strings.Replace(c.state, c.before, c.field+","+c.before, 1))).Findings
		if c.stray && (len(findings) != 1 || findings[0].Code != doctor.StrayObjects || findings[0].Severity != doctor.Error) || !c.stray && len(findings) > 0 {
			t.Errorf("%s: %v", c.field, findings)
		}
	}
}
