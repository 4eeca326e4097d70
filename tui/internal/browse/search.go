package browse

import (
	"context"
	"fmt"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/match"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// search is a list of hits in the place of the tree.
type search struct {
	input  textinput.Model
	typing bool
	origin *node // where the tree's cursor was

	query match.Query // that the hits are of
	// close holds the addresses and then the values that contain the words, and loose the scattered addresses.
	close, loose []hit
	job          *ui.Job // nil once all are found
	answered     bool    // the hits are of what has been typed
	stopped      bool    // before all were found
	onDone       func()
}

func (f *search) count() int { return len(f.close) + len(f.loose) }

func (f *search) at(i int) hit {
	if i < len(f.close) {
		return f.close[i]
	}
	return f.loose[i-len(f.close)]
}

// Typing implements ui.Typist.
func (s *screen) Typing() bool { return s.search != nil && s.search.typing }

func (s *screen) startSearch() {
	if s.tree.size == 0 {
		return
	}
	origin := s.current()
	s.dropSearch()
	s.search = &search{input: ui.NewInput("/", ""), typing: true, origin: origin}
	s.inDetail = false
	s.cursor.Index = 0
	s.search.input.Placeholder = "an address or a value"
	s.find()
}

func (s *screen) dropSearch() {
	if s.search != nil && s.search.job != nil {
		s.search.job.Cancel()
	}
	s.search = nil
}

// leaveSearch returns to the tree: at the hit if the query was accepted, and otherwise where the search began.
func (s *screen) leaveSearch() {
	if s.search == nil {
		return
	}
	n := s.current()
	if n == nil || s.search.typing {
		n = s.search.origin
	}
	s.dropSearch()
	if n != nil {
		s.show(n)
	}
}

func (s *screen) typeQuery(msg tea.Msg) (cmd tea.Cmd) {
	f := s.search
	before := s.search.input.Value()
	switch {
	case ui.Pressed(msg, ui.Cancel), ui.Pressed(msg, jumpBackKey) && before == "":
		s.leaveSearch()
	case ui.Pressed(msg, enter, otherPane):
		s.acceptQuery()
	case ui.Pressed(msg, ui.WhileTyping):
		s.cursor.Update(msg, f.count())
	default:
		f.input, cmd = f.input.Update(msg)
		if f.input.Value() != before {
			s.find()
		}
	}
	return cmd
}

// acceptQuery holds back the next key until the best hit is known, so that it cannot act on another.
func (s *screen) acceptQuery() {
	f := s.search
	f.typing = false
	if f.job != nil {
		f.job.Blocks = !f.answered || (len(f.close) == 0 && s.cursor.Index == 0)
	}
}

// afterSearch runs once every hit is known.
func (s *screen) afterSearch(run func()) {
	if f := s.search; f != nil && f.job != nil {
		f.onDone = run
		f.job.Blocks = true
		f.job.Label = "Searching"
		return
	}
	run()
}

// find matches the addresses, and then sends the values that match as it comes to them.
func (s *screen) find() {
	f := s.search
	names := s.tree.names
	if f.job != nil {
		f.job.Cancel()
	}
	q := match.Parse(f.input.Value())
	values := &match.Values{Query: q, Secrets: s.stage.Secrets}
	f.answered = false
	f.stopped = false
	f.job = s.host.Start("", func(ctx context.Context, job *ui.Job) (func(), error) {
		ifCurrent := func(change func()) func() {
			return func() {
				if s.search == f && f.job == job {
					change()
					s.settle()
				}
			}
		}
		stop := ifCurrent(func() {
			f.job = nil
			f.onDone = nil
			f.stopped = true
		})
		all := names()
		if err := ctx.Err(); err != nil { // Another key has come already.
			return stop, err
		}
		exact, loose := addressQuery(q).addresses(all)
		job.Post(ifCurrent(func() {
			f.query = q
			f.close = exact
			f.loose = loose
			f.answered = true
			s.cursor.Index = 0
			s.addHits(nil)
		}))
		const interval = 100 * time.Millisecond
		var batch []hit
		var sent time.Time
		for _, entry := range all {
			if ctx.Err() != nil {
				return stop, ctx.Err()
			}
			if value := valueAt(values, entry); value != nil {
				batch = append(batch, hit{entry.node, value})
			}
			if found := batch; found != nil && time.Since(sent) > interval {
				job.Post(ifCurrent(func() { s.addHits(found) }))
				batch = nil
				sent = time.Now()
			}
		}
		return ifCurrent(func() {
			s.addHits(batch)
			f.job = nil
			if f.onDone != nil {
				f.onDone()
			}
		}), nil
	})
}

// addHits keeps the cursor on its hit, once the user has chosen one.
func (s *screen) addHits(hits []hit) {
	f := s.search
	current := s.current()
	chosen := current != nil && s.cursor.Index >= len(f.close) && (s.cursor.Index > 0 || (!f.typing && !f.job.Blocks))
	f.close = append(f.close, hits...)
	if len(hits) > 0 && len(f.loose) > 0 {
		found := map[*node]bool{}
		loose := f.loose[:0]
		for _, h := range hits {
			found[h.node] = true
		}
		for _, h := range f.loose {
			if !found[h.node] {
				loose = append(loose, h)
			}
		}
		f.loose = loose
	}
	for i := 0; chosen && i < f.count(); i++ {
		if f.at(i).node == current {
			s.cursor.Index = i
			break
		}
	}
	if f.typing && s.detail.node == s.current() {
		if it := s.detail.find(s.matchedKey()); it != nil {
			s.detail.moveTo(it)
		}
	}
	f.job.Blocks = f.job.Blocks && (len(f.close) == 0 || f.onDone != nil)
}

// matchedKey is that of the attribute that the hit under the cursor was found in, or "".
func (s *screen) matchedKey() string {
	if s.search == nil || s.current() == nil || s.search.at(s.cursor.Index).value == nil {
		return ""
	}
	return pathKey(s.search.at(s.cursor.Index).value.Path)
}

func (f *search) title() string {
	if f.job != nil {
		return fmt.Sprintf("%d so far…", f.count())
	} else if f.stopped {
		return fmt.Sprintf("stopped at %d", f.count())
	}
	return fmt.Sprintf("%d found", f.count())
}

func (f *search) prompt(width int) string {
	if !f.typing {
		return ui.Fit(ui.Dim.Render("/"+termtext.Line(f.input.Value())), width)
	}
	ui.FitInput(&f.input, width)
	return ui.Fit(f.input.View(), width)
}

func (f *search) row(h hit, width int) string {
	tail := (h.node.own | h.node.within).String()
	room := width - 3 - ansi.StringWidth(tail)
	return gutter(h.node) + " " + ui.Fit(f.query.Show(h.node.name(), h.value, room), room) + " " + tail
}
