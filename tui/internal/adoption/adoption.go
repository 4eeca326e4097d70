package adoption

import "github.com/tfsurgeon/tfsurgeon/tui/internal/ui"

// Action opens the screen.
func Action(host *ui.Host) ui.Action { return ui.Action{Run: func(ui.Selection) {}} }
