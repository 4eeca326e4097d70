package verify

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// findFailingChecks objects to each check block that fails now and did not before.
func (j *judge) findFailingChecks() {
	failed := j.before.plan.FailedChecks()
	passed := j.before.plan.PassedChecks()
	usedToPass := j.checksThatUsedToPass()
	for _, check := range j.verdict.FailedChecks {
		// Where the plan before had to leave it to the apply, the last apply's result counts.
		if slices.Contains(passed, check) || !slices.Contains(failed, check) && slices.Contains(usedToPass, check) {
			j.verdict.Faults = append(j.verdict.Faults, Fault{Kind: FailingCheck, Address: check, Intended: j.Purpose.Upgrades})
		}
	}
}

// checksThatUsedToPass are the failing ones that no apply has recorded as failing.
func (j *judge) checksThatUsedToPass() []string {
	failedThen := slices.Concat(recordedFailures(j.edit.before), recordedFailures(j.edit.after))
	return slices.DeleteFunc(slices.Clone(j.verdict.FailedChecks), func(check string) bool { return slices.Contains(failedThen, check) })
}

func recordedFailures(state *statefile.State) (checks []string) {
	for result := range jsonspan.Value(state.Text()).Key("check_results").Elements() {
		for object := range result.Key("objects").Elements() {
			if status := object.Key("status").Str(); status == "fail" || status == "error" {
				checks = append(checks, object.Key("object_addr").Str())
			}
		}
	}
	return checks
}
