package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/scriptrun"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
)

// scriptReport is the JSON of a run, from which its Markdown is made too.
type scriptReport struct {
	Written      bool                `json:"written"`
	Verdict      verify.Level        `json:"verdict,omitempty"`
	Transactions []string            `json:"transactions"`
	Migrations   []*scriptedFile     `json:"migrations"`
	States       []*scriptedState    `json:"states"`
	Copies       []migrationDocument `json:"backend_migrations"`
	Files        []fileDocument      `json:"files"`
	Notes        []string            `json:"notes"`

	// recovered covers a transaction that an earlier, interrupted run began, whose plans are not in States.
	recovered []verify.Level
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

// stateName is how a script's state is called in its output.
func stateName(dir, workspace string) string {
	name := dir
	if name == "." {
		name = "This directory"
	}
	if workspace != backend.DefaultWorkspace {
		name += ", workspace " + workspace
	}
	return name
}

func (s *scriptedState) name() string { return termtext.Line(stateName(s.Dir, s.Workspace)) }

// reviewed adds a group's states, however far their review came.
func (r *scriptReport) reviewed(w *write, g *scriptrun.Group) {
	for _, state := range g.States {
		side := state.Side
		entry := &scriptedState{Dir: state.Dir, Workspace: state.Workspace, sideDocument: sideDocumentOf(w.Write, side)}
		if side.Candidate != nil {
			entry.header = pipeline.HeaderChange(side)
		}
		if side.Verdict != nil {
			entry.Waiver = side.Verdict.Waiver()
		}
		r.States = append(r.States, entry)
		r.Files = append(r.Files, fileDocuments(side)...)
	}
	r.Notes = append(r.Notes, w.Notes...)
}

// levels are the verdicts on all that the run has reviewed.
func (r *scriptReport) levels() (levels []verify.Level) {
	levels = slices.Clone(r.recovered)
	for _, s := range r.States {
		levels = append(levels, cmp.Or(s.Verdict, verify.NotVerified))
	}
	for _, copied := range r.Copies {
		levels = append(levels, cmp.Or(copied.Verdict, verify.NotVerified))
	}
	return levels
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
	r.Copies = append(r.Copies, document)
	r.Written = r.Written || document.Written
}

// explain says which files stay applied, when a backend migration has split the run.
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
	if levels := r.levels(); len(levels) > 0 {
		r.Verdict = verify.Worst(levels...)
	}
	if c.f.flags.json {
		return c.f.result(r)
	} else if !c.f.flags.markdown || is[*cmdline.UsageError](failure) {
		return nil
	}
	var outcome strings.Builder
	if failure != nil {
		fmt.Fprintln(&outcome, "Error:", termtext.Text(c.f.report(ctx, failure)))
	}
	r.outcome(&outcome)
	var changes strings.Builder
	for _, s := range r.States {
		if s.header != "" {
			fmt.Fprintf(&changes, "%s (%s): %s; %s.\n", s.name(), termtext.Line(termtext.RelativePaths(s.Location)), s.Changes.Summary(), termtext.Line(s.header))
			_ = s.Changes.Text(&changes, termtext.Style{}, preview.Brief) // A Builder never fails.
		}
	}
	c.f.progress.Stop()
	const advice = "`tfsurgeon run --json` has everything."
	// Together under the 65,536 characters that GitHub allows a comment.
	_, err := fmt.Fprintf(c.f.out, "**State migrations:** %s\n%s%s", r.headline(failure != nil),
		termtext.CodeBlock("text", termtext.RelativePaths(outcome.String()), 20000, advice), termtext.CodeBlock("diff", changes.String(), 38000, advice))
	return err
}

func (r *scriptReport) headline(failed bool) string {
	files := termtext.Count(len(r.Migrations), "file")
	proof := planreport.Level(verify.Worst(r.levels()...))
	switch {
	case failed:
		return "failed."
	case len(r.Migrations) == 0:
		return "none is pending."
	case r.Migrations[0].Applied:
		return files + " applied. " + proof + "."
	}
	return files + " to apply. " + proof + ". Nothing was written."
}

func (r *scriptReport) outcome(w io.Writer) {
	for _, m := range r.Migrations {
		standing := "pending"
		if m.Applied {
			standing = "applied"
		}
		fmt.Fprintln(w, termtext.Line(fmt.Sprintf("%s (%s %s): %s", m.File, m.Type, m.Name, standing)))
	}
	for _, s := range r.States {
		if s.Verification != nil {
			fmt.Fprintf(w, "%s: ", s.name())
			_ = planreport.Verdict(w, termtext.Style{}, s.Verification) // The caller's Builder never fails.
		}
	}
	for _, copied := range r.Copies {
		for _, s := range copied.States {
			fmt.Fprintln(w, termtext.Line(fmt.Sprintf("%s -> %s: %s", s.Source, s.Destination, s.Action)))
		}
	}
	for _, file := range r.Files {
		fmt.Fprintln(w, termtext.Line(file.Path+" ("+file.Action+")"))
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, termtext.Text(note))
	}
	for _, id := range r.Transactions {
		fmt.Fprintln(w, "To take it back: tfsurgeon undo", id)
	}
}
