package workflows

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// suggestions is the screen on which inferred moves are ticked.
type suggestions struct {
	host    *ui.Host
	command string
	job     *ui.Job
	found   *inference // nil while the job runs
	rows    []suggestion
	cursor  ui.Cursor
	pager   ui.Pager // for the account, when there are no rows
}

type suggestion struct {
	moves.Suggestion
	ticked bool
}

func openSuggestions(host *ui.Host, form *ui.Form, request movefinder.Request) {
	l := &suggestions{host: host, command: "mv --infer" + form.Switches()}
	s := host.Stage()
	settings := form.Settings()
	host.Open(l)
	l.job = host.Start("Inferring moves", func(ctx context.Context, job *ui.Job) (func(), error) {
		sess := s.Fork(job.Listener(), settings...)
		defer sess.Close()
		found, err := infer(ctx, job, sess, s.Target, request)
		switch {
		case ctx.Err() != nil:
			return func() { host.Close(l) }, nil
		case err != nil:
			// Only this session knows every secret that its plans have met.
			return func() { host.Close(l) }, errors.New(sess.Describe(ctx, err))
		}
		return func() { l.fill(found) }, nil
	})
}

// fill ticks what the command would move.
func (l *suggestions) fill(found *inference) {
	l.found = found
	l.pager.SetText("The plan shows no move to make.\n\n" + found.account)
	for _, s := range moves.Suggestions(found.result) {
		l.rows = append(l.rows, suggestion{Suggestion: s, ticked: s.Proven})
	}
}

var (
	reviewKey  = ui.Key("review", "enter", "c")
	allKey     = ui.Key("all", "*", "a")
	blocksKey  = ui.Key("blocks", "b")
	accountKey = ui.Key("details", "i")
)

func (l *suggestions) Title() string { return "Inferred moves" }
func (l *suggestions) Close()        { l.job.Cancel() }

func (l *suggestions) Keys() []key.Binding {
	switch {
	case l.found == nil:
		return []key.Binding{ui.Cancel}
	case len(l.rows) == 0:
		return []key.Binding{ui.Back}
	}
	return []key.Binding{ui.Tick, reviewKey, allKey, blocksKey, accountKey, ui.Back}
}

func (l *suggestions) ticked() (chosen []moves.Suggestion) {
	for _, row := range l.rows {
		if row.ticked {
			chosen = append(chosen, row.Suggestion)
		}
	}
	return chosen
}

func (l *suggestions) Update(msg tea.Msg) tea.Cmd {
	switch {
	case ui.Pressed(msg, ui.Back):
		l.host.Close(l)
	case len(l.rows) == 0:
		l.pager.Update(msg)
	case ui.Pressed(msg, ui.Tick):
		row := &l.rows[l.cursor.Index]
		row.ticked = !row.ticked
		l.cursor.Index = min(l.cursor.Index+1, len(l.rows)-1)
	case ui.Pressed(msg, allKey):
		tick := len(l.ticked()) < len(l.rows)
		for i := range l.rows {
			l.rows[i].ticked = tick
		}
	case ui.Pressed(msg, accountKey):
		l.host.Tell("Details", l.found.account)
	case ui.Pressed(msg, reviewKey, blocksKey) && len(l.ticked()) == 0:
		l.host.Refuse("Nothing is ticked. Space ticks one move, and * all.")
	case ui.Pressed(msg, reviewKey):
		l.review("")
	case ui.Pressed(msg, blocksKey):
		l.askForBlocksFile()
	default:
		l.cursor.Update(msg, len(l.rows))
	}
	return nil
}

func (l *suggestions) askForBlocksFile() {
	prompt := l.host.Prompt("Save as moved blocks", "moved.tf", func(p *ui.Prompt) {
		name := strings.TrimSpace(p.Input.Value())
		if name == "" {
			l.host.Refuse("Name the file.")
			return
		}
		l.host.Close(p)
		l.review(name)
	})
	prompt.Hint = ui.Dim.Render("A .tf file of the root module, new or to append to. The state stays as it is.")
}

// review is of moved blocks in blocksFile, unless that is "".
func (l *suggestions) review(blocksFile string) {
	command := l.command
	if blocksFile != "" {
		command += " --emit"
	}
	chosen := l.ticked()
	found := l.found
	review.Open(l.host, review.Request{
		Title: "Review inferred moves", Command: command,
		// What was inferred for one state says nothing of the next.
		Changed: func() { l.host.Close(l) },
		Propose: func(ctx context.Context, _ *ui.Job, s *stage.Stage, w *pipeline.Write) error {
			if !bytes.Equal(w.Sides[0].Stored, found.stored) {
				return backend.ErrChanged
			}
			noteStaged(s, w)
			return moves.ProposeChosen(ctx, w, found.result, chosen, blocksFile)
		},
	})
}

func (l *suggestions) View(width, height int) string {
	switch {
	case l.found == nil:
		return "Planning the state, and then each move that fits."
	case len(l.rows) == 0:
		return l.pager.View(width, height)
	}
	heading := l.heading(width)
	// The current row is repeated in full, since the list may have to cut it.
	current := l.rows[l.cursor.Index]
	whole := ui.Wrap(current.Move+"\nEvidence: "+current.Evidence+".", width)
	whole = ui.BelowRule(whole, width, height/3)

	column := 0
	for _, row := range l.rows {
		column = max(column, len(row.Move))
	}
	l.cursor.Top = len(heading)
	rows := l.cursor.Lines(len(l.rows), width, height-len(heading)-len(whole), func(i int) string {
		row := l.rows[i]
		return " " + ui.Box(row.ticked) + " " + ui.Fit(row.Move, column) + "  " + ui.Dim.Render(row.Evidence)
	})
	return strings.Join(slices.Concat(heading, rows, whole), "\n")
}

func (l *suggestions) heading(width int) []string {
	lines := []string{ui.Bold.Render(fmt.Sprintf("%s, %d ticked", termtext.Count(len(l.rows), "move"), len(l.ticked())))}
	destroys := 0
	for _, left := range l.found.result.Unmatched {
		destroys += len(left.Destroys)
	}
	if destroys == 0 {
		return lines
	}
	warning := "Unmatched, and still to be destroyed: " + termtext.Count(destroys, "object") + ". i says why."
	return append(lines, ui.Wrap(ui.Yellow.Render(warning), width)...)
}
