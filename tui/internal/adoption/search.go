package adoption

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/discover"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func askTypes(host *ui.Host, patterns string) {
	host.Prompt("Discover which types?", patterns, func(p *ui.Prompt) {
		host.Close(p)
		startSearch(host, p.Input.Value())
	}).Hint = ui.Dim.Render("Such as aws_iam_* aws_s3_bucket. Leave it empty for every type, which is slow.")
}

// search is the screen of a discovery that is still running.
type search struct {
	host   *ui.Host
	job    *ui.Job
	types  []string
	seen   []string // the types that have had an object so far
	count  int
	closed bool
}

// startSearch ends in the list or else, unless it was cancelled, back at the question.
func startSearch(host *ui.Host, patterns string) {
	s := &search{host: host, types: strings.FieldsFunc(patterns, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })}
	opened := host.Stage()
	host.Open(s)
	s.job = host.Start("Discovering", func(ctx context.Context, job *ui.Job) (func(), error) {
		found, err := s.run(ctx, job, opened)
		cancelled := ctx.Err() != nil
		if cancelled {
			err = nil
		}
		return func() {
			if s.closed {
				return
			}
			host.Close(s)
			switch {
			case cancelled:
				host.Notify("Discovery cancelled.")
			case err != nil:
				askTypes(host, patterns)
			default:
				host.Open(newList(host, found))
			}
		}, err
	})
}

func (s *search) run(ctx context.Context, job *ui.Job, opened *stage.Stage) (*findings, error) {
	var warnings strings.Builder
	sess := opened.Session.Fork(session.Listener{
		Warning:  func(text string) { fmt.Fprintln(&warnings, ui.Yellow.Render("Warning:"), termtext.Text(text)) },
		Progress: func(e tfrun.Event) { job.Post(func() { s.follow(e) }) },
	})
	defer sess.Close()
	sess.Protect(opened.Target, opened.Base)
	discovered, err := discover.Run(ctx, sess, opened.Target, opened.Base, otherstates.Choices{Ask: job.Consent(sess)}, discover.Options{Types: s.types})
	if err != nil {
		return nil, scrubbed(sess.Describe(ctx, err))
	}
	dir, err := sess.Runner(opened.Target).ConfigDir(ctx)
	if err != nil {
		return nil, err
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		return nil, err
	}
	return newFindings(discovered, warnings.String(), config.Root, sess.Scrub), nil
}

// scrubbed is an error without the secrets of the other workspaces, which only the search has read.
type scrubbed string

func (e scrubbed) Error() string { return string(e) }

func (s *search) follow(e tfrun.Event) {
	if e.Phase != tfrun.PhaseList || e.Count == 0 {
		s.job.Detail = planreport.Event(e)
		return
	}
	s.count++
	if !slices.Contains(s.seen, e.Address) {
		s.seen = append(s.seen, e.Address)
	}
}

func (s *search) Title() string       { return "Discover" }
func (s *search) Keys() []key.Binding { return []key.Binding{ui.Cancel} }
func (s *search) Unsaved() string     { return "the discovery that is running" }

func (s *search) Close() {
	s.closed = true
	s.job.Cancel()
}

func (s *search) Update(msg tea.Msg) tea.Cmd {
	if ui.Pressed(msg, ui.Cancel) {
		s.job.Cancel()
	}
	return nil
}

func (s *search) View(width, height int) string {
	what := "every type"
	if len(s.types) > 0 {
		what = termtext.Line(strings.Join(s.types, ", "))
	}
	lines := ui.Wrap("Listing "+what+". Nothing is locked or written.", width)
	if s.count > 0 {
		lines = append(lines, "", termtext.Count(s.count, "object")+" so far, managed or not, of these types:")
	}
	for _, name := range s.seen[max(len(s.seen)-max(height-len(lines), 0), 0):] {
		lines = append(lines, "  "+termtext.Line(name))
	}
	return strings.Join(lines, "\n")
}
