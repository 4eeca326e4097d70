package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/infer"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

const mostAddressesInLine = 6

// printInference says what the preview of the moves cannot.
func printInference(out io.Writer, style render.Style, result *infer.Result) {
	fmt.Fprintln(out, style.Bold("Matched "+render.Count(len(result.Matches), "object")+"."))
	for _, m := range result.Matches {
		move := render.Line(m.From + " -> " + m.To)
		if m.Evidence == infer.ByName {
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
	var causes []infer.Cause
	for _, left := range result.Unmatched {
		fmt.Fprintln(out, style.Yellow(fmt.Sprintf("Unmatched %s: %d to destroy, %d to create.", render.Line(left.Type), len(left.Destroys), len(left.Creates))))
		for _, reason := range left.Reasons {
			from, to := render.Some(reason.From, mostAddressesInLine), render.Some(reason.To, mostAddressesInLine)
			fmt.Fprintf(out, "  %s: %s\n", render.Line(from+" -> "+to), describeMismatch(reason))
			printDifferences(out, reason.Differences)
			causes = append(causes, reason.Cause)
		}
	}
	if slices.Contains(causes, infer.Differs) {
		fmt.Fprintln(out, "To accept a difference, pass --ignore TYPE.PATH.")
	}
	if slices.Contains(causes, infer.Tie) || slices.Contains(causes, infer.NoEvidence) {
		fmt.Fprintln(out, "To settle a tie, use `tfsurgeon mv SRC DST`, or pass --by-name if names and keys were kept.")
	}
}

func describeMismatch(reason infer.Reason) string {
	switch reason.Cause {
	case infer.Tie:
		return "a tie; more than one pairing fits the known values"
	case infer.NoEvidence:
		return "a tie; the new block sets no known value to match by"
	case infer.Secret:
		return "not moved, because only the settings agree, and a move would give the old secret to the new block"
	case infer.Contradicted:
		return fmt.Sprintf("not moved, because the plan would then %s it", reason.Planned)
	default:
		return "they differ"
	}
}

func printDifferences(out io.Writer, differences []infer.Difference) {
	for _, d := range differences {
		planned := "(known after apply)"
		if d.New != nil {
			planned = render.InlineValue(d.New)
		}
		fmt.Fprintf(out, "      %s: %s -> %s\n", render.Line(d.Path), render.InlineValue(d.Old), planned)
	}
}
