package stateset

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
)

// module is a folder that may be a root module or a unit.
type module struct {
	repository.Folder
	named string
}

// locateModules finds their states in parallel, since each may take a run of Terragrunt and a request.
func locateModules(ctx context.Context, modules []module, opts locate.Options, progress func(done, total int)) []Member {
	folders := make([]repository.Folder, len(modules))
	for i, m := range modules {
		folders[i] = m.Folder
	}
	found := make([][]Member, len(modules))
	var mu sync.Mutex
	done := 0
	var group errgroup.Group
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for i, m := range modules {
		group.Go(func() error {
			if ctx.Err() != nil || (m.Terragrunt && repository.IsOnlyIncluded(m.Dir, folders)) {
				return nil
			}
			found[i] = m.members(ctx, opts)
			mu.Lock()
			defer mu.Unlock()
			done++
			progress(done, len(modules))
			return nil
		})
	}
	_ = group.Wait() // Each failure is a member's.
	return slices.Concat(found...)
}

func (m module) members(ctx context.Context, opts locate.Options) (members []Member) {
	targets, err := locate.Module(m.Dir, opts)
	if errors.Is(err, locate.ErrNoBackend) || (errors.As(err, new(*locate.UndecidedError)) && m.isSourceOfUnits(ctx, opts)) {
		return nil
	}
	for _, target := range targets {
		members = append(members, Member{State: m.named, Target: target, IsState: true, isOnlyWorkspace: len(targets) == 1})
	}
	if err != nil {
		members = append(members, Member{State: m.named, Err: err})
	}
	return members
}

// isSourceOfUnits reports a module whose backend block Terragrunt completes, so that its states are those of the units.
func (m module) isSourceOfUnits(ctx context.Context, opts locate.Options) bool {
	units, _ := repository.UnitsUsing(ctx, m.Dir, opts.Terraform) // Without an answer, the first failure stands.
	return len(units) > 0
}
