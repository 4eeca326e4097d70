package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/watch"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
)

type driftRow struct {
	origin
	watch.Report
}

var driftRows = rowSource[driftRow]{
	done:    "Planned",
	columns: []string{"time", "status", "changes", "addresses", "message"},
	cells: func(r driftRow) []string {
		var addresses []string
		if r.Verdict != nil {
			for _, change := range r.Verdict.Findings {
				addresses = append(addresses, change.Address)
			}
		}
		return []string{r.Time.Format(time.RFC3339), string(r.Status), strconv.Itoa(len(addresses)), strings.Join(addresses, " "), r.Message}
	},
}

func (d *driftCheck) runOnSet(ctx context.Context) error {
	set, err := d.f.FindSet(ctx)
	if err != nil {
		return err
	}
	set = set.ForEachRootModule()
	d.rows = driftRows.printer(d.f)
	d.members = map[string]stateset.Member{}
	if d.interval > 0 {
		return d.watchSet(ctx, set)
	}
	var outcome driftOutcome
	coverage, err := d.checker().CheckSet(ctx, d.f.Session, set, d.parallel, func(m stateset.Member, result watch.Result) (err error) {
		d.members[m.Name()] = m
		report := watch.NewReport(m.Name(), result, time.Now())
		if d.f.printsText() {
			err = d.f.printStreamed([]byte(briefIfClean(report).Text(d.f.style())))
		} else {
			err = d.rows.print(m, []driftRow{{originOf(m), report}})
		}
		d.record(ctx, &outcome, report)
		if errors.Is(err, errReaderGone) {
			return nil // The exit code and --exec still speak for every state.
		}
		return err
	})
	if err != nil {
		return err
	}
	d.f.progress.Stop()
	if d.f.printsText() && len(outcome.drifted) > 0 {
		fmt.Fprintf(d.f.out, "Drift in %s: %s\n", termtext.Count(len(outcome.drifted), "state"), termtext.Line(termtext.Some(outcome.drifted, 10)))
	}
	d.rows.end(coverage)
	isClean := len(outcome.drifted)+len(outcome.unchecked) == 0
	if err := d.f.result(setDrift{isClean, d.rows.kept, coverage}); err != nil {
		return err
	}
	return outcome.err()
}

type setDrift struct {
	Clean    bool             `json:"clean"`
	States   []driftRow       `json:"states"`
	Coverage session.Coverage `json:"coverage"`
}

// briefIfClean leaves one line for a state that has nothing to tell.
func briefIfClean(report watch.Report) watch.Report {
	if report.Status == watch.Clean && len(report.Verdict.Findings)+len(report.Verdict.FailedChecks) == 0 {
		report.Verdict = nil
	}
	return report
}

func (d *driftCheck) watchSet(ctx context.Context, set stateset.Set) error {
	members, err := watch.Watchable(ctx, d.f.Session, set)
	if err != nil {
		return err
	}
	var names []string
	for _, m := range members {
		names = append(names, m.Name())
		d.members[m.Name()] = m
	}
	if len(names) == 0 {
		d.f.Warnf("this shard has no state to watch")
		return nil
	}
	return d.watch(ctx, names, func(ctx context.Context, name string) watch.Result {
		return d.inOwnFactory(name, func(f *factory) watch.Result {
			return d.checker().Check(ctx, f.Session, func(ctx context.Context) (locate.Target, error) {
				return watch.Relocate(ctx, f.Session, d.members[name])
			})
		})
	})
}
