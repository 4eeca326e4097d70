package moves

import (
	"context"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Suggestion is a part of an inference that a person can take or leave. Its text is fit for a terminal, and holds no value.
type Suggestion struct {
	Move, Evidence string
	// Proven means that a plan bore it out, so that Infer makes it. Infer only tells of the others.
	Proven bool

	matches         []movefinder.Match
	shifts, retypes []op.Pair
}

// Survey finds what Infer does, and says why the rest did not match. It is for a write that is then thrown away.
func Survey(ctx context.Context, w *pipeline.Write, request movefinder.Request) (*movefinder.Result, error) {
	result, err := find(ctx, w, request)
	if err != nil {
		return nil, err
	}
	printInference(w, result)
	return result, nil
}

// Suggestions lists an inference's matches, its shifted keys, and its changes of type.
func Suggestions(result *movefinder.Result) (all []Suggestion) {
	for _, m := range result.Matches {
		all = append(all, Suggestion{Move: arrow(m.From, m.To), Evidence: evidenceOf(m), Proven: true, matches: []movefinder.Match{m}})
	}
	if len(result.Shifts) > 0 {
		all = append(all, shiftedKeys(result.Shifts))
	}
	for _, r := range result.Retypes {
		all = append(all, Suggestion{
			Move:     arrow(r.From, r.To),
			Evidence: "changes the type; the values that both types have agree",
			retypes:  []op.Pair{{From: r.From, To: r.To}},
		})
	}
	return all
}

func arrow(from, to string) string { return termtext.Line(from + " -> " + to) }

func evidenceOf(m movefinder.Match) string {
	facts := []string{"same values"}
	if m.Evidence == movefinder.ByName {
		facts[0] = "same name and key; the values do not tell"
	} else if len(m.Agreeing) > 0 {
		facts[0] = "same " + strings.Join(m.Agreeing, ", ")
	}
	if m.Tainted {
		facts = append(facts, "tainted, so it will still be replaced")
	}
	for _, difference := range m.Differences {
		facts = append(facts, difference.Path+" will be updated")
	}
	return termtext.Line(strings.Join(facts, "; "))
}

// shiftedKeys is one suggestion, since each of its moves takes an address that another gives up.
func shiftedKeys(shifts []movefinder.Shift) Suggestion {
	var pairs []op.Pair
	var moves []string
	for _, shift := range shifts {
		pairs = append(pairs, op.Pair{From: shift.From, To: shift.To})
		moves = append(moves, arrow(shift.From, shift.To))
	}
	return Suggestion{
		Move:     fmt.Sprintf("%s, made together", termtext.Count(len(shifts), "shifted key")),
		Evidence: "the values are planned under other keys: " + strings.Join(moves, ", "),
		shifts:   pairs,
	}
}

// ProposeChosen proposes some of an inference's Suggestions, in a write on the state that it was made for.
// If blocksFile is not "", it proposes moved blocks there instead.
func ProposeChosen(ctx context.Context, w *pipeline.Write, result *movefinder.Result, chosen []Suggestion, blocksFile string) error {
	side := w.Sides[0]
	state, err := w.State(side)
	if err != nil {
		return err
	}
	taken := *result
	taken.Matches = nil
	var shifts, retypes []op.Pair
	for _, s := range chosen {
		taken.Matches = append(taken.Matches, s.matches...)
		shifts = append(shifts, s.shifts...)
		retypes = append(retypes, s.retypes...)
	}
	ops := []op.Op{exactMoves(movefinder.MovesOf(state, taken.Matches))}
	if len(shifts) > 0 {
		ops = append(ops, op.Move{Pairs: shifts})
	}
	if len(retypes) > 0 {
		ops = append(ops, op.Move{Pairs: retypes, Retype: true})
	}
	draft, err := w.Apply(ctx, side, ops...)
	if err != nil {
		return err
	}
	side.Purpose.Expects = func(change tfplan.Change) bool {
		inferred := w.Policy != verify.Clean && result.Expects(change)
		return inferred || draft.Expects(change)
	}
	if blocksFile == "" {
		return nil
	}
	draft.Relocations = append(taken.Relocations(state), draft.Relocations...)
	return emit(ctx, w, draft, blocksFile)
}

// exactMoves is an op on single objects. An address with no key would also name the instances that have one.
type exactMoves []statefile.Move

func (moves exactMoves) Apply(d *op.Draft) error { return d.Editor.Move(moves...) }
