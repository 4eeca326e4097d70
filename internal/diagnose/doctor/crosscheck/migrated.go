package crosscheck

import (
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

// MigratedAway is known from the journal, and so only on the machine that ran the migration.
var MigratedAway = doctor.Register("migrated-away", "This state was migrated to another place, so a write here forks it.")

// Migrated reports a state that a move has left behind. Its serial is the one that it has now.
func Migrated(move *journal.Move, serial uint64) doctor.Finding {
	from := move.From.Address()
	to := move.To.Address()
	finding := doctor.Finding{
		Code:        MigratedAway,
		Severity:    doctor.Warning,
		Explanation: fmt.Sprintf("This state was migrated to %s on %s.", move.To.Location, move.Time.Format(time.DateOnly)),
		Cure: "Switch the backend to the new place, and run `init -reconfigure`. To make Terraform refuse this one: " +
			termtext.Command("tfsurgeon", "migrate", from, to, "--retire-source"),
	}
	if serial > move.Serial {
		finding.Severity = doctor.Error
		finding.Explanation += fmt.Sprintf(" It has been written since, from serial %d to %d, so the two have forked.", move.Serial, serial)
		finding.Cure = "Bring those changes over with `tfsurgeon merge`, and then switch the backend. To see them: " +
			termtext.Command("tfsurgeon", "diff", to, from)
	}
	return finding
}
