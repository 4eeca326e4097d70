package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/script"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
)

// scriptReport is the JSON of a run, from which its Markdown is made too.
type scriptReport struct {
	Written      bool                `json:"written"`
	Transactions []string            `json:"transactions"`
	Migrations   []*scriptedFile     `json:"migrations"`
	States       []*scriptedState    `json:"states"`
	Copies       []migrationDocument `json:"backend_migrations"`
	Files        []fileDocument      `json:"files"`
	Notes        []string            `json:"notes"`

	// unverified covers a transaction that an earlier, interrupted run began, whose plans are not in States.
	unverified bool
}

type scriptedFile struct {
	File    string      `json:"file"`
	Type    script.Type `json:"type"`
	Name    string      `json:"name"`
	Applied bool        `json:"applied"`
}

type scriptedState struct {
	Dir       string `json:"dir"`
	Workspace string `json:"workspace"`
	sideDocument
	Waiver string `json:"waiver,omitempty"`

	header string
}

func (s *scriptedState) name() string {
	name := s.Dir
	if name == "." {
		name = "This directory"
	}
	if s.Workspace != backend.DefaultWorkspace {
		name += ", workspace " + s.Workspace
	}
	return render.Line(name)
}

func (s *scriptedState) summary(style render.Style, location string) string {
	return fmt.Sprintf("%s %s; %s.", style.Bold(s.name()+" ("+render.Line(location)+"):"), s.Changes.Summary(), render.Line(s.header))
}

func (s *scriptedState) verdict(w io.Writer, style render.Style) error {
	fmt.Fprintf(w, "%s: ", s.name())
	if s.Waiver == "" || s.Verification.Outcome != verify.Passed {
		return render.Verdict(w, style, s.Verification)
	}
	fmt.Fprintln(w, style.Yellow("Accepted, but not verified: "+render.Line(s.Waiver)+"."))
	return render.Plan(w, style, s.Verification)
}

func (r *scriptReport) expect(scripts []*script.Script) {
	for _, s := range scripts {
		r.Migrations = append(r.Migrations, &scriptedFile{File: s.Key, Type: s.Type, Name: s.Name})
	}
}

func (r *scriptReport) applied(scripts []*script.Script) {
	for _, m := range r.Migrations {
		m.Applied = m.Applied || slices.ContainsFunc(scripts, func(s *script.Script) bool { return s.Key == m.File })
	}
}

func (r *scriptReport) copied(document migrationDocument) {
	r.Copies, r.Written = append(r.Copies, document), r.Written || document.Written
}

// explain keeps "nothing was written" from being taken for the whole run, when a backend migration has split it.
func (r *scriptReport) explain(err error) error {
	var applied []string
	for _, m := range r.Migrations {
		if m.Applied {
			applied = append(applied, m.File)
		}
	}
	if len(applied) == 0 || len(applied) == len(r.Migrations) {
		return err
	}
	return fmt.Errorf("%w\nThat concerns only the later files. These stay applied: %s", err, strings.Join(applied, ", "))
}

func (c *scriptCommand) printReport(ctx context.Context, failure error) error {
	r := c.report
	if c.f.flags.json {
		return c.f.result(r)
	} else if !c.f.flags.markdown || is[*usageError](failure) {
		return nil
	}
	var outcome strings.Builder
	if failure != nil {
		fmt.Fprintln(&outcome, "Error:", render.Text(c.f.describe(ctx, failure)))
	}
	r.outcome(&outcome)
	var changes strings.Builder
	for _, s := range r.States {
		if s.header != "" {
			fmt.Fprintln(&changes, s.summary(render.Style{}, render.RelativePaths(s.Location)))
			_ = s.Changes.Text(&changes, render.Style{}, preview.Brief) // A Builder never fails.
		}
	}
	c.f.progress.Stop()
	const advice = "`tfsurgeon run --json` has everything."
	// Together under the 65,536 characters that GitHub allows a comment.
	_, err := fmt.Fprintf(c.f.out, "**State migrations:** %s\n%s%s", r.headline(failure != nil),
		render.CodeBlock("text", render.RelativePaths(outcome.String()), 20000, advice), render.CodeBlock("diff", changes.String(), 38000, advice))
	return err
}

func (r *scriptReport) headline(failed bool) string {
	files := render.Count(len(r.Migrations), "file")
	proof := "verified by plan"
	if r.unverified || slices.ContainsFunc(r.States, func(s *scriptedState) bool { return !s.Verified }) ||
		slices.ContainsFunc(r.Copies, func(d migrationDocument) bool {
			return slices.ContainsFunc(d.States, func(s migratedDocument) bool { return s.Before == nil || s.Before.Outcome != verify.Passed })
		}) {
		proof = "not all verified"
	}
	switch {
	case failed:
		return "failed."
	case len(r.Migrations) == 0:
		return "none is pending."
	case r.Migrations[0].Applied:
		return files + " applied, " + proof + "."
	}
	return files + " to apply, " + proof + ". " + nothingWritten
}

func (r *scriptReport) outcome(w io.Writer) {
	for _, m := range r.Migrations {
		standing := "pending"
		if m.Applied {
			standing = "applied"
		}
		fmt.Fprintln(w, render.Line(fmt.Sprintf("%s (%s %s): %s", m.File, m.Type, m.Name, standing)))
	}
	for _, s := range r.States {
		if s.Verification != nil {
			_ = s.verdict(w, render.Style{}) // The caller's Builder never fails.
		}
	}
	for _, copied := range r.Copies {
		for _, s := range copied.States {
			fmt.Fprintln(w, render.Line(fmt.Sprintf("%s -> %s: %s", s.Source, s.Destination, s.Action)))
		}
	}
	for _, file := range r.Files {
		fmt.Fprintln(w, render.Line(file.Path+" ("+file.Action+")"))
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, render.Text(note))
	}
	for _, id := range r.Transactions {
		fmt.Fprintln(w, "To take it back: tfsurgeon undo", id)
	}
}
