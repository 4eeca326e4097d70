package operate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// list is the screen of the staged edits.
type list struct {
	*operator
	cursor ui.Cursor
}

// openList goes to the first conflict, if there is one.
func (o *operator) openList() {
	if o.list == nil {
		o.list = &list{operator: o}
		o.host.Open(o.list)
	}
	o.list.seekConflict()
}

func (l *list) seekConflict() {
	if i := slices.IndexFunc(l.host.Stage().Steps, func(step stage.Step) bool { return step.Conflict != "" }); i >= 0 {
		l.cursor.Index = i
	}
}

func (l *list) Title() string { return "Staged edits" }
func (l *list) Close()        { l.list = nil }

func (l *list) StageChanged() {
	l.cursor.Index = max(min(l.cursor.Index, len(l.host.Stage().Steps)-1), 0)
}

// actions are those that apply now.
func (l *list) actions() (actions []ui.Action) {
	s := l.host.Stage()
	offer := func(applies bool, binding key.Binding, run func()) {
		if applies {
			actions = append(actions, ui.Action{Binding: binding, Run: func(ui.Selection) { run() }})
		}
	}
	filled := len(s.Steps) > 0
	offer(filled && s.Steps[l.cursor.Index].Conflict != "", ui.Key("keep", "enter"), l.keep)
	offer(filled, ui.Key("drop", "d"), l.drop)
	offer(filled, reviewKey, l.review)
	if filled && s.Conflicts() == 0 {
		actions = append(actions, l.exports()...)
	}
	offer(s.CanUndo(), undoKey, l.undo)
	offer(s.CanRedo(), redoKey, l.redo)
	offer(true, ui.Back, func() { l.host.Close(l) })
	return actions
}

func (l *list) Keys() (keys []key.Binding) {
	for _, action := range l.actions() {
		keys = append(keys, action.Binding)
	}
	return keys
}

func (l *list) Update(msg tea.Msg) tea.Cmd {
	l.cursor.Update(msg, len(l.host.Stage().Steps))
	for _, action := range l.actions() {
		if ui.Pressed(msg, action.Binding) {
			action.Run(ui.Selection{})
		}
	}
	return nil
}

func (l *list) drop() {
	i := l.cursor.Index
	l.settle("Dropped", func(s *stage.Stage) (*stage.Stage, error) { return s.Drop(i), nil })
}

func (l *list) keep() {
	i := l.cursor.Index
	l.settle("Kept", func(s *stage.Stage) (*stage.Stage, error) {
		next, err := s.Keep(i)
		if err != nil {
			err = fmt.Errorf("it can only be dropped: %w", err)
		}
		return next, err
	})
}

func (l *list) settle(word string, change func(*stage.Stage) (*stage.Stage, error)) {
	label := l.host.Stage().Steps[l.cursor.Index].Label
	l.host.Restage("Staging", func(_ context.Context, s *stage.Stage) (*stage.Stage, error) { return change(s) }, func() {
		l.host.Notify(word + ": " + label)
		l.seekConflict()
	})
}

// View gives the current step in full below the rows, which cut it.
func (l *list) View(width, height int) string {
	steps := l.host.Stage().Steps
	if len(steps) == 0 {
		return nothingStaged
	}
	current := steps[l.cursor.Index]
	detail := ui.Wrap(current.Label, width)
	if current.Conflict != "" {
		detail = ui.Wrap(current.Label+"\n"+problem(current.Conflict)+"\nKeep it to apply it to the state as it is now, or drop it.", width)
	} else if len(detail) == 1 && len(current.Label) < width-len(" 999 ") {
		detail = nil
	}
	if len(detail) > 0 {
		detail = ui.BelowRule(detail, width, height/2)
	}
	rows := l.cursor.Lines(len(steps), width, height-len(detail), func(i int) string {
		standing := ""
		if steps[i].Conflict != "" {
			standing = ui.Red.Render("CONFLICT") + " "
		}
		return ui.Dim.Render(fmt.Sprintf("%3d ", i+1)) + standing + termtext.Line(steps[i].Label)
	})
	return strings.Join(append(rows, detail...), "\n")
}
