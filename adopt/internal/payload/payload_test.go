package payload

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
)

func TestTellsPayloadsFromSettings(t *testing.T) {
	isSecret := func(path value.Path, _ any) bool { return path.Name() == "password" }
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
		{"data", value.Object{"level": "info"}, true},
		{"force_destroy", true, false},
		{"deletion_policy", "ABANDON", false},
		{"final_snapshot_identifier", "ledger-final", false},
		{"source_code_hash", "q83vEjRWeJA=", false},
		{"timeouts", value.Object{"create": "1h 30m"}, false},
		{"content", "", false},
	} {
		if got := Is(value.Path{}.Key(test.name), test.value, isSecret); got != test.payload {
			t.Errorf("%s = %v: got %t", test.name, test.value, got)
		}
	}
}
