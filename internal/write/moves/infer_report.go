package moves

import (
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
)

const mostAddressesInLine = 6

// printInference says what the preview of the moves cannot.
func printInference(w *pipeline.Write, result *movefinder.Result) {
	out := w.Screen()
	style := w.Style
	fmt.Fprintln(out, style.Bold("Matched "+termtext.Count(len(result.Matches), "object")+"."))
	for _, m := range result.Matches {
		move := termtext.Line(m.From + " -> " + m.To)
		if m.Evidence == movefinder.ByName {
			fmt.Fprintf(out, "  %s: by name and key, not by values\n", move)
		}
		if m.Tainted {
			fmt.Fprintf(out, "  %s: tainted, so it will still be replaced\n", move)
		}
		if len(m.Differences) > 0 {
			fmt.Fprintf(out, "  %s: still differs after the move\n", move)
			printDifferences(out, m.Differences)
		}
	}
	var causes []movefinder.Cause
	for _, left := range result.Unmatched {
		fmt.Fprintln(out, style.Yellow(fmt.Sprintf("Unmatched %s: %d to destroy, %d to create.", termtext.Line(left.Type), len(left.Destroys), len(left.Creates))))
		for _, reason := range left.Reasons {
			from := termtext.Some(reason.From, mostAddressesInLine)
			to := termtext.Some(reason.To, mostAddressesInLine)
			fmt.Fprintf(out, "  %s: %s\n", termtext.Line(from+" -> "+to), describeMismatch(reason))
			printDifferences(out, reason.Differences)
			causes = append(causes, reason.Cause)
		}
	}
	if slices.Contains(causes, movefinder.Differs) {
		fmt.Fprintln(out, w.Session.Hintf("To accept a difference, pass %s TYPE.PATH.", hint.Ignore))
	}
	if slices.Contains(causes, movefinder.Tie) || slices.Contains(causes, movefinder.NoEvidence) {
		fmt.Fprintln(out, w.Session.Hintf("To settle a tie, use `tfsurgeon mv SRC DST`, or pass %s if names and keys were kept.", hint.ByName))
	}
	if reuse := reuseAnswers(result); len(reuse) > 0 {
		fmt.Fprintln(out, hint.Again(w.Session.Frontend, "If a block is new, apply, and Terraform creates its object. If it was renamed", reuse...))
	}
}

func printRetypes(w *pipeline.Write, retypes []movefinder.Retype) {
	if len(retypes) == 0 {
		return
	}
	out := w.Screen()
	fmt.Fprintln(out, w.Style.Yellow("Some blocks seem to have changed their type, so an apply would destroy their objects and create them again. To keep them:"))
	for _, retype := range retypes {
		fmt.Fprintf(out, "  %s\n", termtext.Line(w.Session.Command(w.Sides[0].Target, "mv", retype.From, retype.To, "--retype")))
	}
}

// printShifts lists the moves as a file of moves takes them.
func printShifts(w *pipeline.Write, shifts []movefinder.Shift) {
	if len(shifts) == 0 {
		return
	}
	out := w.Screen()
	fmt.Fprintln(out, w.Style.Yellow("Some keys have shifted, so an apply would give objects their neighbours' values. These moves were not made:"))
	for _, shift := range shifts {
		fmt.Fprintf(out, "  %s\n", termtext.Line(shift.From+" "+shift.To))
	}
	fmt.Fprintln(out, "Save them in a file and run `tfsurgeon mv --from FILE`, or give the resource for_each and infer again.")
}

func describeMismatch(reason movefinder.Reason) string {
	switch reason.Cause {
	case movefinder.Tie:
		return "a tie; more than one pairing fits the known values"
	case movefinder.NoEvidence:
		return "a tie; the new block sets no known value to match by"
	case movefinder.Secret, movefinder.GeneratedValue, movefinder.Provisioner:
		return "not moved, because only the settings agree, and a move would " + reason.Cause.Harm()
	case movefinder.Contradicted:
		return fmt.Sprintf("not moved, because the plan would then %s it", reason.Planned)
	default:
		return "they differ"
	}
}

func printDifferences(out io.Writer, differences []movefinder.Difference) {
	for _, d := range differences {
		planned := "(known after apply)"
		if d.New != nil {
			planned = display.InlineValue(d.New)
		}
		fmt.Fprintf(out, "      %s: %s -> %s\n", termtext.Line(d.Path), display.InlineValue(d.Old), planned)
	}
}
