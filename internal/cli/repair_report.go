package cli

import (
	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
)

type repairDocument struct {
	Settled []settledDocument `json:"settled"`
	workbench.RepairReport
	Digest *doctor.Step `json:"digest,omitempty"`
}

// choice is the value of --choose that picks an option.
func choice(finding doctor.Finding, option string) string {
	subject := string(finding.Code)
	if finding.Address != "" {
		subject += "@" + finding.Address
	}
	return subject + "=" + option
}

// chooseCommand is the running command with one more answer.
func (f *factory) chooseCommand(finding doctor.Finding, option string) string {
	return f.repeatWith("--choose", choice(finding, option))
}

// setResult is for a repair that ends, or may, before its transaction.
func (r *repair) setResult() error {
	return r.f.result(writeDocument{Written: r.wroteAhead()}, r.report)
}
