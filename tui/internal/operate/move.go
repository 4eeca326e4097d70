package operate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

const (
	mostPreviewed = 30
	moveHint      = "Type the new address, or a module to move into (. is the root).\n" +
		"In a pattern, * in from is * or $1 in to, and ${.PATH} is an attribute:\n" +
		`  aws_subnet.a  ->  aws_subnet.a["${.availability_zone}"]`
)

// mover moves the marked addresses while the source is left empty.
type mover struct {
	marked []string
	// draft is the staged state, for looking addresses up.
	draft *op.Draft
}

func (o *operator) move(sel ui.Selection) { o.openMove(sel, "Move", ofKind) }

// openMove offers first the vacant addresses that likely keeps for the source.
func (o *operator) openMove(sel ui.Selection, title string, likely func(vacant []string, source string) []string) {
	s := o.host.Stage()
	m := mover{marked: outermost(sel.Addresses)}
	o.host.Block("Reading", func(context.Context, *ui.Job) (func(), error) {
		draft, err := s.Draft()
		if err != nil {
			return nil, err
		}
		m.draft = draft
		source := m.source(s.Working, draft)
		stored := storedAddresses(s.Working)
		vacant := vacantAddresses(s)
		f := &form{operator: o, title: title, step: m.step, preview: m.preview,
			from: newField("from ", source, stored), to: newField("  to ", source, slices.Concat(vacant, stored))}
		f.from.Placeholder = fmt.Sprintf("the %d marked, or a pattern", len(m.marked))
		f.to.untouched = source
		f.to.likely = likely(vacant, source)
		return f.open, nil
	})
}

// source is the one address, or a pattern that selects exactly the marked ones, or "".
func (m mover) source(state *statefile.State, draft *op.Draft) string {
	if len(m.marked) == 1 {
		return m.marked[0]
	}
	pattern := commonPattern(m.marked)
	moves, _, err := op.Move{Pairs: []op.Pair{{From: pattern, To: pattern}}}.Resolve(draft)
	if err != nil || len(moves) != len(objectsAt(state, m.marked)) || m.unmarked(state, moves) > 0 {
		return ""
	}
	return pattern
}

func (m mover) unmarked(state *statefile.State, moves []statefile.Move) (count int) {
	marked := map[statefile.Ref]bool{}
	for _, o := range objectsAt(state, m.marked) {
		marked[o.Ref()] = true
	}
	for _, move := range moves {
		if !marked[move.From] {
			count++
		}
	}
	return count
}

func (m mover) sources(from string) []string {
	if from == "" {
		return m.marked
	}
	return []string{from}
}

func (m mover) op(from, to string) (move op.Move) {
	for _, source := range m.sources(from) {
		move.Pairs = append(move.Pairs, op.Pair{From: source, To: to})
	}
	// The preview says so before the step is staged.
	move.Retype = move.ChangesType(m.draft)
	return move
}

func (m mover) step(from, to string) (stage.Step, error) {
	if to == "" {
		return stage.Step{}, errors.New("type where it goes")
	}
	return newStep("move "+some(m.sources(from))+" to "+to, m.op(from, to)), nil
}

func (m mover) preview(s *stage.Stage, from, to string) (string, error) {
	if to == "" || to == from {
		return moveHint, nil
	}
	draft, err := s.Draft()
	if err != nil {
		return "", err
	}
	move := m.op(from, to)
	moves, _, err := move.Resolve(draft)
	if err == nil {
		err = draft.Apply(move) // Only this finds a destination that is taken.
	}
	if err != nil {
		return "", err
	}
	moves = slices.DeleteFunc(moves, func(move statefile.Move) bool { return move.From == move.To })
	lines := []string{ui.Green.Render("Moves " + termtext.Count(len(moves), "object") + ":")}
	if others := m.unmarked(s.Working, moves); others > 0 && len(m.marked) > 1 {
		lines[0] = ui.Yellow.Render(fmt.Sprintf("Moves %s, %d of them not marked:", termtext.Count(len(moves), "object"), others))
	}
	if move.Retype {
		draft.Notes = []string{"This changes the resource type. The provider converts the objects when you review the edits."}
	}
	for _, note := range draft.Notes {
		lines = append(lines, ui.Yellow.Render(termtext.Line(note)))
	}
	for _, move := range moves[:min(len(moves), mostPreviewed)] {
		lines = append(lines, arrow(move.From.String(), move.To.String()))
	}
	if len(moves) > mostPreviewed {
		lines = append(lines, "…")
	}
	return strings.Join(lines, "\n"), nil
}

func arrow(from, to string) string {
	return "  " + termtext.Line(from) + ui.Dim.Render(" -> ") + termtext.Line(to)
}
