package txn

import (
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// inspection sorts the doctor's findings by what they mean for a push.
type inspection struct {
	faults []string
	// dialect is what today's Terraform skips, but the program that wrote it reads.
	dialect  []string
	warnings int
}

func inspect(state *statefile.State) (found inspection) {
	for _, f := range doctor.Structure(state) {
		switch {
		case f.Code == doctor.TaintedList || f.Code == doctor.InstanceProviders:
			found.dialect = append(found.dialect, f.String())
		case f.Severity == doctor.Error:
			found.faults = append(found.faults, f.String())
		case f.Severity == doctor.Warning:
			found.warnings++
		}
	}
	return found
}

// checkLoadable refuses a file with faults, or one that brings a dialect to a stored state without it.
func checkLoadable(file, stored *statefile.State) (notes []string, err error) {
	const mostShown = 20
	found := inspect(file)
	if len(found.dialect) > 0 && stored != nil && len(inspect(stored).dialect) == 0 {
		found.faults = append(found.faults, found.dialect...)
	}
	if len(found.faults) == 0 && found.warnings > 0 {
		return append(found.dialect, "Terraform loads the file, but `tfsurgeon doctor` has warnings about it."), nil
	}
	if len(found.faults) == 0 {
		return found.dialect, nil
	}
	if more := len(found.faults) - mostShown; more > 0 {
		found.faults = append(found.faults[:mostShown], fmt.Sprintf("and %d more", more))
	}
	return nil, fmt.Errorf("the file would fail to load in Terraform, or lose records there without a word:\n  %s\nCorrect it, by hand or with `tfsurgeon repair --state FILE`, and push again", strings.Join(found.faults, "\n  "))
}
