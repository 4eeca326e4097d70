package verify

import (
	"errors"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// forgottenObstacles returns the objects that the write forgets because the plan before fails on them, or on their whole provider.
func (e *edit) forgottenObstacles(failure error) map[statefile.Ref]bool {
	rejection, ok := errors.AsType[*tfrun.Error](failure)
	if !ok {
		return nil
	}
	blames := rejection.Blames(e.before)
	failed := map[statefile.Addr]bool{}
	down := map[string]bool{}
	refused := map[string]bool{}
	for _, blame := range blames {
		if blame.Object == nil {
			down[blame.Provider] = true
			continue
		}
		failed[blame.Object.Addr()] = true
		if !e.forgets(blame.Object.Ref()) {
			continue
		}
		text := blame.Summary + "\n" + blame.Detail
		switch {
		case errtext.NoAnswer(text):
			down[blame.Provider] = true
		case errtext.NotAdmitted(text):
			refused[blame.Provider] = true
		}
	}
	for provider := range refused {
		if e.readsNothing(provider, failed) {
			down[provider] = true
		}
	}
	obstacles := map[statefile.Ref]bool{}
	for ref, change := range e.left {
		isObstacle := failed[ref.Addr] || down[change.Before.Provider()]
		if isObstacle && e.forgets(ref) {
			obstacles[ref] = true
		}
	}
	return obstacles
}

// readsNothing reports that each object of a provider failed, or was never tried since it depends on one that did.
// That tells credentials that no longer work from a permission that is lacking for one object.
func (e *edit) readsNothing(provider string, failed map[statefile.Addr]bool) bool {
	failedBlocks := map[string]bool{}
	for addr := range failed {
		failedBlocks[addr.Config().String()] = true
	}
	for _, o := range e.before.Objects() {
		if o.Provider() != provider || !isManaged(o) || failed[o.Addr()] {
			continue
		}
		waits := slices.ContainsFunc(o.Dependencies(), func(block string) bool { return failedBlocks[block] })
		if !waits {
			return false
		}
	}
	return true
}

func (e *edit) forgets(ref statefile.Ref) bool {
	change, left := e.left[ref]
	return left && change.After == nil
}

// isOrphanAnyway reports the destroy of an object that has no block, where the write touches neither it nor the configuration.
func (j *judge) isOrphanAnyway(f Finding) bool {
	hasNoBlock := f.Kind == tfplan.KindDestroy && f.Reason == string(tfjson.ActionReasonDeleteBecauseNoResourceConfig)
	return hasNoBlock && len(j.After.Files)+len(j.After.Repository) == 0 && j.BeforeRunner == j.runner && !j.edit.concerns(f.StoredRef())
}

// bringsObjects reports an object at a new address, where it may block a moved block and so leave another with no block.
func (e *edit) bringsObjects() bool {
	for ref := range e.arrived {
		if e.before.Object(ref) == nil {
			return true
		}
	}
	return false
}
