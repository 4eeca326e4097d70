package cli

import (
	"fmt"
	"time"
)

// noticeUnfinished names every transaction that was interrupted, whichever state it was on.
func (f *factory) noticeUnfinished() {
	j, err := f.Journal()
	if err != nil {
		return // with no home there is no journal
	}
	pending, err := j.Pending()
	if err != nil {
		f.Warnf("the journal could not be checked for unfinished transactions: %v", err)
	}
	for _, record := range pending {
		if record.Running {
			continue
		}
		text := fmt.Sprintf("transaction %s of %s is unfinished: %s", record.ID, record.Time.UTC().Format(time.RFC3339), record.Command)
		for _, state := range record.States {
			text += "\n  state: " + state.Location
			if state.Before != nil {
				text += "\n  backup: " + j.Path(record, state.Before)
			}
		}
		f.Warnf("%s\n  Run `tfsurgeon repair` on that state to settle it.", text)
	}
}
