package preview

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

// Detail says how much of a Preview to print.
type Detail int

const (
	// Full prints everything.
	Full Detail = iota
	// Brief leaves out dependency records, which follow every move; the summary counts them.
	Brief
)

var symbols = map[diff.Kind]string{diff.Added: "+", diff.Removed: "-", diff.Changed: "~", diff.Moved: ">"}

// Text prints a line for each object and output, and one below it for each value.
func (p *Preview) Text(w io.Writer, style termtext.Style, detail Detail) error {
	paints := map[diff.Kind]func(string) string{diff.Added: style.Green, diff.Removed: style.Red, diff.Changed: style.Yellow, diff.Moved: style.Yellow}
	// A change to nothing but dependencies is the point of its command, and is shown.
	brief := detail == Brief && slices.ContainsFunc(p.Objects, func(o Object) bool { return !o.onlyDependencies() })
	out := bufio.NewWriter(w)
	for _, o := range p.Objects {
		if brief && o.onlyDependencies() {
			continue
		}
		fmt.Fprintln(out, paints[o.Action](symbols[o.Action]+" "+termtext.Line(o.headline())))
		for _, value := range o.attributesAsText() {
			value.print(out, style)
		}
		for _, value := range o.Fields {
			if !brief || value.Path != "dependencies" {
				value.Path = "(" + value.Path + ")"
				value.print(out, style)
			}
		}
	}
	for _, output := range p.Outputs {
		head, details := Value{output.Address, output.Change}.lines()
		fmt.Fprintln(out, paints[output.Action](symbols[output.Action]+" "+head))
		printDetails(out, style, "    ", details)
	}
	return out.Flush()
}

func (o Object) headline() string {
	switch {
	case o.Action == diff.Moved:
		return withDeposed(o.PreviousAddress, o.PreviousDeposed) + " -> " + o.subject()
	case o.ID == secret.Mask:
		return o.subject() + "  id = " + secret.Mask
	case o.ID != "":
		return o.subject() + "  id = " + display.String(o.ID)
	}
	return o.subject()
}

func (v Value) print(out io.Writer, style termtext.Style) {
	head, details := v.lines()
	fmt.Fprintf(out, "    %s\n", head)
	printDetails(out, style, "      ", details)
}

func printDetails(out io.Writer, style termtext.Style, indent string, details []string) {
	for _, line := range details {
		switch {
		case strings.HasPrefix(line, "+"):
			line = style.Green(line)
		case strings.HasPrefix(line, "-"):
			line = style.Red(line)
		}
		fmt.Fprintln(out, indent+line)
	}
}

func (v Value) lines() (head string, details []string) {
	if v.Path == "(dependencies)" {
		return v.Path + ": " + listChange(jsonspan.Value(v.Before).Strings(), jsonspan.Value(v.After).Strings()), nil
	}
	summary, details := describe(v.Before, v.After)
	if v.Masked && len(details) > 0 {
		details = append(details, "(its sensitive parts are not compared here)")
	}
	return termtext.Line(v.Path) + ": " + summary, details
}

func shown(value json.RawMessage) string {
	if value == nil {
		return "(absent)"
	}
	return display.InlineValue(value)
}

func listChange(before, after []string) string {
	parts := slices.Concat(onlyIn("-", before, after), onlyIn("+", after, before))
	return termtext.Line(strings.Join(parts, " "))
}

// onlyIn returns the items of list that other lacks, each after the sign.
func onlyIn(sign string, list, other []string) (parts []string) {
	shared := make(map[string]bool, len(other))
	for _, item := range other {
		shared[item] = true
	}
	for _, item := range list {
		if !shared[item] {
			parts = append(parts, sign+item)
		}
	}
	return parts
}
