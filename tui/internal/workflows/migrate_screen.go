package workflows

import (
	"context"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// migrationScreen stands in for the review, since a migration is several transactions on several states.
// One job carries it from the check to the end, and waits in between for the user's yes.
type migrationScreen struct {
	host    *ui.Host
	copying *copying
	job     *ui.Job
	phase   migrationPhase
	// question is what "Write this?" shows, and approved is closed on a yes.
	question string
	approved chan struct{}
	pager    ui.Pager
	width    int
}

type migrationPhase int

const (
	checking migrationPhase = iota
	awaitingYes
	running
	stopped
	finished
)

var commitKey = ui.Key("commit", "c")

func openMigration(host *ui.Host, m migrating) {
	s := &migrationScreen{host: host, copying: newCopying(host.Stage(), m), approved: make(chan struct{}), width: 80}
	host.Open(s)
	s.job = host.Start("Checking", s.work)
}

func (s *migrationScreen) work(ctx context.Context, job *ui.Job) (func(), error) {
	c := s.copying
	c.job = job
	defer c.sess.Close()
	err := s.migrate(ctx, job)
	if err != nil {
		c.story.Fail(ctx, c.sess, err)
	}
	wrote := c.migration != nil && len(c.transactions()) > 0
	return func() {
		s.enter(finished)
		if err != nil {
			s.enter(stopped)
		}
		if wrote {
			s.host.Restage("Reading", func(ctx context.Context, old *stage.Stage) (*stage.Stage, error) { return old.Reload(ctx) }, nil)
		}
	}, nil
}

func (s *migrationScreen) migrate(ctx context.Context, job *ui.Job) error {
	c := s.copying
	if err := c.check(ctx); err != nil {
		return err
	}
	// With nothing to copy, a run still closes the record of one that was interrupted.
	if c.migration.Changes() {
		question := c.question()
		job.Post(func() {
			s.question = question
			s.enter(awaitingYes)
		})
		select {
		case <-s.approved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	c.story.Mark()
	err := c.run(ctx)
	for _, id := range c.transactions() {
		s.host.Committed(id, nil)
	}
	return err
}

// question repeats each destination and its verdict, which may have scrolled out of sight.
func (c *copying) question() string {
	var lines []string
	for _, step := range c.migration.Steps {
		if step.Action == statecopy.NoState {
			continue
		}
		place := termtext.Line(c.sess.ShortPath(step.Destination.Store.Location()))
		lines = append(lines, fmt.Sprintf("%s: %s. %s", place, step.Action, planreport.Headline(ui.Colours, step.Before)))
		if c.migration.Retires(step) {
			lines = append(lines, ui.Yellow.Render("  Its source is retired."))
		}
	}
	if config := c.migration.Config; config != nil {
		lines = append(lines, termtext.Line(c.sess.ShortPath(config.Path))+" is changed.")
	}
	return strings.Join(lines, "\n")
}

// enter shows the job on the status line only while it is at work.
func (s *migrationScreen) enter(phase migrationPhase) {
	s.phase = phase
	s.job.Label = ""
	s.job.Detail = ""
	if phase == running {
		s.job.Label = "Migrating"
	}
	story := &s.copying.story
	mark := story.LastMark()
	s.pager.SetText(story.String())
	s.pager.ScrollTo(mark, s.width)
}

func (s *migrationScreen) Title() string { return "Migrate" }
func (s *migrationScreen) Close()        { s.job.Cancel() }

func (s *migrationScreen) Unsaved() string {
	switch s.phase {
	case awaitingYes:
		return "the migration under review"
	case running:
		return "the rest of the migration, which repeating it finishes"
	}
	return ""
}

func (s *migrationScreen) Keys() []key.Binding {
	switch s.phase {
	case checking, running:
		return []key.Binding{ui.Cancel}
	case awaitingYes:
		return []key.Binding{commitKey, ui.Back}
	}
	return []key.Binding{ui.Back}
}

func (s *migrationScreen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case s.pager.Update(msg):
	case ui.Pressed(msg, commitKey) && s.phase == awaitingYes:
		s.host.Confirm("Write this?", s.question, func() {
			s.enter(running)
			close(s.approved)
		})
	case !ui.Pressed(msg, ui.Back):
	case s.phase == checking || s.phase == running:
		s.job.Cancel()
	case s.phase == finished:
		s.host.Home()
	default:
		s.host.Close(s)
	}
	return nil
}

func (s *migrationScreen) View(width, height int) string {
	s.width = width
	s.pager.SetText(s.copying.story.String())
	return s.pager.View(width, height)
}
