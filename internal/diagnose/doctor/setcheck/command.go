package setcheck

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
)

func commandWith(flags []string, words ...string) string {
	return termtext.Command(slices.Concat([]string{"tfsurgeon"}, words, flags)...)
}

// withCommand gives one of doctor's own findings a command for its state, since not every cure has one.
func withCommand(finding doctor.Finding, flags []string) Finding {
	switch {
	case finding.Class() == doctor.Safe:
		return Finding{Finding: finding, Command: commandWith(flags, "repair")}
	case strings.Contains(finding.Cure, termtext.Command(flags...)):
		return Finding{Finding: finding}
	}
	return Finding{Finding: finding, Command: commandWith(flags, "doctor", "--verbose")}
}
