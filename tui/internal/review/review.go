// Package review is the way of every write from the TUI: show the change, verify it, ask, and only then lock and commit.
package review

import (
	"context"
	"errors"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Request is a write to review. Its functions run in a Job.
type Request struct {
	Title string
	// Command follows "tfsurgeon tui:" in the journal and the lock. It must hold no secret.
	Command string
	// Targets, unless nil, finds the states to write in place of the open one.
	Targets func(context.Context, *session.Session) ([]locate.Target, error)
	// Propose is called again for each new try. What it prints to w.Screen() shows at once.
	Propose func(ctx context.Context, job *ui.Job, s *stage.Stage, w *pipeline.Write) error
	// Staged means that the write carries out the Stage's steps. Any other has them replayed afterwards.
	Staged bool
	// Changed, unless nil, is called in place of another try when the state has changed meanwhile.
	// For a Staged write that is only if there are conflicts.
	Changed func()
	// Conclude, unless nil, follows a write or the finding that there is nothing to write. What it prints to the Write's screen is shown.
	Conclude func()
	// FollowsPolicy means that Propose reads the Write's policy, so that another one needs another try.
	FollowsPolicy bool
	// Settings are those of the form below the review, which hints may name.
	Settings []hint.Setting
	// Actions are further keys. They get no Selection.
	Actions []ui.Action
}

type phase int

const (
	failed phase = iota
	working
	unchanged
	shown
	refused
	allowed
)

type screen struct {
	host    *ui.Host
	request Request
	judging judging
	try     *try
	job     *ui.Job
	phase   phase
	pager   ui.Pager
	width   int
	closed  bool
}

// Open shows the change that request proposes. The result is for Host.Close.
func Open(host *ui.Host, request Request) ui.Screen {
	s := &screen{host: host, request: request, width: 80}
	host.Open(s)
	s.prepare(nil)
	return s
}

var (
	verifyKey = ui.Key("verify", "v")
	commitKey = ui.Key("commit", "c")
	retryKey  = ui.Key("try again", "r")
	policyKey = ui.Key("policy", "p")
)

func (s *screen) Title() string {
	if s.judging.name != "" {
		return s.request.Title + " (verify: " + s.judging.name + ")"
	}
	return s.request.Title
}

func (s *screen) Keys() []key.Binding {
	keys := map[phase][]key.Binding{
		shown: {verifyKey, commitKey, policyKey}, refused: {retryKey, policyKey}, allowed: {commitKey, retryKey, policyKey}, failed: {retryKey, policyKey},
	}[s.phase]
	if s.phase == working {
		return []key.Binding{ui.Cancel}
	}
	if s.host.ReadOnly {
		keys = slices.DeleteFunc(keys, func(b key.Binding) bool { return b.Help() == commitKey.Help() })
	}
	for _, action := range s.request.Actions {
		keys = append(keys, action.Binding)
	}
	return append(keys, ui.Back)
}

func (s *screen) Unsaved() string {
	if s.request.Staged || s.phase == failed || s.phase == unchanged {
		return ""
	}
	return "the change under review"
}

func (s *screen) View(width, height int) string {
	s.width = width
	s.pager.SetText(s.try.story.String())
	return s.pager.View(width, height)
}

func (s *screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case s.pager.Update(msg):
	case s.phase == working:
		if ui.Pressed(msg, ui.Cancel) {
			s.job.Cancel()
		}
	case ui.Pressed(msg, ui.Back):
		s.host.Close(s)
	case ui.Pressed(msg, verifyKey) && s.phase == shown:
		s.verify(nil)
	case ui.Pressed(msg, verifyKey, retryKey): // The configuration may have been edited, so nothing is kept.
		s.prepare(func() { s.verify(nil) })
	case ui.Pressed(msg, commitKey):
		s.commit()
	case ui.Pressed(msg, policyKey):
		s.choosePolicy()
	default:
		if i := slices.IndexFunc(s.request.Actions, func(a ui.Action) bool { return ui.Pressed(msg, a.Binding) }); i >= 0 {
			s.request.Actions[i].Run(ui.Selection{})
		}
	}
	return nil
}

func (s *screen) Close() {
	s.closed = true
	s.job.Cancel()
	s.discard()
}

func (s *screen) discard() {
	if ended := s.try; ended != nil {
		s.host.Start("", func(context.Context, *ui.Job) (func(), error) { ended.close(); return nil, nil })
	}
}

// run does one step of the try. A failure becomes part of its story, and then gets the step's outcome.
func (s *screen) run(label string, step func(context.Context) (phase, error), then func(error)) {
	t := s.try
	from := len(s.try.story.String())
	s.phase = working
	s.job = s.host.Start(label, func(ctx context.Context, job *ui.Job) (func(), error) {
		reached, err := t.run(ctx, job, step)
		var changed string
		if errors.Is(err, backend.ErrChanged) && !t.mayHaveWritten() {
			changed = t.sess.ShortPaths(t.sess.Describe(ctx, err))
		}
		return func() {
			if s.closed {
				return
			}
			s.phase = reached
			s.pager.SetText(t.story.String())
			if from > 0 || err != nil {
				s.pager.ScrollTo(t.story.LastMark(), s.width)
			}
			if changed != "" {
				s.follow(changed)
			} else {
				then(err)
			}
		}, nil
	})
}

func (s *screen) prepare(then func()) { s.prepareAfter("", then) }

func (s *screen) prepareAfter(preface string, then func()) {
	s.discard()
	t := newTry(s.host.Stage(), s.request, s.judging)
	s.try = t
	s.pager = ui.Pager{}
	t.preface = preface
	s.run("Preparing", t.prepare, func(error) {
		if s.phase == shown && then != nil {
			then()
		}
	})
}

func (s *screen) verify(then func()) {
	s.run("Verifying", s.try.verify, func(error) {
		// A question must not cover another, and take the "y" that was meant for that.
		if screens := s.host.Screens(); s.phase == allowed && then != nil && screens[len(screens)-1] == ui.Screen(s) {
			then()
		}
	})
}
