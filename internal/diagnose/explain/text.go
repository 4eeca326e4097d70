package explain

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
)

// Write prints the report for people.
func (r *Report) Write(w io.Writer, style termtext.Style) error {
	out := bufio.NewWriter(w)
	for i, x := range r.Objects {
		if i > 0 {
			fmt.Fprintln(out)
		}
		x.write(out, style)
	}
	for i, outage := range r.Outages {
		if i > 0 || len(r.Objects) > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprint(out, outage.text(style))
	}
	switch {
	case len(r.Outages) > 0:
	case len(r.Objects) == 0 && r.NotPlanned > 0:
		fmt.Fprintln(out, "The plan lists no change.")
	case len(r.Objects) == 0:
		fmt.Fprintf(out, "Nothing to do: configuration, state and the real objects agree (%s).\n"+
			"Each address is bound to one object, so applying again makes no second one. Name an address to see its binding.\n", termtext.Count(r.Unchanged, "object"))
	case r.Unchanged > 0:
		fmt.Fprintf(out, "\nNothing to do for %s.\n", termtext.Count(r.Unchanged, "other object"))
	}
	if r.NotPlanned > 0 {
		fmt.Fprintf(out, "The plan does not consider %s, as when it fails midway, or is made with -target or -refresh-only.\n", termtext.Count(r.NotPlanned, "object"))
	}
	fmt.Fprint(out, planreport.FailedChecks(style, r.FailedChecks))
	if len(r.Cautions) > 0 {
		fmt.Fprintln(out)
	}
	for _, caution := range r.Cautions {
		fmt.Fprintln(out, style.Yellow(termtext.Line(caution)))
	}
	return out.Flush()
}

func heading(address, deposed string) string {
	if deposed == "" {
		return address
	}
	return address + " (deposed " + deposed + ")"
}

// write leaves errors to out's Flush.
func (x Explanation) write(out *bufio.Writer, style termtext.Style) {
	fmt.Fprintf(out, "%s: %s\n", style.Bold(termtext.Line(heading(x.Address, x.Deposed))), x.Action)
	if len(x.Attributes) > 0 {
		table := termtext.Table{Indent: "  "}
		table.PaintedRow(style.Dim, "ATTRIBUTE", "CONFIGURATION", "STATE", "REAL", "")
		for _, a := range x.Attributes {
			cells := cells(a)
			remark := ""
			if a.Unknown {
				cells[0] = "(known after apply)"
			}
			if a.Forces {
				remark = "forces replacement"
			}
			table.Row(a.Path, cells[0], cells[1], cells[2], remark)
		}
		_ = table.Write(out)
	}
	for _, reason := range x.Reasons {
		reason.write(out, style)
	}
	if len(x.Noise) > 0 {
		text := fmt.Sprintf("Noise: %s shown as (known after apply) only because the object changes: %s.", termtext.Count(len(x.Noise), "computed value"), some(x.Noise))
		fmt.Fprintf(out, "  %s\n", style.Dim(termtext.Line(text)))
	}
	for _, note := range x.Notes {
		fmt.Fprintf(out, "  %s\n", style.Dim(note))
	}
}

func (r Reason) write(out io.Writer, style termtext.Style) {
	fmt.Fprintf(out, "  %s\n", termtext.Line(r.Text))
	for _, cure := range r.Cures {
		fmt.Fprintf(out, "    %s: %s\n", cure.When, style.Bold(cure.Command))
	}
}

const cellWidth, cellLead = 44, 12

// cells cuts long values down to the part where they begin to differ.
func cells(a Attribute) (cells [sides]string) {
	var texts [sides][]rune
	var first []rune
	differ := -1
	for i, raw := range []json.RawMessage{a.Configuration, a.State, a.Real} {
		texts[i] = []rune("-")
		if raw == nil {
			continue
		}
		texts[i] = []rune(display.InlineValue(raw))
		if first == nil {
			first = texts[i]
		}
		n := 0
		for n < min(len(first), len(texts[i])) && first[n] == texts[i][n] {
			n++
		}
		if n < max(len(first), len(texts[i])) && (differ < 0 || n < differ) {
			differ = n
		}
	}
	for i, text := range texts {
		if len(text) > cellWidth && differ > cellWidth-cellLead {
			text = append([]rune("…"), text[differ-cellLead:]...)
		}
		if len(text) > cellWidth {
			text = append(text[:cellWidth-1:cellWidth-1], '…')
		}
		cells[i] = string(text)
	}
	return cells
}
