package locate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// Initialise runs init in the root module in opts.Dir if Resolve needs that: when its backend is
// remote and was never set up, or when backendConfig (KEY=VALUE or a file) completes its block.
func Initialise(opts Options, backendConfig []string) error {
	dir, err := tffile.WorkingDir(opts.Dir)
	if err != nil {
		return err
	}
	config, err := readConfig(dir)
	if err != nil {
		return err
	}
	rec, err := readRecord(dataDir(dir))
	if err != nil {
		return err
	}
	b := cmp.Or(config.terraform, config.tofu)
	if b == nil {
		return nil
	}
	if b.backendType == "cloud" {
		backendConfig = nil // init refuses them for a cloud block
	}
	unset := b.backendType != localType || os.Getenv("TF_CLI_ARGS_init") != ""
	if len(backendConfig) == 0 && (rec != nil || !unset) {
		return nil
	}
	protectAssignments(opts, b.backendType, backendConfig)
	err = tfrun.NewRemote(tfrun.Root{Dir: dir, Binary: opts.Terraform}).Init(opts.context(), backendConfig, rec != nil)
	// init has set the backend up by the time that it meets such an address, which replace-provider cures.
	if err != nil && !strings.Contains(err.Error(), "Invalid legacy provider address") {
		return fmt.Errorf("cannot initialise %s: %w", dir, err)
	}
	return nil
}

// protectAssignments keeps credentials out of what init says about them.
func protectAssignments(opts Options, backendType string, assignments []string) {
	given := settings{}
	for _, assignment := range assignments {
		if key, value, ok := strings.Cut(assignment, "="); ok {
			given[key], _ = json.Marshal(value) // A string always marshals.
		}
	}
	driver, _ := Driver(backendType)
	opts.protect(backend.NewSettings(given).Secrets(driver.Secrets)...)
}
