package app

import (
	"github.com/tfsurgeon/tfsurgeon/tui/internal/adoption"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/browse"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/cures"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/history"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/operate"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/workflows"
)

// newHome is the tree, with the keys that lead to everything else.
func newHome(host *ui.Host) ui.Screen {
	doctor := cures.New(host)
	return browse.New(host, browse.Options{
		Edits:    operate.Actions(host),
		Screens:  []ui.Action{doctor.Action(), adoption.Action(host), history.Action(host)},
		Findings: doctor,
		More: []ui.Action{
			workflows.Infer(host, "i"),
			operate.Retype(host, "t"),
			operate.Unset(host, "u"),
			operate.Promote(host, "p"),
			workflows.Merge(host, "m"),
			workflows.Rescue(host, "r"),
			workflows.Upgrade(host, "U"),
			workflows.Migrate(host, "b"),
		},
	})
}
