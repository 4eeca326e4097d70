package tfrun

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
)

// mostTargets keeps a command line within the limit of every system.
const mostTargets = 200

// Narrowed calls run with targets that only save time. It does without them
// where they are too many, or Terraform refuses them for leaving out a moved object.
func Narrowed[T any](ctx context.Context, in Input, run func(context.Context, Input) (T, error)) (T, error) {
	if n := len(in.Targets); n > 0 && (n <= mostTargets || in.NeedsTargets) {
		if result, err := run(ctx, in); err == nil || !errtext.TargetsMissMove(err.Error()) {
			return result, err
		}
	}
	in.Targets = nil
	return run(ctx, in)
}
