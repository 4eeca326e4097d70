package adopt_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestPrepareRefuses(t *testing.T) {
	dir := t.TempDir()
	requests := []adopt.Request{{Address: "a_b.c", ID: "1"}}
	for want, opts := range map[string]adopt.Options{
		"absent":     {Dir: dir, Terraform: filepath.Join(dir, "absent"), Requests: requests},
		"no mode":    {Dir: dir, Mode: "guess", Requests: requests},
		"at least 1": {Dir: dir, MaxRounds: -1, Requests: requests},
	} {
		_, err := adopt.Prepare(t.Context(), statefile.New(), opts)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := adopt.Prepare(t.Context(), nil, adopt.Options{}); err == nil {
		t.Error("no state was accepted")
	}
}
