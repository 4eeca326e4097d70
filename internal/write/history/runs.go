package history

import (
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// RunCells describe a run across a set in one row like that of RecordCells, and say how many states it wrote. Its records are newest first.
func RunCells(records []*journal.Record, undoneBy map[string]string) (cells []string, states string) {
	var statuses []string
	var levels []verify.Level
	written := map[string]bool{}
	for _, r := range records {
		if r.Status == journal.Aborted {
			continue
		}
		status := string(r.Status)
		if undoneBy[r.ID] != "" {
			status = "undone"
		}
		statuses = append(statuses, status)
		levels = append(levels, RecordedLevel(r))
		for _, state := range r.States {
			if state.After != nil || state.Digest != nil {
				written[state.Location] = true
			}
		}
	}
	status := string(journal.Aborted)
	level := verify.NotVerified
	if len(statuses) > 0 {
		status = statuses[0]
		level = verify.Worst(levels...)
	}
	isMixed := slices.ContainsFunc(statuses, func(other string) bool { return other != status })
	for _, notable := range []string{string(journal.Superseded), "undone", string(journal.Pending)} {
		if isMixed && slices.Contains(statuses, notable) {
			status = "partly " + notable
		}
	}
	newest := records[0]
	cells = []string{newest.Run, newest.Time.Local().Format(time.DateTime), "", status, planreport.Level(level), newest.Command}
	return cells, termtext.Count(len(written), "state")
}
