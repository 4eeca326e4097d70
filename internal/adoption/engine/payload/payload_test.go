package payload

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestTellsPayloadsFromSettings(t *testing.T) {
	isSecret := func(path statefile.Path, _ any) bool { return attr.LastName(path) == "password" }
	for _, test := range []struct {
		name    string
		value   any
		payload bool
	}{
		{"content", "on", true},
		{"password", "hunter2", true},
		{"public_key", "AAAA", true},
		{"filename", "app.zip", true},
		{"rules", `{"allow": true}`, true},
		{"data", attr.Object{"level": "info"}, true},
		{"force_destroy", true, false},
		{"deletion_policy", "ABANDON", false},
		{"final_snapshot_identifier", "ledger-final", false},
		{"source_code_hash", "q83vEjRWeJA=", false},
		{"timeouts", attr.Object{"create": "1h 30m"}, false},
		{"content", "", false},
	} {
		if got := Is(attr.Top(test.name), test.value, isSecret); got != test.payload {
			t.Errorf("%s = %v: got %t", test.name, test.value, got)
		}
	}
}
