package estate

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// sharedEnds are the folders that all names of a set start with, and those that they end with.
// A cut in the middle would keep just these, and so make every row read the same.
type sharedEnds struct{ start, end string }

func sharedEndsOf(members []stateset.Member) sharedEnds {
	first := members[0].Name()
	shared := sharedEnds{start: first, end: first}
	for _, m := range members {
		name := m.Name()
		for !strings.HasPrefix(name, shared.start) {
			shared.start = shared.start[:len(shared.start)-1]
		}
		for !strings.HasSuffix(name, shared.end) {
			shared.end = shared.end[1:]
		}
	}
	shared.start = shared.start[:strings.LastIndex(shared.start, "/")+1]
	_, rest, hasSlash := strings.Cut(shared.end, "/")
	shared.end = ""
	if hasSlash {
		shared.end = "/" + rest
	}
	return shared
}

// fit spells a member's name in at most width cells.
func (s sharedEnds) fit(m *stateset.Member, width int) string {
	name := m.Name()
	tooLong := func() bool { return ansi.StringWidth(termtext.Line(name)) > width }
	if s.start != "" && tooLong() {
		name = "…/" + strings.TrimPrefix(name, s.start)
	}
	if rest := strings.TrimSuffix(name, s.end); rest != name && rest != "…" && tooLong() {
		name = rest + "/…"
	}
	return ui.CutMiddle(termtext.Line(name), width)
}
