package browse

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

const markedSign, partlySign = "●", "○"

func (s *screen) View(width, height int) string {
	if s.tree.size == 0 {
		s.listArea = area{}
		s.detailArea = area{}
		return strings.Join(append([]string{ui.Rule("", width)}, ui.Wrap(s.emptyText(), width)...), "\n")
	}
	var lines []string
	if s.stage.Damage != nil {
		lines = append(lines, ui.Red.Render("The state is damaged; this is what can be read. Press D for the doctor."))
	}
	s.arrange(area{0, len(lines), width, max(height-len(lines), 2)})
	list := s.listPane(s.listArea)
	details := s.detailPane(s.detailArea)
	if s.detailArea.x == 0 {
		return strings.Join(append(append(lines, list...), details...), "\n")
	}
	for i := range list {
		border := "│"
		if i == 0 {
			border = "┬"
		}
		lines = append(lines, list[i]+ui.Dim.Render(border)+details[i])
	}
	return strings.Join(lines, "\n")
}

// arrange gives a search the whole width of a small terminal, since its rows hold a value too.
func (s *screen) arrange(all area) {
	const leastForTwo, leastForSearch, widestTree = 70, 140, 70
	s.listArea = all
	s.detailArea = all
	beside := func(width int) {
		s.listArea.width, s.detailArea.x, s.detailArea.width = width, width+1, all.width-width-1
	}
	switch {
	case s.search != nil && all.width >= leastForSearch:
		beside(all.width * 3 / 5)
	case s.search != nil && all.height >= 14:
		s.listArea.height = all.height / 2
		s.detailArea.y = all.y + all.height/2
		s.detailArea.height = all.height - all.height/2
	case s.search == nil && all.width >= leastForTwo:
		beside(min(all.width*9/20, widestTree))
	case s.inDetail:
		s.listArea = area{}
	default:
		s.detailArea = area{}
	}
}

func (s *screen) emptyText() string {
	switch {
	case s.stage.Retired():
		return "\n" + ui.Yellow.Render("The state is retired.") + "\n\n" + termtext.Text(s.stage.Session.Scrub(s.stage.Damage.Error())) +
			"\n\nPress H for the migration's transactions."
	case s.stage.Damage != nil:
		return "\n" + ui.Red.Render("The state is damaged, and no object in it can be read.") + "\n\n" + termtext.Text(s.stage.Session.Scrub(s.stage.Damage.Error())) +
			"\n\nPress D for the doctor's findings and cures."
	case len(s.stage.Steps) > s.stage.Conflicts():
		return "\nThe staged edits leave nothing in the state.\n\nPress u to undo the last, or c to review them."
	}
	text := "\nThe state is empty."
	if s.stage.Stored == nil {
		text = "\nThere is no state here yet."
	}
	if s.stage.Conflicts() > 0 {
		text += "\n\nPress s for the staged edits, which are set aside, or r to read the state again."
	} else if !s.host.ReadOnly {
		text += "\n\nPress A to adopt objects that exist already."
	}
	return text
}

// title counts the findings too, since some belong to no row.
func (s *screen) title() string {
	title := termtext.Count(int(s.tree.root.objects), "object")
	if s.search != nil {
		title = s.search.title()
	}
	switch marked := len(s.marked()); {
	case marked > 0:
		return fmt.Sprintf("%s, %d marked", title, marked)
	case s.search != nil:
	case s.notes.errors > 0:
		return title + ", " + ui.Red.Render(termtext.Count(s.notes.errors, "error")+" (D)")
	case s.notes.warnings > 0:
		return title + ", " + ui.Yellow.Render(termtext.Count(s.notes.warnings, "warning")+" (D)")
	}
	return title
}

func padded(lines []string, a area) []string {
	for len(lines) < a.height {
		lines = append(lines, ui.Fit("", a.width))
	}
	return lines[:a.height]
}

func (s *screen) listPane(a area) []string {
	if a.height == 0 {
		return nil
	}
	lines := []string{ui.Rule(s.title(), a.width)}
	if s.search != nil {
		lines = append(lines, s.search.prompt(a.width))
	}
	if s.search != nil && s.search.job == nil && s.count() == 0 {
		lines = append(lines, ui.Fit(ui.Dim.Render("  No match. Masked values are not searched."), a.width))
	}
	s.cursor.Top = a.y + len(lines)
	for i, end := s.cursor.Window(s.count(), a.height-len(lines)); i < end; i++ {
		var row string
		if s.search != nil {
			row = s.search.row(s.search.at(i), a.width)
		} else {
			row = treeRow(s.rows[i], a.width)
		}
		if i == s.cursor.Index && s.inDetail {
			row = ui.Bold.Render("›" + ansi.TruncateLeft(ansi.Strip(row), 1, ""))
		}
		lines = append(lines, ui.Row(row, a.width, i == s.cursor.Index && !s.inDetail))
	}
	return padded(lines, a)
}

func (s *screen) detailPane(a area) []string {
	if a.height == 0 {
		return nil
	}
	lines := []string{ui.Rule("", a.width)}
	if n := s.detail.node; n != nil {
		const mostLines = 4
		parts := strings.Split(ansi.Hardwrap(termtext.Line(n.name()), a.width-4, true), "\n")
		lines[0] = ui.Rule(parts[0], a.width)
		for _, part := range parts[1:min(len(parts), mostLines)] {
			lines = append(lines, ui.Fit("  "+ui.Bold.Render(part), a.width))
		}
	}
	s.detail.cursor.Top = a.y + len(lines)
	return padded(append(lines, s.detail.view(a.width, a.height-len(lines), s.inDetail)...), a)
}

func indentOf(n *node) int {
	if n.parent.parent == nil {
		return 0
	}
	return indentOf(n.parent) + 2
}

func arrow(foldable, open bool) string {
	switch {
	case !foldable:
		return "  "
	case open:
		return "▾ "
	}
	return "▸ "
}

func gutter(n *node) string {
	switch {
	case n.marked:
		return ui.Yellow.Render(markedSign)
	case n.markedWithin > 0 || n.inMarked():
		return ui.Yellow.Render(partlySign)
	}
	return " "
}

func treeRow(n *node, width int) string {
	lead := gutter(n) + strings.Repeat(" ", min(indentOf(n), width/2)) + arrow(len(n.children) > 0, n.open)
	tail := n.own.String()
	if len(n.children) > 0 && !n.open {
		tail = strings.TrimPrefix((n.own|n.within).String()+" ", " ") + ui.Dim.Render(fmt.Sprint(n.objects))
	}
	if tail != "" {
		tail = " " + tail
	}
	room := width - ansi.StringWidth(lead+tail)
	label := ui.CutMiddle(termtext.Line(n.label()), room)
	switch {
	case n.kind == moduleNode:
		label = ui.Blue.Render(label)
	case n.kind == outputNode:
		label = ui.Cyan.Render(label)
	case n.object.Addr().Mode == statefile.Data:
		label = ui.Dim.Render(label)
	}
	return lead + ui.Fit(label, room) + tail
}
