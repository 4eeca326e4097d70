package browse

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func (s *screen) copy(what, text string) {
	s.host.Run(tea.SetClipboard(text))
	s.host.Notify("Copied " + what)
}

// valueItem is the item under the cursor or, from the tree, an object's ID or an output's value. It may be nil.
func (s *screen) valueItem() *item {
	if s.inDetail {
		return s.detail.current()
	} else if s.detail.node.kind == outputNode {
		return s.detail.find(valueKey)
	}
	return s.detail.find(idKey)
}

func (s *screen) copyValue() {
	it := s.valueItem()
	switch {
	case it != nil && it.link != nil:
		s.copy(it.link.address(), it.link.address())
	case it == nil || it.shown == nil:
		s.host.Refuse("There is no value here to copy.")
	case it == s.detail.revealed:
		s.copy("the secret", clipboardText(it.stored))
	case it.secret && it.children == nil:
		s.host.Refuse("That is a secret. Reveal it with v to copy it.")
	case it.secret:
		s.copy(it.label+", with its secrets masked", clipboardText(it.shown))
	default:
		s.copy("the value of "+it.label, clipboardText(it.shown))
	}
}

func clipboardText(value jsonspan.Value) string {
	if value.Kind() == jsonspan.String {
		return value.Str()
	}
	return string(jsonspan.Indented("  ").Format(value))
}

func (s *screen) reveal() {
	switch it := s.valueItem(); {
	case s.detail.revealed != nil:
		s.detail.reveal(nil)
	case it == nil || !it.secret || it.children != nil:
		s.host.Refuse("Put the cursor on a masked value in the details to reveal it.")
	default:
		s.inDetail = true
		s.detail.moveTo(it)
		s.detail.reveal(it)
	}
}

func (s *screen) reload() {
	before := s.stage
	s.host.Restage("Reading the state", func(ctx context.Context, current *stage.Stage) (*stage.Stage, error) { return current.Reload(ctx) }, func() {
		switch conflicts := s.stage.Conflicts(); {
		case s.stage == before:
			s.host.Notify("The state has not changed.")
		case conflicts > 0:
			s.host.Refuse("Reloaded, with " + termtext.Count(conflicts, "staged edit") + " in conflict. Press s to settle that.")
		default:
			s.host.Notify("Reloaded.")
		}
	})
}

func (s *screen) chooseWorkspace() {
	target := s.stage.Target
	if target.Workspaces == nil {
		s.host.Refuse("This state was opened by itself, so it has no workspaces.")
		return
	}
	s.host.Block("Listing workspaces", func(ctx context.Context, _ *ui.Job) (func(), error) {
		names, err := target.Workspaces.List(ctx)
		if err != nil {
			return nil, err
		}
		choices := make([]string, len(names))
		for i, name := range names {
			choices[i] = termtext.Line(name)
		}
		if i := slices.Index(names, target.Workspace); i >= 0 {
			choices[i] += ui.Dim.Render(" (open)")
		}
		return func() {
			s.host.Choose("Workspace", "Terraform's own selection stays as it is.", choices, func(i int) {
				if i >= 0 && names[i] != target.Workspace {
					s.switchTo(names[i])
				}
			})
		}, nil
	})
}

func (s *screen) switchTo(workspace string) {
	open := func() {
		s.host.Restage("Opening "+termtext.Line(workspace), func(ctx context.Context, current *stage.Stage) (*stage.Stage, error) {
			return current.Switch(ctx, workspace)
		}, nil)
	}
	s.host.ConfirmLeaving(workspace, open)
}
