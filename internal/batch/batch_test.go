package batch

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/script"
)

func TestADryRunWarnsThatBackendSettingsStay(t *testing.T) {
	for _, c := range []struct {
		dryRun        bool
		backendConfig []string
		warns         bool
	}{
		{true, []string{"path=other.tfstate"}, true},
		{true, nil, false},
		{false, []string{"path=other.tfstate"}, false},
	} {
		var warnings []string
		run := New(Options{DryRun: c.dryRun, BackendConfig: c.backendConfig, Warn: func(text string) { warnings = append(warnings, text) }})
		if err := run.Check([]*script.Script{{Type: script.Backend}}); err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(warnings, func(text string) bool { return strings.Contains(text, "even in a dry run") }) != c.warns {
			t.Errorf("%+v: got %q", c, warnings)
		}
	}
}
