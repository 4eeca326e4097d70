package operate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/recorder"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func (o *operator) review() {
	s := o.host.Stage()
	if s.Conflicts() > 0 {
		o.openList()
		o.host.Refuse("Keep or drop each conflict first.")
		return
	}
	review.Open(o.host, review.Request{
		Title: "Review " + termtext.Count(len(s.Steps), "staged edit"), Command: command(s.Steps), Staged: true, Changed: o.openList, Actions: o.exports(),
		Propose: func(ctx context.Context, _ *ui.Job, s *stage.Stage, w *pipeline.Write) error {
			return s.Propose(ctx, w)
		},
	})
}

// command names the edits. Labels hold no values.
func command(steps []stage.Step) string {
	const mostNamed = 10
	var labels []string
	for _, step := range steps[:min(len(steps), mostNamed)] {
		labels = append(labels, step.Label)
	}
	if len(steps) > mostNamed {
		labels = append(labels, fmt.Sprintf("and %d more", len(steps)-mostNamed))
	}
	return strings.Join(labels, "; ")
}

// exports save the staged edits in place of a commit.
func (o *operator) exports() []ui.Action {
	return []ui.Action{
		{Binding: ui.Key("script", "w"), Writes: true, Run: func(ui.Selection) { o.saveScript() }},
		{Binding: ui.Key("blocks", "b"), Writes: true, Run: func(ui.Selection) { o.saveBlocks() }},
	}
}

func (o *operator) saveScript() {
	prompt := o.host.Prompt("Save as a script", "migration.hcl", func(p *ui.Prompt) {
		s := o.host.Stage()
		name := strings.TrimSpace(p.Input.Value())
		o.host.Block("Saving", func(ctx context.Context, _ *ui.Job) (func(), error) {
			inputs, err := s.SaveScript(name)
			if err != nil {
				text := problem(s.Session.Describe(ctx, err))
				return func() { p.Hint = text }, nil
			}
			return func() {
				o.host.Close(p)
				o.host.Tell("Saved", savedScript(s, name, inputs))
			}, nil
		})
	})
	prompt.Hint = ui.Dim.Render("A new file, ending in .hcl or .json. No state is written.")
}

func savedScript(s *stage.Stage, name string, inputs []recorder.SecretInput) string {
	words := []string{"tfsurgeon", "run", name}
	if s.Session.Dir != "" {
		words = append(words, "-C", s.Session.Dir)
	}
	lines := []string{"No state was written, and the edits are still staged. To make them by script:", "  " + termtext.Line(termtext.Command(words...))}
	if len(inputs) > 0 {
		lines = append(lines, "It holds no secret, and reads these from the environment:")
	}
	for _, input := range inputs {
		lines = append(lines, termtext.Line(fmt.Sprintf("  %s  %s of %s", input.Variable, input.Place.Path, input.Place.Address)))
	}
	return strings.Join(lines, "\n")
}

// saveBlocks refuses what blocks cannot state before it asks for a name.
func (o *operator) saveBlocks() {
	s := o.host.Stage()
	o.host.Block("Preparing", func(context.Context, *ui.Job) (func(), error) {
		blocks, _, err := s.Blocks()
		switch {
		case err != nil:
			return nil, err
		case s.Target.RootDir == "":
			return nil, errors.New("blocks go into a root module, and this state was not opened through one")
		case len(blocks) == 0:
			return nil, errors.New("these edits need no blocks: a data source is simply read again")
		}
		return func() {
			prompt := o.host.Prompt("Save as blocks", blocks[0].Type+".tf", func(p *ui.Prompt) {
				o.host.Close(p)
				o.reviewBlocks(strings.TrimSpace(p.Input.Value()))
			})
			prompt.Hint = ui.Dim.Render("A .tf file of the root module, new or to append to. You review it first.")
		}, nil
	})
}

func (o *operator) reviewBlocks(name string) {
	review.Open(o.host, review.Request{
		Title: "Review blocks", Command: "blocks in " + termtext.Line(name) + " to " + command(o.host.Stage().Steps),
		Propose: func(ctx context.Context, _ *ui.Job, s *stage.Stage, w *pipeline.Write) error {
			err := s.ProposeBlocks(ctx, w, name)
			w.Notes = append(w.Notes, "The next apply carries these out, so the edits that stay staged need no commit.")
			return err
		},
	})
}
