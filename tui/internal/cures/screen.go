package cures

import (
	"context"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

type screen struct {
	*Doctor
	examined    *stage.Stage
	examination *ui.Job // nil unless one is running
	complete    bool    // the last one reached its end
	listed      []doctor.Finding
	picks       picks
	summary     string
	codeWidth   int

	cursor  ui.Cursor
	detail  ui.Pager
	reading bool // the keys scroll the detail
}

func open(d *Doctor) {
	s := &screen{Doctor: d}
	d.host.Open(s)
	s.examine()
}

var (
	chooseKey  = ui.Key("choose", "enter", "space")
	tickKey    = ui.Key("tick", "space", "enter")
	allKey     = ui.Key("tick all", "a")
	repairKey  = ui.Key("repair", "c")
	detailKey  = ui.Key("details", "tab")
	examineKey = ui.Key("reload", "r")
)

func (s *screen) examine() {
	s.Close()
	current := s.host.Stage()
	s.examined = current
	s.listed = nil
	s.picks = picks{}
	s.complete = false
	s.reading = false
	s.examination = s.host.Start("Examining", func(ctx context.Context, job *ui.Job) (func(), error) {
		sess := current.Session.Fork(job.Listener())
		defer sess.Close()
		sess.Protect(current.Target, current.Base)
		findings, err := examine(ctx, current, sess, repair.Examination{Restorable: true})
		picks := newPicks(findings)
		return func() {
			if s.examination != job {
				return
			}
			s.examination = nil
			if err == nil {
				s.listed = findings
				s.picks = picks
				s.complete = true
				s.cursor = ui.Cursor{}
				s.detail = ui.Pager{}
				s.summarize()
			}
		}, err
	})
}

// reload also renews the tree's marks, since the journal can change while the state does not.
func (s *screen) reload(then func()) {
	before := s.host.Stage()
	s.host.Restage("Reading", func(ctx context.Context, old *stage.Stage) (*stage.Stage, error) { return old.Reload(ctx) }, func() {
		if s.host.Stage().Base == before.Base {
			s.examine()
			s.refresh()
		}
		then()
	})
}

func (s *screen) StageChanged() {
	if s.host.Stage().Base != s.examined.Base {
		s.examine()
	}
}

func (s *screen) Close() {
	if s.examination != nil {
		s.examination.Cancel()
	}
}

func (s *screen) Title() string { return "Doctor" }

// current is the zero Finding, which has no cure, if there are none.
func (s *screen) current() doctor.Finding {
	if len(s.listed) == 0 {
		return doctor.Finding{}
	}
	return s.listed[s.cursor.Index]
}

func (s *screen) Keys() (keys []key.Binding) {
	if !s.host.ReadOnly && len(s.picks.ticks)+len(s.picks.answers) > 0 {
		if cure := class(s.current()); cure == doctor.Safe {
			keys = append(keys, tickKey)
		} else if cure == doctor.Choice {
			keys = append(keys, chooseKey)
		}
		keys = append(keys, repairKey)
		if len(s.picks.ticks) > 1 {
			keys = append(keys, allKey)
		}
	}
	if len(s.listed) > 0 {
		keys = append(keys, detailKey)
	}
	return append(keys, ui.Back, examineKey)
}

func (s *screen) Update(msg tea.Msg) tea.Cmd {
	if _, click := msg.(tea.MouseClickMsg); click {
		s.reading = false
	}
	switch before := s.cursor.Index; {
	case s.reading && ui.Pressed(msg, ui.Back), len(s.listed) > 0 && ui.Pressed(msg, detailKey):
		s.reading = !s.reading
	case ui.Pressed(msg, ui.Back):
		s.host.Close(s)
	case ui.Pressed(msg, examineKey):
		s.reload(func() {})
	case s.reading && s.detail.Update(msg):
	case s.cursor.Update(msg, len(s.listed)):
		if s.cursor.Index != before {
			s.detail = ui.Pager{}
		}
	case len(s.listed) == 0 || !ui.Pressed(msg, tickKey, allKey, repairKey):
	case s.host.ReadOnly:
		s.host.Refuse("Nothing is repaired under --read-only.")
	case ui.Pressed(msg, allKey):
		s.picks.tickAll()
		s.summarize()
	case ui.Pressed(msg, repairKey):
		s.repair()
	default:
		s.pick(s.current())
	}
	return nil
}

func (s *screen) pick(f doctor.Finding) {
	switch picks, it := s.picks, subjectOf(f); class(f) {
	case doctor.Safe:
		picks.ticks[it] = !picks.ticks[it]
		s.summarize()
	case doctor.Choice:
		title, text, choices := question(f)
		s.host.Choose(title, text, choices, func(i int) {
			if i >= 0 {
				picks.answers[it] = answer(f, i)
				s.summarize()
			}
		})
	case doctor.Manual:
		s.host.Refuse("This has no automatic cure; its advice is below the list.")
	}
}
