package tfrun

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// IsSavedPlan reports whether data is an archive, as `plan -out` writes.
func IsSavedPlan(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// savedMessage is the plan itself, among the files of the archive. It is nil if there is none.
func savedMessage(plan []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(plan), int64(len(plan)))
	if err != nil {
		return nil
	}
	message, _ := fs.ReadFile(archive, "tfplan")
	return message
}

// ShowSaved reads a plan that `plan -out` wrote. It needs the binary and providers that made it.
func (r *Runner) ShowSaved(ctx context.Context, data []byte) (*tfplan.Plan, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	plan := &tfplan.Plan{}
	err := r.with(ctx, Input{}, false, func(s *scratch) error {
		if err := writeFile(s.planPath(), data); err != nil {
			return err
		}
		s.proxies.untrimmed = true // The plan has a configuration and a state of its own.
		plan.Refreshed = refreshedState(s.planPath())
		return s.show(ctx, plan)
	})
	if err != nil {
		return nil, err
	}
	plan.HasChanges = len(plan.Changes) > 0
	plan.Errored = erroredSaved(data)
	return plan, nil
}
