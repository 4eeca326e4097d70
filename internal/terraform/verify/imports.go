package verify

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// fillsImportTarget reports that the write puts an object in a resource that an import block names.
func (j *judge) fillsImportTarget() bool {
	plan := j.verdict.Plan
	if len(plan.ImportTargets) == 0 || j.Purpose.valuesAreRecorded() {
		return false
	}
	var filled []statefile.Addr
	for ref := range j.edit.arrived {
		if j.edit.before.Object(ref) == nil {
			filled = append(filled, ref.Addr)
		}
	}
	for _, c := range plan.Changes {
		if c.Moves() && len(j.After.Files) > 0 {
			filled = append(filled, c.Addr)
		}
	}
	return slices.ContainsFunc(filled, func(addr statefile.Addr) bool {
		return slices.ContainsFunc(plan.ImportTargets, func(to string) bool { return strings.Contains(to, addr.Type+"."+addr.Name) })
	})
}

// findCancelledImports objects where an import block names another object than the one that the write
// puts at its address. Terraform skips the block without a word once the address is taken.
func (j *judge) findCancelledImports() {
	if j.verdict.Plan.JSON == nil || j.Purpose.valuesAreRecorded() {
		return
	}
	for _, now := range j.verdict.Plan.JSON.ResourceChanges {
		was := j.before.unstored[now.Address]
		importedBefore := was.Importing && was.Values != nil
		skippedNow := now.Change != nil && now.Change.Importing == nil && now.DeposedKey == ""
		if !importedBefore || !skippedNow {
			continue
		}
		imported, _ := was.Values.Before.(map[string]any)
		holder, _ := now.Change.Before.(map[string]any)
		for _, attribute := range namingAttributes {
			wanted, _ := imported[attribute].(string)
			found, _ := holder[attribute].(string)
			if wanted != "" && found != "" && wanted != found {
				j.verdict.Faults = append(j.verdict.Faults, Fault{Kind: CancelledImport, Address: now.Address})
				break
			}
		}
	}
}
