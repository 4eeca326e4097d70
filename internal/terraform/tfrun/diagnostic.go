package tfrun

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Error is a run that failed.
type Error struct {
	Tool        string // "Terraform" or "OpenTofu"
	Command     string // such as "init" or "plan"
	Diagnostics []tfplan.Diagnostic
	// Logged has the errors of objects in the order they happened. Unlike Diagnostics, equal ones are not merged.
	Logged    []tfplan.Diagnostic
	Generated []byte // configuration generated before the failure
	Crashed   bool   // a provider, or the tool itself, died
	Stack     string // its stack trace, if it left one
}

// Errors returns the diagnostics that are not warnings.
func (e *Error) Errors() []tfplan.Diagnostic {
	return slices.DeleteFunc(slices.Clone(e.Diagnostics), func(d tfplan.Diagnostic) bool { return d.Severity != tfplan.SeverityError })
}

// Blames finds what the errors are about in the state that was planned. Terraform merges equal errors, and only its log has each object's.
func (e *Error) Blames(state *statefile.State) []tfplan.Blame {
	logged := slices.DeleteFunc(slices.Clone(e.Logged), func(d tfplan.Diagnostic) bool { return !failsToRead(d) })
	return tfplan.Blames(slices.Concat(e.Errors(), logged), state)
}

// failsToRead is false of an error that the configuration causes, such as that of prevent_destroy.
func failsToRead(d tfplan.Diagnostic) bool {
	return errtext.NoAnswer(d.Summary) || errtext.NotAdmitted(d.Summary) || errtext.RefusesState(d.Summary)
}

func (e *Error) Error() string {
	const most = 10
	errs := e.Errors()
	lines := []string{fmt.Sprintf("%s %s failed in the scratch copy:", e.Tool, e.Command)}
	for _, d := range errs[:min(most, len(errs))] {
		lines = append(lines, d.String())
	}
	if len(errs) > most {
		lines = append(lines, fmt.Sprintf("and %d more errors", len(errs)-most))
	}
	if e.Crashed {
		lines = append(lines, strings.TrimSpace("A provider or "+e.Tool+" itself crashed. "+e.Panic()))
	}
	return strings.Join(lines, "\n")
}

// Hint implements hint.Hinter.
func (e *Error) Hint(frontend hint.Frontend) string {
	if !slices.ContainsFunc(e.Errors(), lacksVariable) {
		return ""
	}
	return hint.Sprintf(frontend, "Give the missing variables with %s, %s or TF_VAR_NAME.", hint.Var, hint.VarFile)
}

func lacksVariable(d tfplan.Diagnostic) bool {
	return errtext.LacksVariable(d.Summary + "\n" + d.Detail)
}

func fromJSON(d tfjson.Diagnostic) tfplan.Diagnostic {
	return tfplan.Diagnostic{Severity: d.Severity, Summary: d.Summary, Detail: d.Detail, Address: d.Address, Range: d.Range}
}

// localise rewrites the scratch copy's names into the user's.
func (s *scratch) localise(diags []tfplan.Diagnostic) {
	pairs := []string{s.dir, s.userDir, s.mirror.base, ""}
	for name, alias := range s.aliases {
		pairs = append(pairs, filepath.Join(s.base, name), alias, name, alias)
	}
	names := strings.NewReplacer(pairs...)
	for i := range diags {
		d := &diags[i]
		d.Summary = names.Replace(d.Summary)
		d.Detail = names.Replace(d.Detail)
		if d.Range == nil {
			continue
		}
		file := names.Replace(d.Range.Filename)
		if rel, err := filepath.Rel(s.userDir, file); err == nil {
			file = rel
		}
		d.Range.Filename = filepath.ToSlash(file)
	}
}

var (
	colour      = lazy.Regexp(`\x1b\[[0-9;]*m`)
	frame       = lazy.Regexp(`(?m)^[╷│╵] ?`)
	heading     = lazy.Regexp(`(?m)^(Error|Warning): `)
	snippet     = lazy.Regexp(`(?m)^  (?:with (.+),\n  )?on (.+) line (\d+)[,:]`)
	planDivider = lazy.Regexp(`(?m)^(-{20,}|─{20,}|Refreshing Terraform state|An execution plan has|Terraform (used the selected|will perform))`)
	crashStart  = lazy.Regexp(`(?m)^(Stack trace from the |!+ (TERRAFORM|OPENTOFU) CRASH|panic: |fatal error: )`)
	panicLine   = lazy.Regexp(`(?m)^(panic|fatal error): .*`)
	vertexError = lazy.Regexp(`(?m)vertex ("(?:[^"\\]|\\.)*") error: (.*)$`)
)

func stripColour(text string) string {
	return frame().ReplaceAllString(colour().ReplaceAllString(text, ""), "")
}

func splitCrash(stderr string) (before, stack string) {
	if at := crashStart().FindStringIndex(stderr); at != nil {
		return stderr[:at[0]], strings.TrimSpace(stderr[at[0]:])
	}
	return stderr, ""
}

// parseTextDiagnostics serves the commands and versions that have no JSON output.
func parseTextDiagnostics(text string) []tfplan.Diagnostic {
	var diags []tfplan.Diagnostic
	headings := heading().FindAllStringSubmatchIndex(text, -1)
	for i, at := range headings {
		end := len(text)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		d := parseTextDiagnostic(planDivider().Split(text[at[1]:end], 2)[0])
		d.Severity = tfplan.Severity(strings.ToLower(text[at[2]:at[3]]))
		diags = append(diags, d)
	}
	return diags
}

func parseTextDiagnostic(text string) tfplan.Diagnostic {
	summary, body, _ := strings.Cut(text, "\n")
	d := tfplan.Diagnostic{Summary: strings.TrimSpace(summary)}
	var detail []string
	for paragraph := range strings.SplitSeq(body, "\n\n") {
		if m := snippet().FindStringSubmatch(paragraph); m != nil {
			line, _ := strconv.Atoi(m[3])
			d.Address = m[1]
			d.Range = &tfjson.Range{Filename: m[2], Start: tfjson.Pos{Line: line}, End: tfjson.Pos{Line: line}}
		} else if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			detail = append(detail, paragraph)
		}
	}
	d.Detail = strings.Join(detail, "\n\n")
	return d
}

// CrashedAt is the first object whose provider died under it, or "". Only a
// run that takes one object at a time makes that the object at fault.
func (e *Error) CrashedAt() string {
	if i := slices.IndexFunc(e.Logged, tfplan.Diagnostic.LostProvider); i >= 0 {
		return e.Logged[i].Address
	}
	return ""
}

// Panic is the line with which a crash began, or "".
func (e *Error) Panic() string { return panicLine().FindString(e.Stack) }

// recoverAddresses names the object behind errors that come without one, as
// import errors do, from the log's `vertex "ADDRESS" error: MESSAGE` lines, and returns those.
func recoverAddresses(diags []tfplan.Diagnostic, log string) (logged []tfplan.Diagnostic) {
	type vertex struct{ address, message string }
	var failed []vertex
	for _, m := range vertexError().FindAllStringSubmatch(log, -1) {
		name, err := strconv.Unquote(m[1])
		name, _, _ = strings.Cut(name, " (import id ")
		name = blocklessSuffix().ReplaceAllString(name, "")
		if v := (vertex{strings.TrimPrefix(name, "import "), strings.TrimSpace(m[2])}); err == nil && isObjectVertex(name) && !slices.Contains(failed, v) {
			failed = append(failed, v)
			logged = append(logged, tfplan.Diagnostic{Severity: tfplan.SeverityError, Summary: v.message, Address: v.address})
		}
	}
	// Several objects may fail with one message, so each line is used once,
	// and first by a diagnostic that is surely its own.
	claim := func(matches func(tfplan.Diagnostic, vertex) bool) {
		for i, d := range diags {
			at := slices.IndexFunc(failed, func(v vertex) bool {
				summary, _, _ := strings.Cut(d.Summary, "\n")
				return d.Severity == tfplan.SeverityError && strings.HasPrefix(v.message, strings.TrimSpace(summary)) && matches(d, v)
			})
			if at >= 0 {
				diags[i].Address = failed[at].address
				failed = slices.Delete(failed, at, at+1)
			}
		}
	}
	claim(func(d tfplan.Diagnostic, v vertex) bool { return d.Address == v.address })
	claim(func(d tfplan.Diagnostic, v vertex) bool {
		return d.Address == "" && (strings.Contains(d.Detail, strconv.Quote(v.address)) || strings.Contains(d.Detail, `"`+v.address+`"`))
	})
	claim(func(d tfplan.Diagnostic, _ vertex) bool { return d.Address == "" && d.Range == nil })
	return logged
}

// blocklessSuffix ends the vertex of an object that no block describes, whose errors therefore have no address.
var blocklessSuffix = lazy.Regexp(` \((orphan|deposed \w+)\)$`)

var otherVertex = lazy.Regexp(`\)$|^(module\.[^.]+\.)*(provider\[|var\.|local\.|output\.)|^root$`)

func isObjectVertex(name string) bool { return !otherVertex().MatchString(name) }
