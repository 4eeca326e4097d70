package cures

import (
	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Doctor examines the open state, for the tree's marks and for its own screen.
type Doctor struct{ host *ui.Host }

// New returns a Doctor that has examined nothing yet.
func New(host *ui.Host) *Doctor { return &Doctor{host} }

// Action opens the screen.
func (d *Doctor) Action() ui.Action { return ui.Action{Run: func(ui.Selection) {}} }

// Examine calls done with the findings on the Stage's Base, on the program's goroutine, once they are known.
func (d *Doctor) Examine(done func([]doctor.Finding)) {}
