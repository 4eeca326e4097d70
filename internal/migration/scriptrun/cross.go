package scriptrun

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// cross applies a multi_state script as one transfer, so that dependencies among its objects survive.
func (g *Group) cross(ctx context.Context, s *script.Script) (errs []error) {
	from := g.sides[s][0]
	to := g.sides[s][1]
	if from.written {
		if !to.written && !to.doubted && to.due {
			return []error{inFile(s, fmt.Errorf("an interrupted run took its objects out of %s, but %s is as it was before; restore one from its backup", from.Dir, to.Dir))}
		}
		return nil
	}
	for _, state := range []*State{from, to} {
		if slices.ContainsFunc(s.Actions, state.waitsFor) {
			if err := state.adoptWaiting(ctx); err != nil {
				errs = append(errs, err)
			}
		}
	}
	left := &op.Draft{Editor: from.draft.Editor.Clone(), Secrets: from.draft.Secrets}
	pairs, problems := pairsOf(s, left)
	from.draft.Notes = append(from.draft.Notes, left.Notes...)
	errs = append(errs, problems...)
	if len(pairs) == 0 {
		return errs
	}
	destination := to.draft
	err := error(nil)
	if to.written { // It has them, perhaps changed by later scripts, so they only leave.
		destination, err = emptied(to.stored)
	} else if !slices.Contains(from.receivers, to) {
		from.receivers = append(from.receivers, to)
	}
	if err == nil {
		err = op.Transfer{Pairs: pairs}.Apply(from.draft, destination)
	}
	if err != nil {
		errs = append(errs, inFile(s, err))
	}
	return errs
}

// pairsOf looks each action up in what the earlier ones left of the source.
func pairsOf(s *script.Script, left *op.Draft) (pairs []op.Pair, errs []error) {
	for _, action := range s.Actions {
		groups, err := action.Pairs(left.Editor)
		if err == nil && len(groups) == 0 {
			left.Notes = append(left.Notes, fmt.Sprintf("Nothing matches %s, so it moved nothing.", action.Text))
		}
		for _, pair := range slices.Concat(groups...) {
			pair.Origin = ""
			if problem := left.Apply(departure(pair)); problem != nil {
				err = errors.Join(err, problem)
				continue
			}
			pair.Origin = fmt.Sprintf("line %d: %s", action.Line, action.Text)
			pairs = append(pairs, pair)
		}
		if err != nil {
			errs = append(errs, action.Wrap(err))
			if len(errs) == mostProblems {
				break
			}
		}
	}
	return pairs, errs
}

// departure removes what a pair would move.
type departure op.Pair

func (p departure) Apply(d *op.Draft) error {
	moves, _, err := op.Move{Pairs: []op.Pair{op.Pair(p)}}.Resolve(d)
	for _, move := range moves {
		err = errors.Join(err, d.Editor.Remove(move.From))
	}
	return err
}

// emptied is a draft of a state's format with no objects.
func emptied(state *statefile.State) (*op.Draft, error) {
	editor, err := state.Edit()
	if err != nil {
		return nil, err
	}
	for _, o := range state.Objects() {
		err = errors.Join(err, editor.Remove(o.Ref()))
	}
	return &op.Draft{Editor: editor}, err
}
