package cli

import (
	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
)

type repairDocument struct {
	Settled []settledDocument `json:"settled"`
	workbench.RepairReport
	Digest *doctor.Step `json:"digest,omitempty"`
}

// chooseFlag is the flag that picks an option.
func chooseFlag(finding doctor.Finding, option string) string {
	subject := string(finding.Code)
	if finding.Address != "" {
		subject += "@" + finding.Address
	}
	return render.Command("--choose", subject+"="+option)
}
