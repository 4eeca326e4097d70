package batch

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/script"
	"github.com/tfsurgeon/tfsurgeon/statefile"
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

func TestAnImportedPasswordIsKnownByItsValue(t *testing.T) {
	state, err := statefile.Parse([]byte(`{"version":4,"resources":[{"mode":"managed","type":"random_password","name":"a",
"provider":"provider[\"registry.terraform.io/hashicorp/random\"]","instances":[{"attributes":{"id":"none","result":"a\u003cb"}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]bool{"none": false, "other": false, "a<b": true} {
		if importedBy(state.Objects()[0], id) != want {
			t.Errorf("%s: want %v", id, want)
		}
	}
}
