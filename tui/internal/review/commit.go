package review

import (
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
)

func (s *screen) commit() {
	switch {
	case s.host.ReadOnly:
		s.host.Refuse("Nothing is written under --read-only.")
	case s.phase == shown:
		s.verify(s.commit)
	case s.phase == refused:
		s.host.Refuse("The verdict forbids the write. Cure it and press r, or choose a policy with p.")
	case s.phase == allowed:
		s.host.Confirm("Write this?", s.try.question(), s.store)
	}
}

func (s *screen) store() {
	t := s.try
	host := s.host
	s.run("Writing", func(ctx context.Context) (phase, error) { return t.store(ctx, host) }, func(err error) {
		if err != nil && !t.mayHaveWritten() {
			return
		}
		if t.write.Record != nil && s.request.Staged {
			host.SetStage(host.Stage().Spent())
		}
		if err == nil {
			host.Home()
		}
		if t.conclusion != "" {
			host.Tell(s.request.Title, t.conclusion)
		}
		host.Restage("Reading", func(ctx context.Context, old *stage.Stage) (*stage.Stage, error) {
			next, readErr := old.Reload(ctx)
			if readErr != nil && err == nil {
				readErr = fmt.Errorf("written as transaction %s, but the state could not be read again (r tries once more): %w", t.write.Record.ID, readErr)
			}
			return next, readErr
		}, func() {
			if err == nil {
				host.Notify(fmt.Sprintf("Written as transaction %s. H shows it, and can undo it.", t.write.Record.ID))
			}
		})
	})
	s.job.Blocks = true
}

// follow reads a state that someone else has written, and starts over. The cause names what changed.
func (s *screen) follow(cause string) {
	s.host.Restage("Reading", func(ctx context.Context, old *stage.Stage) (*stage.Stage, error) { return old.Reload(ctx) }, func() {
		now := s.host.Stage()
		text := fmt.Sprintf("Not written: the state changed meanwhile, and has serial %d.", now.Base.Serial())
		preface := ""
		if now == s.try.stage {
			text = "Not written: a file or another state changed meanwhile."
			preface = cause
		}
		switch {
		case s.closed:
			return
		case s.request.Staged && now.Conflicts() > 0:
			text = fmt.Sprintf("Not written: the state changed meanwhile, with %s.", termtext.Count(now.Conflicts(), "conflict"))
			fallthrough
		case !s.request.Staged && s.request.Changed != nil:
			s.host.Close(s)
			if s.request.Changed != nil {
				s.request.Changed()
			}
			if preface != "" {
				s.host.Tell("Not written", termtext.Text(preface))
			}
		default:
			s.prepareAfter(preface, nil)
			text += " Review again."
		}
		s.host.Refuse(text)
	})
}
