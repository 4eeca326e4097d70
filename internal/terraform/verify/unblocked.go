package verify

import (
	"errors"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// forgottenObstacles returns the objects that the write forgets because the plan before fails on them or on their
// provider. That plan stops at the first of them, so one failure stands for all that share its provider configuration.
func (e *edit) forgottenObstacles(failure error) map[statefile.Ref]bool {
	rejection, ok := errors.AsType[*tfrun.Error](failure)
	if !ok {
		return nil
	}
	failing := map[string]bool{}
	for _, blame := range tfplan.Blames(rejection.Errors(), e.before) {
		if blame.Object == nil || e.forgets(blame.Object.Ref()) {
			failing[blame.Provider] = true
		}
	}
	obstacles := map[statefile.Ref]bool{}
	for ref, change := range e.left {
		if e.forgets(ref) && failing[change.Before.Provider()] {
			obstacles[ref] = true
		}
	}
	return obstacles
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
