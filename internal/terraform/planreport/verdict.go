package planreport

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// mostNamed bounds the addresses in one sentence.
const mostNamed = 5

// Level names a verdict.
func Level(level verify.Level) string {
	return map[verify.Level]string{
		verify.Verified: "Verified", verify.Expected: "Expected", verify.NotVerified: "Not verified", verify.Failed: "Failed",
	}[level]
}

// Verdict prints a write's verdict, and what the plans found.
func Verdict(w io.Writer, style termtext.Style, v *verify.Verdict) error {
	if _, err := fmt.Fprintln(w, Headline(style, v)); err != nil {
		return err
	}
	leading := v
	deciding := decidingElsewhere(v)
	if len(deciding) > 0 {
		leading = deciding[0]
	}
	if err := findings(w, style, leading); err != nil {
		return err
	}
	for _, other := range slices.Concat([]*verify.Verdict{v}, v.Workspaces) {
		if other == leading {
			continue
		}
		place := "this workspace"
		if other != v {
			place = other.Name()
		}
		fmt.Fprintf(w, "In %s, %s.\n", termtext.Line(place), termtext.Line(whatPlansShow(other)))
		if err := findings(w, style, other); err != nil {
			return err
		}
	}
	return nil
}

// decidingElsewhere returns the other workspaces that give v its level, unless its own workspace does too.
func decidingElsewhere(v *verify.Verdict) (deciding []*verify.Verdict) {
	if v.OwnLevel() == v.Level {
		return nil
	}
	for _, other := range v.Workspaces {
		if other.Level == v.Level {
			deciding = append(deciding, other)
		}
	}
	return deciding
}

// Headline is a verdict on one line. It tells of the plan that decided it.
func Headline(style termtext.Style, v *verify.Verdict) string {
	paint := style.Yellow
	switch v.Level {
	case verify.Verified:
		paint = style.Green
	case verify.Failed:
		paint = style.Red
	}
	name := Level(v.Level)
	deciding := decidingElsewhere(v)
	if len(deciding) == 0 {
		text := whatPlansShow(v)
		if v.Level == verify.Verified && len(v.Findings) > 0 {
			text += ", and this write adds nothing to that"
		}
		return paint(termtext.Line(name + ": " + text + "."))
	}
	var places []string
	for _, other := range deciding {
		places = append(places, other.Name())
	}
	text := whatPlansShow(deciding[0])
	if len(places) > 1 {
		text = "in " + places[0] + ", " + text
	}
	return paint(termtext.Line(name + " in " + termtext.Some(places, mostNamed) + ": " + text + "."))
}

// whatPlansShow is a clause on one workspace's plan, and on what it leaves in doubt.
func whatPlansShow(v *verify.Verdict) string {
	var doubts []string
	for _, doubt := range v.Doubts {
		doubts = append(doubts, Doubt(doubt))
	}
	if len(v.PlannedAlone) > 0 {
		doubts[0] = fmt.Sprintf("a plan leaves %s alone, but the rest of that plan was not judged", termtext.Some(v.PlannedAlone, mostNamed))
	}
	planned := fmt.Sprintf("%s plans %s", v.Tool, summarise(v.Findings))
	if v.Unread > 0 && len(v.Findings) == 0 {
		planned = v.Tool + " plans nothing for the objects that it read"
	}
	if v.Unread > 0 {
		planned += fmt.Sprintf(" (it left %s unread, which this write cannot affect)", termtext.Count(v.Unread, "object"))
	}
	switch {
	case v.Plan == nil && len(doubts) > 0:
		return strings.Join(doubts, "; ")
	case v.AfterUnplannable:
		return v.Tool + " cannot plan the changed state"
	case len(doubts) > 0 && v.OwnLevel() != verify.Failed:
		return planned + ", but " + strings.Join(doubts, "; ")
	case v.BeforeUnplannable:
		return fmt.Sprintf("%s could not plan the state before, and now plans %s", v.Tool, summarise(v.Findings))
	}
	return planned
}

// Doubt says in a clause why no plan could tell.
func Doubt(doubt verify.Doubt) string {
	subjects := termtext.Some(doubt.Subjects, mostNamed)
	switch doubt.Cause {
	case verify.NoPlan:
		return "no plan was run"
	case verify.NoPlanBefore:
		return "the state before cannot be planned, so this change may be the cause of what is planned for " + subjects
	case verify.Unconfirmed:
		return "nothing showed that " + subjects + " exists"
	case verify.NotFound:
		return "the refresh does not find " + subjects + ", so the plan did not try what is stored for it"
	case verify.Refreshed:
		return "the next refresh overwrites " + subjects + " with what the provider reads, so the plan did not try the new value"
	case verify.Applied:
		return "the next apply overwrites " + subjects + " either way, so the plan cannot show that the new value is right"
	case verify.OtherProvider:
		return "the configuration gives another provider to " + subjects + ", so the plan did not try the new one"
	case verify.MovedBack:
		return "a moved block takes " + subjects + " back to where it was"
	case verify.MayDuplicate:
		return "the next apply may create a forgotten object a second time: " + subjects
	case verify.ScratchPath:
		return "a value holds the scratch copy's path, which may hide a change to " + subjects
	case verify.Unstable:
		return "a value of " + subjects + " differs in every plan, which may hide a change to it"
	case verify.UnknownValue:
		return "a value of " + subjects + " is known only after apply, which may hide a change to it"
	case verify.HiddenUse:
		return subjects + " may get another value from this change, which no plan shows"
	case verify.OtherAssertion:
		return subjects + " fails with another message than before"
	case verify.Pairing:
		return subjects + " would get another value, and the plan cannot tell whether you edited it or an object went to the wrong block"
	case verify.RemoteVariables:
		return "the remote workspace may set " + subjects + " otherwise, and its value is sensitive or cannot be read. Give it in TF_VAR_*"
	case verify.MockOutputs:
		return "it used the mock outputs of dependency " + subjects + ". Apply that unit first"
	case verify.OtherVariables:
		return "it was planned with the variables that were given for " + subjects
	}
	return doubt.Detail
}

var standings = map[verify.Standing]string{
	verify.Pending:  "not allowed",
	verify.Added:    "new",
	verify.Worse:    "worse than before",
	verify.Existing: "as before",
	verify.Intended: "expected",
	verify.Allowed:  "allowed",
}

// findings prints one workspace's changes, and then what they must not let the reader miss.
func findings(w io.Writer, style termtext.Style, v *verify.Verdict) error {
	// Changes that were there anyway must not bury the objections.
	const mostExisting = 20
	table := termtext.Table{Indent: "  "}
	existing := 0
	for _, f := range v.Findings {
		paint := style.Dim
		switch {
		case f.Standing.Against():
			paint = style.Red
		case f.Warning:
			paint = style.Yellow
		case f.Standing == verify.Existing:
			existing++
			if existing > mostExisting {
				continue
			}
		}
		table.PaintedRow(paint, label(f.Kind), subject(f.Change), standings[f.Standing], details(f))
	}
	if err := table.Write(w); err != nil {
		return err
	}
	if existing > mostExisting {
		fmt.Fprintf(w, "  and %d more that were planned before\n", existing-mostExisting)
	}
	for _, fault := range v.Faults {
		if fault.Intended {
			fmt.Fprintln(w, style.Yellow(termtext.Line("Warning: "+fault.String()+".")))
		} else {
			fmt.Fprintln(w, style.Red(termtext.Line("  "+fault.String()+".")))
		}
	}
	_, err := io.WriteString(w, Warning(style, v)+FailedChecks(style, v.FailedChecks)+needsInit(style, v))
	return err
}

// Warning is a line that says what the next apply destroys, replaces or creates again, or "".
func Warning(style termtext.Style, v *verify.Verdict) string {
	subjects := map[tfplan.Kind][]string{}
	for _, f := range v.Findings {
		if !f.Warning {
			continue
		}
		name := subject(f.Change)
		if f.Object != "" {
			name += " (" + f.Object + ")"
		}
		subjects[f.Kind] = append(subjects[f.Kind], name)
	}
	var clauses []string
	for _, harm := range []struct {
		kind   tfplan.Kind
		phrase string
	}{
		{tfplan.KindDestroy, "destroys %s"}, {tfplan.KindReplace, "replaces %s"},
		{tfplan.KindCreate, "creates %s again"}, {tfplan.KindImport, "imports %s again"},
	} {
		if names := subjects[harm.kind]; len(names) > 0 {
			clauses = append(clauses, fmt.Sprintf(harm.phrase, termtext.Some(names, mostNamed)))
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	return style.Yellow(termtext.Line("Warning: the next apply "+strings.Join(clauses, ", and ")+". Do not apply unless you mean that.")) + "\n"
}
