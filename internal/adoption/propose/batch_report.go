package propose

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// What a batch shows in full unless it is verbose.
const (
	MostListedObjects = 100
	mostSharingACause = 25
)

// correctionSections go from what needs no thought to what needs action. The first takes any other kind.
var correctionSections = []struct{ kind, heading string }{
	{"", "Corrected on the way:"},
	{"unchecked", "Stored as configured, and not seen to be read:"},
	{"variable", "Secrets, now in variables:"},
	{"ignore_changes", "Under ignore_changes, which also hides later drift:"},
	{"placeholder", "Placeholders that need a real value:"},
}

// tally gathers the addresses that share a row, in the order first seen.
type tally struct {
	rows      [][3]string
	addresses map[[3]string][]string
}

func (t *tally) add(address string, row [3]string) {
	if t.addresses == nil {
		t.addresses = map[[3]string][]string{}
	}
	if t.addresses[row] == nil {
		t.rows = append(t.rows, row)
	}
	if have := t.addresses[row]; len(have) == 0 || have[len(have)-1] != address {
		t.addresses[row] = append(have, address)
	}
}

// print writes one line for each row, which begins with its only address or else a count.
func (t *tally) print(out io.Writer, heading string) error {
	if len(t.rows) == 0 {
		return nil
	}
	table := termtext.Table{Indent: "  "}
	for _, row := range t.rows {
		subject := t.addresses[row][0]
		if n := len(t.addresses[row]); n > 1 {
			subject = fmt.Sprintf("%s (%d)", row[0], n)
		}
		table.Row(subject, row[1], row[2])
	}
	fmt.Fprintln(out, heading)
	err := table.Write(out)
	fmt.Fprintln(out)
	return err
}

// Print tells of every object or, in a large batch, counts by type those that fared alike.
func (r *BatchResult) Print(w *pipeline.Write, verbose bool) error {
	out := w.Screen()
	err := r.print(out, w.Style, w.Session.Warnf, verbose)
	if len(r.Objects) > 0 {
		fmt.Fprintln(out, w.Style.Bold(r.headline()))
	}
	return err
}

func (r *BatchResult) print(out io.Writer, style termtext.Style, warn func(format string, args ...any), verbose bool) error {
	var updated []engine.Object
	each := verbose || r.Summary.Converged <= MostListedObjects
	var adopted, warned tally
	sections := make([]tally, len(correctionSections))
	for _, o := range r.Objects {
		if o.Outcome != outcomeConverged {
			continue
		}
		group := o.Address
		addr, _ := statefile.ParseAddr(o.Address) // it converged, so it parses
		if !each {
			group = addr.Type
		}
		if len(o.Updates) > 0 {
			updated = append(updated, o.Object)
		}
		adopted.add(o.Address, r.standing(o.Object, group))
		for _, warning := range o.Warnings {
			warned.add(o.Address, [3]string{addr.Type, warning})
		}
		for _, c := range o.Corrections {
			i := 0
			row := [3]string{group, c.Path, c.Kind + ": " + c.Reason}
			if own := slices.IndexFunc(correctionSections, func(s struct{ kind, heading string }) bool { return s.kind == c.Kind }); own > 0 {
				i = own
				row[2] = c.Reason
			}
			if c.Kind == "placeholder" {
				row[0] = o.Address
			}
			sections[i].add(o.Address, row)
		}
	}
	for _, row := range warned.rows {
		warn("%s: %s", termtext.Some(warned.addresses[row], 3), row[1])
	}
	errs := []error{adopted.print(out, style.Bold("To adopt:"))}
	for i, section := range correctionSections {
		errs = append(errs, sections[i].print(out, style.Bold(section.heading)))
	}
	if len(updated) > 0 {
		fmt.Fprintln(out, style.Yellow("The next apply updates in place:"))
		printUpdates(out, updated)
		fmt.Fprintln(out)
	}
	return errors.Join(append(errs, r.printFailures(out, style, verbose))...)
}

func (r *BatchResult) standing(o engine.Object, group string) [3]string {
	switch {
	case !o.Verified:
		return [3]string{o.Address, o.Method, "UNCONFIRMED: " + o.Proof}
	case r.emitted && o.Method == engine.ModeSkeleton:
		return [3]string{group, "script", "exists"}
	case r.emitted:
		return [3]string{group, "import block", "exists"}
	}
	return [3]string{group, o.Method, "exists"}
}

func (r *BatchResult) printFailures(out io.Writer, style termtext.Style, all bool) error {
	if r.Summary.Failed == 0 {
		return nil
	}
	fmt.Fprintln(out, style.Red("Cannot be adopted:"))
	var causes tally
	for _, o := range r.Objects {
		if o.Outcome != outcomeFailed {
			continue
		}
		subject := cmp.Or(o.Address, o.Type)
		if o.Origin != "" {
			subject += " (" + o.Origin + ")"
		}
		var help strings.Builder
		if err := PrintRefusal(&help, termtext.Style{}, o.Object); err != nil {
			return err
		}
		causes.add(termtext.Line(subject), [3]string{strings.TrimSpace(o.Error), help.String()})
	}
	for _, cause := range causes.rows {
		subjects := causes.addresses[cause]
		each := len(causes.addresses[cause])
		if !all {
			each = mostSharingACause
		}
		fmt.Fprintf(out, "  %s:\n%s", style.Bold(termtext.Some(subjects, each)), indentLines(indentLines(cause[0]+"\n"+cause[1])))
	}
	_, err := fmt.Fprintln(out)
	return err
}

func (r *BatchResult) headline() string {
	var parts []string
	for i, n := range []int{r.Summary.Converged, r.Summary.Managed, r.Summary.Failed} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, []string{" to adopt", " already managed", " failed"}[i]))
		}
	}
	return termtext.Count(len(r.Objects), "object") + ": " + strings.Join(parts, ", ") + "."
}
