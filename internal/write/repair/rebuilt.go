package repair

import (
	"cmp"
	"context"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair/rebuild"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Rebuild makes a backup of the first side's state from data, which rebuild.CanRead. It tells the write what to expect of its plan.
func Rebuild(ctx context.Context, w *pipeline.Write, name string, data []byte) (*salvage.Backup, error) {
	sess := w.Session
	side := w.Sides[0]
	runner := sess.Runner(side.Target)
	setting := rebuild.Setting{
		Lineage: knownLineage(ctx, w),
		Config:  func() (*tfconfig.Config, error) { return wholeConfig(ctx, runner) },
		Schema: func(mode statefile.Mode, source, name string) (*tfjson.Schema, error) {
			if mode == statefile.Data {
				return runner.DataSchema(ctx, source, name)
			}
			return runner.Schema(ctx, source, name)
		},
	}
	if side.Plans(w.Policy) {
		setting.Planned = func(ctx context.Context, draft *statefile.State) (tfrun.PlannedValues, error) {
			sess.Protect(side.Target, draft)
			return runner.PlannedValues(ctx, tfrun.Input{State: draft.Text()})
		}
	}
	rebuilt, err := rebuild.State(ctx, data, setting)
	if err != nil {
		return nil, fmt.Errorf("no state can be rebuilt from %s: %w", name, err)
	}
	sess.Protect(side.Target, rebuilt.State)
	w.Notes = append(w.Notes, rebuilt.Notes...)
	side.Purpose.Expects = func(c tfplan.Change) bool { return followsFromRestoring(rebuilt, c) }
	return &salvage.Backup{Name: name, State: rebuilt.State}, nil
}

// wholeConfig reads the configuration, from the scratch copy if the user's directory lacks one of its modules.
func wholeConfig(ctx context.Context, runner *tfrun.Runner) (*tfconfig.Config, error) {
	dir, err := runner.ConfigDir(ctx)
	if err != nil {
		return nil, err
	}
	openTofu := runner.IsOpenTofu(ctx)
	config, err := tfconfig.Load(dir, openTofu)
	if err != nil {
		return nil, err
	}
	_, unread := config.RequiredSources()
	if unread == nil {
		return config, nil
	}
	dir, err = runner.Install(ctx)
	if err != nil {
		return nil, err
	}
	return tfconfig.Load(dir, openTofu)
}

// knownLineage is the one that the damaged file shows, or else that of the best backup. It is "" if there is neither.
func knownLineage(ctx context.Context, w *pipeline.Write) string {
	side := w.Sides[0]
	var lineage string
	if reading, err := salvage.Read(side.Stored); err == nil {
		lineage = reading.Lineage
	}
	if stored, err := w.State(side); err == nil && side.Stored != nil {
		lineage = cmp.Or(stored.Lineage(), lineage)
	}
	if lineage != "" {
		return lineage
	}
	if backups := history.Backups(ctx, w.Session, side.Target); len(backups) > 0 {
		return backups[0].State.Lineage()
	}
	return ""
}

// followsFromRestoring is false of a destroy or a replacement of a healthy object: the file may be stale, or of another state.
func followsFromRestoring(rebuilt *rebuild.Result, c tfplan.Change) bool {
	if c.Kind != tfplan.KindDestroy && c.Kind != tfplan.KindReplace {
		return c.Kind != tfplan.KindRead
	}
	o := rebuilt.State.Object(c.StoredRef())
	isTainted := o != nil && o.Tainted()
	return c.Deposed != "" || isTainted
}
