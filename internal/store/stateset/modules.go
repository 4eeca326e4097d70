package stateset

import (
	"context"
	"errors"
	"path/filepath"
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
	// isNamedAlone means that no wildcard led to it, so that it is taken as it is initialised.
	isNamedAlone bool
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
	if errors.Is(err, locate.ErrNoBackend) {
		return nil
	}
	for _, target := range targets {
		members = append(members, Member{State: m.named, Target: target, IsState: true, isOnlyWorkspace: len(targets) == 1})
	}
	environments := m.environments(members, opts)
	isUndecided := errors.As(err, new(*locate.UndecidedError))
	isExplained := isUndecided && (len(environments) > 0 || m.isSourceOfUnits(ctx, opts))
	if err != nil && !isExplained {
		members = append(members, Member{State: m.named, Err: err})
	}
	// The state that init set up is searched, but the one that the block names now is not.
	if len(targets) > 0 && targets[0].Stale != nil && !targets[0].Stale.Unready {
		members = append(members, Member{State: m.named, Err: targets[0].Stale})
	}
	return append(members, environments...)
}

// environments are the states that the module's *.tfbackend files name. If they are left out, own is warned of that.
func (m module) environments(own []Member, opts locate.Options) (members []Member) {
	if m.Terragrunt {
		return nil
	}
	var initialised locate.Target
	if len(own) > 0 {
		initialised = own[0].Target
	}
	for _, environment := range locate.Environments(m.Dir, initialised, opts) {
		file := filepath.Join(m.named, environment.File)
		if m.isNamedAlone {
			if len(own) > 0 && !environment.Includes(initialised) {
				own[0].Target.Warnings = append(own[0].Target.Warnings, "the states of "+file+" are left out, since the root module is named without a wildcard")
			}
			continue
		}
		targets, err := environment.Targets(opts)
		for _, target := range targets {
			members = append(members, Member{State: m.nameOf(target.Store.Location()), Target: target, IsState: true})
		}
		if err != nil {
			members = append(members, Member{State: file, Err: err})
		}
	}
	return members
}

// nameOf spells a file's location as the folder is spelled, and leaves a URL as it is.
func (m module) nameOf(location string) string {
	if relative, err := filepath.Rel(m.Dir, location); err == nil {
		return filepath.Join(m.named, relative)
	}
	return location
}

// isSourceOfUnits reports a module whose backend block Terragrunt completes, so that its states are those of the units.
func (m module) isSourceOfUnits(ctx context.Context, opts locate.Options) bool {
	units, _ := repository.UnitsUsing(ctx, m.Dir, opts.Terraform) // Without an answer, the first failure stands.
	return len(units) > 0
}
