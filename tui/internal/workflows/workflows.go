// Package workflows starts the writes that are no staged edits: inferred moves, an upgrade, a merge, a rescue and a migration.
// Each asks for its command's arguments in a form, and then calls what that command calls.
package workflows

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// entry is an action for the menu. A damaged state is refused before anything is asked.
func entry(host *ui.Host, press, name, meaning string, start func(*ui.Host)) ui.Action {
	return ui.Action{Binding: ui.Key(name, press), Meaning: meaning, Writes: true, Run: func(ui.Selection) {
		switch s := host.Stage(); {
		case s.Retired():
			host.Refuse("This state is retired. Open the one that it has moved to.")
		case s.Damage != nil:
			host.Refuse("The state must be repaired first. D shows how.")
		default:
			start(host)
		}
	}}
}

// stagedNote is "" if nothing is staged.
func stagedNote(s *stage.Stage) string {
	if len(s.Steps) == 0 {
		return ""
	}
	return "Not part of this write, and kept for later: " + termtext.Count(len(s.Steps), "staged edit") + "."
}

// introduce is the text above a form.
func introduce(host *ui.Host, text string) string {
	if note := stagedNote(host.Stage()); note != "" {
		return text + "\n" + ui.Yellow.Render(note)
	}
	return text
}

func noteStaged(s *stage.Stage, w *pipeline.Write) {
	if note := stagedNote(s); note != "" {
		w.Note(note)
	}
}

// checkSameState is for a workflow that finds its state anew, when the backend or the workspace may have changed.
func checkSameState(open, found locate.Target) error {
	if open.Store.Location() == found.Store.Location() {
		return nil
	}
	return fmt.Errorf("the state here is now %s, and not the one that is open. Start the TUI again", found.Store.Location())
}
