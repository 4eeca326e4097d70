package locate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// initialiseStandIn sets the backend up in a copy, for a unit whose state is reached through Terraform and whose cache
// is not initialised. Terragrunt's own init would run hooks, and could create a bucket.
func (f *unitFinder) initialiseStandIn(chosen choice) error {
	if f.run == nil || f.opts.CloseLater == nil || f.opts.StandIns[f.run.Dir] != nil {
		return nil
	}
	dir := f.run.Dir
	rec, _ := readRecord(f.dataDir(dir)) // A damaged record is as good as none.
	config, err := readConfig(dir)
	if rec != nil || err != nil || (config.terraform == nil && config.tofu == nil) {
		return err
	}
	standIn, err := tfrun.NewStandIn(dir)
	if err != nil {
		return err
	}
	f.opts.CloseLater(standIn)
	f.opts.StandIns = StandIns{dir: standIn}
	var how tfrun.InitOptions
	if chosen.backendType != cloudType { // init refuses settings for a cloud block.
		file := filepath.Join(standIn.Dir, "tfsurgeon-backend.json") // Unlike arguments, a file is hidden from other users.
		data, err := json.Marshal(chosen.config)
		if err != nil {
			return err
		}
		if err := os.WriteFile(file, data, 0o600); err != nil {
			return err
		}
		how.BackendConfig = []string{file}
	}
	driver, _ := Driver(chosen.backendType)
	f.opts.protect(f.settings(chosen).Secrets(driver.Secrets)...)
	if err := tfrun.NewRemote(f.opts.root(dir)).Init(f.opts.context(), how); err != nil {
		return fmt.Errorf("cannot set up the backend of the Terragrunt unit %s: %w", f.unit.Dir, err)
	}
	if chosen.backendType == localType {
		return anchorPaths(standIn, dir)
	}
	return nil
}
