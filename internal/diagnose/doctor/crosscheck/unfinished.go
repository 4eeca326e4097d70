package crosscheck

import (
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

// Unfinished is what a crash leaves in the journal.
var Unfinished = doctor.Register("unfinished-transaction", "A tfsurgeon transaction on this state was interrupted.")

// Transactions reports those of the pending records that were interrupted on the state at location.
func (s Setting) Transactions(pending []*journal.Record, location string) (findings []doctor.Finding) {
	for _, r := range pending {
		if r.Touches(location) && !r.Running {
			findings = append(findings, doctor.Finding{
				Code: Unfinished, Severity: doctor.Error,
				Explanation: fmt.Sprintf("Transaction %s of %s did not finish: %s", r.ID, r.Time.UTC().Format(time.RFC3339), r.Command),
				Cure:        "Settle it from the journal's copies: " + s.command("repair"),
			})
		}
	}
	return findings
}
