package cures

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

var severityStyles = map[doctor.Severity]lipgloss.Style{doctor.Error: ui.Red, doctor.Warning: ui.Yellow, doctor.Note: ui.Dim}

// summarize counts once for each change, since a large state can have a finding on every object.
func (s *screen) summarize() {
	counts := map[doctor.Severity]int{}
	taken := 0
	open := 0
	s.codeWidth = 0
	for _, f := range s.listed {
		counts[f.Severity]++
		s.codeWidth = max(s.codeWidth, len(f.Code))
		if s.picks.taken(f) {
			taken++
		} else if class(f) == doctor.Choice {
			open++
		}
	}
	var parts []string
	if doctor.Healthy(s.listed) {
		parts = append(parts, ui.Green.Render("No problems found"))
	}
	for _, severity := range []doctor.Severity{doctor.Error, doctor.Warning, doctor.Note} {
		if counts[severity] > 0 {
			parts = append(parts, severityStyles[severity].Render(termtext.Count(counts[severity], string(severity))))
		}
	}
	if !s.host.ReadOnly && len(s.picks.ticks)+len(s.picks.answers) > 0 {
		parts = append(parts, termtext.Count(taken, "cure")+" ticked")
		if open > 0 {
			parts = append(parts, ui.Bold.Render(termtext.Count(open, "open choice")))
		}
	}
	s.summary = strings.Join(parts, ui.Dim.Render(" · "))
}

func (s *screen) View(width, height int) string {
	switch {
	case s.examination != nil:
		return ""
	case !s.complete:
		return "The state was not examined. Press r to try again."
	case len(s.listed) == 0 && s.examined.Stored == nil:
		return "There is no state here, and no backup of one."
	case len(s.listed) == 0:
		return s.summary
	}
	s.cursor.Top = 1
	lines := append([]string{s.summary}, s.cursor.Lines(len(s.listed), width, max((height-2)*2/5, 1), s.row)...)
	f := s.current()
	title := string(f.Code)
	if s.reading {
		title = "▶ " + title
	}
	s.detail.SetText(s.describe(f))
	lines = append(lines, ui.Rule(title, width))
	return strings.Join(append(lines, s.detail.View(width, max(height-len(lines), 1))), "\n")
}

func (s *screen) row(i int) string {
	f := s.listed[i]
	box := "    "
	chosen := ""
	switch {
	case s.host.ReadOnly:
		box = ""
	case s.picks.taken(f):
		box = ui.Green.Render("[x] ")
	case class(f) == doctor.Safe:
		box = "[ ] "
	case class(f) == doctor.Choice:
		box = ui.Bold.Render("[?] ")
	}
	if option := s.picks.answers[subjectOf(f)]; option != "" {
		chosen = ui.Green.Render("→ "+termtext.Line(option)) + "  "
	}
	return fmt.Sprintf("%s%s  %-*s  %s%s", box, severityStyles[f.Severity].Render(fmt.Sprintf("%-7s", f.Severity)),
		s.codeWidth, f.Code, chosen, termtext.Line(cmp.Or(f.Address, f.Explanation)))
}

func (s *screen) describe(f doctor.Finding) string {
	lines := []string{ui.Dim.Render(f.Code.Meaning())}
	if where := f.Where(); where != "" {
		lines = append(lines, ui.Bold.Render(termtext.Line(where)))
	}
	label := map[doctor.Class]string{doctor.Safe: "Cure:", doctor.Choice: "Choice:", doctor.Manual: "Advice:"}[class(f)]
	cure := f.Cure
	if f.Code == crosscheck.Unfinished && !s.host.ReadOnly {
		cure = "Settle it from the journal's copies. You are told how, and asked, first."
	}
	lines = append(lines, termtext.Text(f.Explanation), "", ui.Bold.Render(label)+" "+termtext.Text(cure))
	if f.Fix != nil && len(f.Fix.Drops) > 0 {
		lines = append(lines, drops(f.Cure, f.Fix.Drops))
	}
	for _, option := range f.Options {
		lines = append(lines, "  "+optionLine(option))
	}
	return strings.Join(lines, "\n")
}

func optionLine(option doctor.Option) string {
	description := strings.TrimSuffix(termtext.Line(option.Description), ".") + ". "
	return strings.TrimSpace(ui.Bold.Render(termtext.Line(option.Name)+":") + " " + description + drops(option.Description, option.Fix.Drops))
}

// drops names what a cure loses, unless its description has.
func drops(description string, dropped []string) string {
	dropped = slices.DeleteFunc(slices.Clone(dropped), func(what string) bool {
		return strings.Contains(strings.ToLower(description), strings.ToLower(what))
	})
	if len(dropped) == 0 {
		return ""
	}
	return ui.Red.Render("Drops " + termtext.Line(strings.Join(dropped, "; ")) + ".")
}

// question starts with no option, so that enter alone cannot drop anything.
func question(f doctor.Finding) (title, text string, choices []string) {
	choices = []string{"Leave it open."}
	for _, option := range f.Options {
		choices = append(choices, optionLine(option))
	}
	return "Choose: " + string(f.Code), termtext.Text(f.String()), choices
}

// answer is the option at an index of question's choices, or "".
func answer(f doctor.Finding, index int) string {
	if index < 1 {
		return ""
	}
	return f.Options[index-1].Name
}
