// Package adoption brings objects that already exist under management: those that a discovery
// finds, those that match the plan's creates, or one that the user names.
package adoption

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Action offers the ways in. It stays under --read-only, since all but the commit only looks.
func Action(host *ui.Host) ui.Action {
	return ui.Action{Binding: ui.Key("adopt", "A"), Meaning: "adopt objects that exist already", Run: func(ui.Selection) { offer(host) }}
}

func offer(host *ui.Host) {
	if host.Stage().Damage != nil {
		host.Refuse("The state must be repaired before anything is adopted. D shows how.")
		return
	}
	var notes []string
	if note := stagedNote(host.Stage()); note != "" {
		notes = append(notes, ui.Yellow.Render(note))
	}
	if host.ReadOnly {
		notes = append(notes, "Under --read-only an adoption can be tried, and not written.")
	}
	host.Choose("Adopt", strings.Join(notes, "\n"), []string{
		"Discover     list the objects that no workspace here manages",
		"Planned      find the objects that the plan would create again",
		"One object   give an address and an ID",
	}, func(way int) {
		switch way {
		case 0:
			askTypes(host, "")
		case 1:
			reviewPlanned(host)
		case 2:
			askAddress(host)
		}
	})
}

func stagedNote(s *stage.Stage) string {
	if len(s.Steps) == 0 {
		return ""
	}
	return "Not part of this adoption, and kept for later: " + termtext.Count(len(s.Steps), "staged edit") + "."
}

// askAddress leaves its prompts below the review, so that going back can correct either.
func askAddress(host *ui.Host) {
	const hint = "The address that the object is to have, such as aws_iam_role.app."
	p := host.Prompt("Adopt at address", "", func(p *ui.Prompt) {
		if addr, err := freeAddress(host.Stage(), p.Input.Value()); err != nil {
			p.Hint = refusal(err)
		} else {
			askID(host, addr.String())
		}
	})
	p.Hint = ui.Dim.Render(hint)
	p.Changed = func(string) { p.Hint = ui.Dim.Render(hint) }
}

func askID(host *ui.Host, address string) {
	host.Prompt("ID of "+termtext.Line(address), "", func(p *ui.Prompt) {
		if strings.TrimSpace(p.Input.Value()) == "" {
			host.Refuse("Give the object's ID.")
			return
		}
		// The ID stays out of the journal: that of a password is the password.
		reviewRequests(host, "adopt "+termtext.Quote(address), propose.Batch{}, []engine.Request{{Address: address, ID: p.Input.Value()}})
	}).Hint = ui.Dim.Render("What terraform import takes for this type.")
}

func refusal(err error) string { return ui.Red.Render("! " + termtext.Line(err.Error())) }
