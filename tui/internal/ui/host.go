package ui

import (
	"context"
	"os"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
)

// Host holds what outlives a screen: the stack of screens, the Stage, the status line and the running jobs.
type Host struct {
	ReadOnly bool
	// Session words the errors of jobs while no state is open.
	Session *session.Session

	stage   *stage.Stage
	screens []Screen
	status  Status
	pending []tea.Cmd

	ctx     context.Context
	send    func(tea.Msg)
	jobs    []*Job
	workers sync.WaitGroup

	mu        sync.Mutex
	committed []string
	spent     *stage.Stage // the last whose steps were committed
	kept      []string
}

// Status is the line above the footer.
type Status struct {
	Text   string
	Failed bool
}

// NewHost returns a Host whose jobs end with ctx, and report through send.
func NewHost(ctx context.Context, opened *stage.Stage, send func(tea.Msg)) *Host {
	return &Host{ctx: ctx, stage: opened, send: send}
}

// Stage returns the open state, which is nil until one of a set is picked. Take it before starting a Job, not inside.
func (h *Host) Stage() *stage.Stage { return h.stage }

// SetStage replaces the open state, and tells each Follower.
func (h *Host) SetStage(next *stage.Stage) {
	if next == h.stage {
		return
	}
	h.stage = next
	h.mu.Lock()
	h.spent = nil
	h.mu.Unlock()
	for _, screen := range slices.Clone(h.screens) {
		if follower, ok := screen.(Follower); ok {
			follower.StageChanged()
		}
	}
}

// Leave closes every screen, so that SetStage can open another state with nothing left of this one. Open a screen next.
func (h *Host) Leave() { h.closeFrom(0) }

// Staged counts the edits that wait to be committed.
func (h *Host) Staged() int {
	if h.stage == nil {
		return 0
	}
	return len(h.stage.Steps)
}

// ConfirmLeaving calls leave, but asks first if that discards staged edits.
func (h *Host) ConfirmLeaving(destination string, leave func()) {
	if h.Staged() == 0 {
		leave()
		return
	}
	h.Confirm("Switch to "+termtext.Line(destination)+"?", "This discards "+termtext.Count(h.Staged(), "staged edit")+".", leave)
}

// Restage makes the next Stage in the background, and then calls done, which may be nil.
func (h *Host) Restage(label string, change func(context.Context, *stage.Stage) (*stage.Stage, error), done func()) {
	current := h.stage
	h.Block(label, func(ctx context.Context, _ *Job) (func(), error) {
		next, err := change(ctx, current)
		if err != nil {
			return nil, err
		}
		return func() {
			h.SetStage(next)
			if done != nil {
				done()
			}
		}, nil
	})
}

// Screens returns the stack, from the bottom.
func (h *Host) Screens() []Screen { return h.screens }

// Open puts a screen on top.
func (h *Host) Open(screen Screen) { h.screens = append(h.screens, screen) }

// Close takes a screen off the stack, with all that lie above it.
func (h *Host) Close(screen Screen) {
	if i := slices.Index(h.screens, screen); i >= 0 {
		h.closeFrom(i)
	}
}

// Home closes every screen but the first.
func (h *Host) Home() { h.closeFrom(1) }

func (h *Host) closeFrom(i int) {
	closing := slices.Clone(h.screens[i:])
	h.screens = h.screens[:i:i]
	for _, screen := range slices.Backward(closing) {
		if closer, ok := screen.(Closer); ok {
			closer.Close()
		}
	}
}

// Status returns what Notify or Refuse last said.
func (h *Host) Status() Status { return h.status }

// Notify shows one line until the next key. Pass text that holds no secret.
func (h *Host) Notify(text string) { h.status = Status{Text: text} }

// Refuse is Notify for something that could not be done.
func (h *Host) Refuse(text string) { h.status = Status{Text: text, Failed: true} }

// Run has Bubble Tea run a command, from a place that cannot return one.
func (h *Host) Run(cmd tea.Cmd) { h.pending = append(h.pending, cmd) }

// Commands returns what Run has gathered since the last call.
func (h *Host) Commands() tea.Cmd {
	defer func() { h.pending = nil }()
	return tea.Batch(h.pending...)
}

// Committed notes a transaction, and the Stage whose steps it carried out, or nil. A Job may call it.
func (h *Host) Committed(id string, spent *stage.Stage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.committed = append(h.committed, id)
	h.spent = spent
}

// Transactions returns the IDs of those committed so far, oldest first.
func (h *Host) Transactions() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.committed)
}

// Kept notes a file that holds the user's text. A Job may call it.
func (h *Host) Kept(path string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Contains(h.kept, path) {
		h.kept = append(h.kept, path)
	}
}

// KeptFiles returns, after Shutdown, those that are still there.
func (h *Host) KeptFiles() []string {
	return slices.DeleteFunc(h.kept, func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
}

// Shutdown closes every screen and waits for the jobs, so that a write that has begun ends and unlocks.
// It returns the transactions that were committed, and the number of steps that were not.
func (h *Host) Shutdown() (transactions []string, discarded int) {
	for _, job := range h.jobs {
		job.Cancel()
	}
	h.workers.Wait()
	h.closeFrom(0)
	h.workers.Wait()
	if h.spent == h.stage {
		return h.committed, 0
	}
	return h.committed, h.Staged()
}
