package app

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/adoption"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/browse"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/cures"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/estate"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/history"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/operate"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/workflows"
)

// enter makes a state the open one, with screens of its own, so that no mark or finding of another is left.
func (m *model) enter(opened *stage.Stage) browse.Tree {
	m.host.Leave()
	m.host.SetStage(opened)
	tree := newHome(m.host, m.estate)
	m.host.Open(tree)
	if warnings := opened.Target.Warnings; len(warnings) > 0 {
		m.host.Tell("Warning", termtext.Text(strings.Join(warnings, "\n")))
	}
	return tree
}

// newHome is the tree, with the keys that lead to everything else. The set may be nil.
func newHome(host *ui.Host, set *estate.Estate) browse.Tree {
	doctor := cures.New(host)
	opts := browse.Options{
		Edits:    operate.Actions(host),
		Screens:  []ui.Action{doctor.Action(), adoption.Action(host), history.Action(host), history.Timeline(host)},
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
	}
	if set != nil {
		opts.Screens = append(set.Actions(), opts.Screens...)
		opts.More = append(opts.More, operate.Transfer(host, "o", set.PickOther))
	}
	return browse.New(host, opts)
}
