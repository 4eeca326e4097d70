package watch

import (
	"context"
	"slices"
	"time"
)

const (
	firstRetry   = 30 * time.Second
	longestRetry = 15 * time.Minute
	// patience is how long a state may be busy in silence. A stale lock must not hide drift for ever.
	patience = time.Hour
)

// Clock is the loop's time.
type Clock interface {
	Now() time.Time
	After(time.Duration) <-chan time.Time
}

// SystemClock is the real time.
type SystemClock struct{}

// Now is time.Now.
func (SystemClock) Now() time.Time { return time.Now() }

// After is time.After.
func (SystemClock) After(d time.Duration) <-chan time.Time { return time.After(d) }

// Loop checks directories one at a time, each on its own schedule.
type Loop struct {
	Dirs     []string
	Interval time.Duration // from the end of a directory's check to the start of its next
	Clock    Clock
	Check    func(ctx context.Context, dir string) Result
	// Print is given each report. An error ends the loop.
	Print func(Report) error
	// Notify is given each report but a first clean one. Until it succeeds, it is
	// given the directory's latest report again after each check.
	Notify func(context.Context, Report) (delivered bool)
}

// watched is what the loop remembers of a directory.
type watched struct {
	dir         string
	due         time.Time
	reported    Status
	digests     digests // of the last plan
	planned     bool
	noState     bool
	retry       time.Duration
	busySince   time.Time
	undelivered *Report
}

// Run returns nil once ctx ends.
func (l Loop) Run(ctx context.Context) error {
	all := make([]*watched, len(l.Dirs))
	for i, dir := range l.Dirs {
		all[i] = &watched{dir: dir, due: l.Clock.Now()}
	}
	for ctx.Err() == nil {
		w := slices.MinFunc(all, func(a, b *watched) int { return a.due.Compare(b.due) })
		select {
		case <-ctx.Done():
		case <-l.Clock.After(w.due.Sub(l.Clock.Now())):
			if err := l.round(ctx, w); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l Loop) round(ctx context.Context, w *watched) error {
	result := l.Check(ctx, w.dir)
	select {
	case <-ctx.Done():
		return nil // an interrupted check is not an outage
	default:
	}
	now := l.Clock.Now()
	first := w.reported == ""
	w.due = now.Add(w.pause(result.Status, l.Interval))
	if report, news := w.observe(result, now); news {
		if err := l.Print(report); err != nil {
			return err
		}
		if !first || result.Status != Clean {
			w.undelivered = &report
		}
	}
	if w.undelivered != nil && l.Notify(ctx, *w.undelivered) {
		w.undelivered = nil
	}
	return nil
}

func (w *watched) pause(status Status, interval time.Duration) time.Duration {
	switch {
	case status != Failed:
		w.retry = 0
		return interval
	case w.retry == 0:
		w.retry = min(interval, firstRetry)
	default:
		w.retry = min(2*w.retry, max(interval, longestRetry))
	}
	return w.retry
}

// observe records a result, and says whether it is worth a report.
func (w *watched) observe(result Result, now time.Time) (report Report, news bool) {
	report = NewReport(w.dir, result, now)
	// An outage is reported once, since its messages differ by request IDs and the like.
	news = result.Status != w.reported
	if result.Status != Busy {
		w.busySince = time.Time{}
	} else if w.busySince.IsZero() {
		w.busySince = now
	}
	switch result.Status {
	case Busy:
		news = news && (w.reported == "" || now.Sub(w.busySince) >= patience)
	case Clean, Drift:
		if w.planned {
			report.Added, report.Changed, report.Resolved = result.digests.since(w.digests)
		}
		report.Recovered = w.reported == Failed || w.reported == Busy
		news = news || len(report.Added)+len(report.Changed)+len(report.Resolved) > 0
		w.digests = result.digests
		w.planned = true
	case Failed:
		news = news || (result.noState && !w.noState) // It must not hide behind an earlier outage.
	}
	if news {
		w.reported = result.Status
		w.noState = result.noState
	}
	return report, news
}
