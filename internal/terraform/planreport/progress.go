package planreport

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

const (
	redrawEvery = 100 * time.Millisecond
	// Without a terminal, a long run still shows that it is alive.
	logEvery  = 30 * time.Second
	eraseLine = "\r\x1b[K"
)

var activities = map[tfrun.Phase]string{
	tfrun.PhaseInit:     "Initialising a scratch copy",
	tfrun.PhasePlan:     "Planning",
	tfrun.PhaseRefresh:  "Refreshing",
	tfrun.PhaseRead:     "Reading data sources",
	tfrun.PhaseImport:   "Importing",
	tfrun.PhaseValidate: "Validating",
	tfrun.PhaseSchema:   "Reading provider schemas",
	tfrun.PhaseList:     "Listing objects",
	tfrun.PhaseLocate:   "Finding states",
	tfrun.PhaseStates:   "Going through the states",
}

// units are what a phase counts, if not objects.
var units = map[tfrun.Phase]string{tfrun.PhaseLocate: "folder", tfrun.PhaseStates: "state"}

// Progress shows what Terraform is busy with: on a terminal as one line that
// is redrawn and finally erased, elsewhere as a plain line for each run.
type Progress struct {
	w     io.Writer
	width func() int // nil without a terminal

	mu      sync.Mutex
	latest  tfrun.Event
	started time.Time
	stop    chan struct{} // nil between runs
}

// NewProgress writes to w, normally standard error.
func NewProgress(w io.Writer) *Progress {
	p := &Progress{w: w}
	if termtext.Redrawable(w) {
		p.width = func() int { return termtext.Width(w) }
	}
	return p
}

// Event is a tfrun.Root's Progress.
func (p *Progress) Event(e tfrun.Event) {
	if e.Phase == tfrun.PhaseDone {
		p.Stop()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = e
	if p.stop != nil {
		return
	}
	p.started = time.Now()
	p.stop = make(chan struct{})
	if p.width == nil {
		fmt.Fprintln(p.w, activities[e.Phase]+"...")
		go p.tick(logEvery, p.stop)
		return
	}
	p.draw()
	go p.tick(redrawEvery, p.stop)
}

// Stop erases the line. The next event starts another.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stop == nil {
		return
	}
	close(p.stop)
	p.stop = nil
	if p.width != nil {
		fmt.Fprint(p.w, eraseLine)
	}
}

func (p *Progress) tick(interval time.Duration, stop chan struct{}) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			p.mu.Lock()
			if p.stop == stop {
				p.draw()
			}
			p.mu.Unlock()
		}
	}
}

func (p *Progress) draw() {
	line := fmt.Sprintf("%s [%s]%s", activities[p.latest.Phase], time.Since(p.started).Truncate(time.Second), reached(p.latest))
	if p.width == nil {
		fmt.Fprintln(p.w, line)
		return
	}
	// A line that wrapped could not be erased.
	fmt.Fprint(p.w, eraseLine+ansi.Truncate(line, p.width()-1, ""))
}

// Event says on one line what Terraform is busy with. It is "" at the end of a run.
func Event(e tfrun.Event) string { return activities[e.Phase] + reached(e) }

func reached(e tfrun.Event) string {
	if e.Count == 0 {
		return ""
	}
	unit := cmp.Or(units[e.Phase], "object")
	count := termtext.Count(e.Count, unit)
	if e.Total > 0 {
		count = fmt.Sprintf("%d of %s", e.Count, termtext.Count(e.Total, unit))
	}
	if e.Address == "" {
		return " " + count
	}
	return fmt.Sprintf(" %s: %s", count, termtext.Line(e.Address))
}
