package verify

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// findFailingChecks objects to each check block that has an assertion which fails now and did not before.
func (j *judge) findFailingChecks() {
	failed := j.before.plan.FailedChecks()
	passed := j.before.plan.PassedChecks()
	usedToPass := j.checksThatUsedToPass()
	for _, check := range j.verdict.FailedChecks {
		failedBefore := slices.Contains(failed, check)
		// Where the plan before had to leave it to the apply, the last apply's result counts.
		passedLastApply := !failedBefore && slices.Contains(usedToPass, check)
		passedBefore := slices.Contains(passed, check) || passedLastApply
		problems := j.verdict.Plan.Problems(check)
		problemsBefore := j.before.plan.Problems(check)
		moreAssertionsFail := failedBefore && len(problems) > len(problemsBefore)
		failsOtherwise := failedBefore && hasOther(problems, problemsBefore)
		switch {
		case passedBefore, moreAssertionsFail:
			j.verdict.Faults = append(j.verdict.Faults, Fault{Kind: FailingCheck, Address: check, Intended: j.Purpose.Upgrades})
		case failsOtherwise && !j.Purpose.valuesAreRecorded() && len(j.arrivals().displaced) > 0:
			// A message is all that tells one assertion from another, and it may quote the value that was changed.
			j.addDoubt(OtherAssertion, check)
		}
	}
}

func hasOther(messages, known []string) bool {
	return slices.ContainsFunc(messages, func(message string) bool { return !slices.Contains(known, message) })
}

// checksThatUsedToPass are the failing ones that no apply has recorded as failing.
func (j *judge) checksThatUsedToPass() []string {
	failedThen := slices.Concat(recordedFailures(j.edit.before), recordedFailures(j.edit.after))
	return slices.DeleteFunc(slices.Clone(j.verdict.FailedChecks), func(check string) bool { return slices.Contains(failedThen, check) })
}

// recordedFailures lists the checks that a state records as having failed in its last apply.
func recordedFailures(state *statefile.State) (checks []string) {
	for result := range jsonspan.Value(state.Text()).Key("check_results").Elements() {
		for object := range result.Key("objects").Elements() {
			status := object.Key("status").Str()
			if status == "fail" || status == "error" {
				checks = append(checks, object.Key("object_addr").Str())
			}
		}
	}
	return checks
}
