package propose

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

// PrintAdoption says how an object was found, and what was corrected on the way.
func PrintAdoption(w io.Writer, style termtext.Style, o engine.Object) error {
	standing := style.Green("exists")
	if !o.Verified {
		standing = style.Yellow("unconfirmed")
	}
	fmt.Fprintf(w, "%s, by %s, %s: %s.\n", style.Bold(termtext.Line(o.Address)), o.Method, standing, termtext.Line(o.Proof))
	if len(o.Updates) > 0 {
		fmt.Fprintln(w, style.Yellow("The next apply updates it in place:"))
		printUpdates(w, []engine.Object{o})
	}
	return printCorrections(w, o)
}

// printUpdates gives each distinct update once, with the objects that get it.
func printUpdates(w io.Writer, objects []engine.Object) {
	var updates tally
	for _, o := range objects {
		for _, d := range o.Updates {
			updates.add(termtext.Line(o.Address), [3]string{termtext.Line(d.Path), hanging(d.Actual), hanging(d.Configured)})
		}
	}
	for _, row := range updates.rows[:min(len(updates.rows), MostListedObjects)] {
		fmt.Fprintf(w, "  %s: %s -> %s  (%s)\n", row[0], row[1], row[2], termtext.Some(updates.addresses[row], 3))
	}
	if more := len(updates.rows) - MostListedObjects; more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
}

func printCorrections(w io.Writer, o engine.Object) error {
	table := termtext.Table{Indent: "  "}
	for _, c := range o.Corrections {
		table.Row(c.Kind, c.Path, c.Reason)
	}
	return table.Write(w)
}

// PrintRefusal shows what the user needs in order to settle a failure, if there is anything.
func PrintRefusal(w io.Writer, style termtext.Style, o engine.Object) error {
	if errors.Is(o.Err, engine.ErrNeedsBlock) && o.Block != "" {
		fmt.Fprintf(w, "This block agrees with the object:\n\n%s\n", indentLines(o.Block))
		return printCorrections(w, o)
	}
	if len(o.Differences) == 0 {
		return nil
	}
	fmt.Fprintf(w, "A plan would change %s:\n", style.Bold(termtext.Line(o.Address)))
	for _, d := range o.Differences {
		note := ""
		if d.Replaces {
			note = style.Red(" (forces replacement)")
		}
		fmt.Fprintf(w, "  %s%s\n    object:     %s\n    configured: %s\n", termtext.Line(d.Path), note, hanging(d.Actual), hanging(d.Configured))
	}
	if o.Suggested != "" {
		fmt.Fprintf(w, "\nThese lines in %s would match the object:\n\n%s\n", termtext.Line(o.File), indentLines(o.Suggested))
	}
	return nil
}

func indentLines(text string) string {
	var out strings.Builder
	for line := range strings.Lines(termtext.Text(text)) {
		if line != "\n" {
			out.WriteString("  ")
		}
		out.WriteString(line)
	}
	return out.String()
}

func hanging(text string) string { return strings.ReplaceAll(termtext.Text(text), "\n", "\n    ") }
