package compat

import (
	"path/filepath"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
)

// These files use every attribute, action and flag of the format. Add to them, and take nothing out.
func TestEveryFormOfScriptIsRead(t *testing.T) {
	testenv.Setenv(t, testenv.Env(t))
	reader := script.Reader{Dir: filepath.Join("testdata", "scripts"), Env: []string{"STAGE=prod", "VALUE=text"}}
	for _, storage := range []string{"local", "s3", "gcs"} {
		settings, err := reader.Settings(storage + ".hcl")
		if err != nil || settings.History == nil {
			t.Fatalf("this is a compatibility break: the settings for %s give no history: %v", storage, err)
		}
		if _, err := reader.Scripts(settings, "state.hcl", "multi_state.hcl", "backend.hcl", "all_workspaces.json"); err != nil {
			t.Fatalf("this is a compatibility break: %v", err)
		}
	}
}
