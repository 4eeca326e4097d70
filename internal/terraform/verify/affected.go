package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/proxy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file spares the plans the reading of objects that the write cannot affect. Every object is still planned.
// One that is not read has the same inputs in both plans, so it cannot make one worse than the other.

// Refresh says which objects the plans read. The zero value is RefreshAll.
type Refresh string

// The ways to refresh.
const (
	RefreshAll      Refresh = "all"
	RefreshAffected Refresh = "affected"
)

func (r *Refresh) String() string { return string(*r) }

// Type implements pflag.Value.
func (*Refresh) Type() string { return "objects" }

// Set implements pflag.Value.
func (r *Refresh) Set(text string) error {
	if Refresh(text) != RefreshAll && Refresh(text) != RefreshAffected {
		return fmt.Errorf("choose %s or %s", RefreshAll, RefreshAffected)
	}
	*r = Refresh(text)
	return nil
}

// mayLeaveUnread reports an edit of the state alone, which is judged only by comparing two plans of one configuration.
func (j *judge) mayLeaveUnread() bool {
	purpose := j.Purpose
	isPlainEdit := len(purpose.Adopted) == 0 && purpose.Restores == nil && !purpose.Recorded && !purpose.Repairs && !purpose.Upgrades
	sameConfiguration := len(j.Before.Files)+len(j.After.Files) == 0 && j.BeforeRunner == j.runner
	return j.Refresh == RefreshAffected && j.Policy == NoWorse && isPlainEdit && sameConfiguration
}

// planAfter plans the candidate. An object that was not read and shows a change may only be out of date, so it is read in a further plan.
func (j *judge) planAfter(ctx context.Context) (*tfplan.Plan, error) {
	if !j.mayLeaveUnread() {
		return j.runner.Plan(ctx, j.After)
	}
	installed := j.runner.InstalledDir()
	dependencies, err := j.loadDependencies(ctx)
	if err != nil {
		return j.runner.Plan(ctx, j.After) // That reads everything, and reports a configuration that is broken.
	}
	for mustRead := j.edit.blocks(); ; {
		j.leaveUnread(dependencies.Unaffected(mustRead))
		plan, err := j.runner.Plan(ctx, j.After)
		if err != nil && len(j.After.Unread) > 0 && ctx.Err() == nil {
			j.leaveUnread(nil) // A stored value that is out of date can fail a plan.
			return j.runner.Plan(ctx, j.After)
		}
		if j.runner.InstalledDir() != installed {
			return j.planAfter(ctx) // The plan has fetched other modules than those that were read.
		}
		if err != nil || plan.Unread == 0 {
			return plan, err
		}
		known := len(mustRead)
		for _, change := range plan.Changes {
			stored := j.edit.after.Object(change.StoredRef())
			wasUnread := stored != nil && j.After.Unread[objectOf(stored)]
			// A moved block gives an object the dependants of another block.
			if !wasUnread && !change.Moves() {
				continue
			}
			for _, block := range []statefile.Addr{change.Addr.Config(), change.StoredRef().Addr.Config()} {
				if !slices.Contains(mustRead, block) {
					mustRead = append(mustRead, block)
				}
			}
		}
		if len(mustRead) == known {
			return plan, nil
		}
	}
}

func (j *judge) loadDependencies(ctx context.Context) (*tfconfig.Dependencies, error) {
	config, err := j.loadConfig(ctx)
	if err != nil {
		return nil, err
	}
	return config.Dependencies()
}

// blocks are those of the objects that the write touches. For one that it forgets, any of its type could be created in its place.
func (e *edit) blocks() (blocks []statefile.Addr) {
	forgottenTypes := map[string]bool{}
	for _, change := range e.changes {
		for _, o := range []*statefile.Object{change.Before, change.After} {
			if o != nil {
				blocks = append(blocks, o.Addr().Config())
			}
		}
		if change.After == nil {
			forgottenTypes[change.Before.Addr().Type] = true
		}
	}
	for _, o := range e.after.Objects() {
		if forgottenTypes[o.Addr().Type] {
			blocks = append(blocks, o.Addr().Config())
		}
	}
	return blocks
}

// leaveUnread gives both plans the objects of some blocks. A provider is not told an object's address, so one that shares its ID with another is read.
func (j *judge) leaveUnread(blocks map[statefile.Addr]bool) {
	objects := slices.Concat(j.edit.before.Objects(), j.edit.after.Objects())
	unread := map[proxy.Object]bool{}
	for _, o := range objects {
		if isManaged(o) && o.ID() != "" {
			unread[objectOf(o)] = true
		}
	}
	for _, o := range objects {
		if isManaged(o) && !blocks[o.Addr().Config()] {
			delete(unread, objectOf(o))
		}
	}
	j.Before.Unread = unread
	j.After.Unread = unread
}

func objectOf(o *statefile.Object) proxy.Object { return proxy.Object{Type: o.Addr().Type, ID: o.ID()} }
