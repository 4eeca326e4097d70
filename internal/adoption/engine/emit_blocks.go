package engine

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
)

// generateMissingBlocks starts set with a resource block for each object that has none, since an import
// block without one fails every plan. It runs a whole adoption of those objects, and keeps only the configuration.
func (b *batch) generateMissingBlocks(ctx context.Context, set *files.Set) error {
	missing := b.where((*object).generated)
	if len(missing) == 0 {
		return nil
	}
	requests := make([]Request, len(missing))
	for i, o := range missing {
		requests[i] = o.Request
		requests[i].Address = o.addr.String()
		requests[i].Type = ""
	}
	opts := b.Options
	opts.Mode = ModeImport
	opts.splitFiles = false
	opts.Requests = requests
	result, err := adoptAll(ctx, b.runner, b.base, opts)
	if err != nil {
		return err
	}
	for i, o := range missing {
		adopted := result.Objects[i]
		o.report.Corrections = adopted.Corrections
		o.report.Warnings = append(o.report.Warnings, adopted.Warnings...)
		o.report.Unread = adopted.Unread
		o.fail(adopted.Err)
	}
	set.Files = result.Files
	return nil
}
