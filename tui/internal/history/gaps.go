package history

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// gapLine says that a change may be missing from a log, which may be nil. It is one line or none.
func gapLine(log *timeline.Log, width int) []string {
	if log == nil {
		return nil
	}
	gaps := log.Gaps()
	if len(gaps) == 0 {
		return nil
	}
	text := "May be incomplete (" + gapsKey.Help().Key + " shows " + termtext.Count(len(gaps), "gap") + "): " + termtext.Line(gaps[0])
	return []string{ui.Yellow.Render(ui.Fit(text, width))}
}

func tellGaps(host *ui.Host, log *timeline.Log) {
	if log != nil && len(log.Gaps()) > 0 {
		host.Tell("This history may be incomplete", termtext.Text(strings.Join(log.Gaps(), "\n")))
	}
}
