package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/watch"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// driftCheck is verify over several directories or a set, repeatedly, or with a command to tell.
type driftCheck struct {
	f                 *factory
	scope             verify.Scope
	interval, timeout time.Duration
	exec              string
	parallel          int

	command watch.Command
	json    bool
	warned  map[string]string // by directory
	// members, by name, and rows are those of a set.
	members map[string]stateset.Member
	rows    *rowPrinter[driftRow]
}

func (d *driftCheck) run(ctx context.Context, flags *pflag.FlagSet, args []string) (err error) {
	switch {
	case flags.Changed("watch") && d.interval < time.Second:
		return cmdline.Errorf("--watch takes an interval of at least 1s, such as 15m")
	case d.timeout <= 0:
		return cmdline.Errorf("--timeout must be above zero")
	case len(args) > 0 && d.f.State != "":
		return cmdline.Errorf("name either directories or --state, not both")
	case len(args) > 0 && d.f.NamesSet():
		return cmdline.Errorf("name either directories or --states, not both; quote a pattern, so that the shell leaves it alone")
	case d.parallel < 1:
		return cmdline.Errorf("--parallel must be at least 1")
	case d.f.State == "-":
		return cmdline.Errorf("--watch, --exec and --timeout read the state more than once, so it cannot be standard input")
	}
	if flags.Changed("exec") {
		if d.command, err = watch.ParseCommand(d.exec); err != nil {
			return cmdline.Errorf("--exec: %v", err)
		}
	}
	d.json = d.f.flags.json || d.f.flags.jsonLines
	d.warned = map[string]string{}
	if d.f.NamesSet() {
		return d.runOnSet(ctx)
	}
	dirs, err := d.directories(args)
	if err != nil {
		return err
	}
	if d.interval == 0 {
		return d.once(ctx, dirs)
	}
	return d.watch(ctx, dirs, d.check)
}

func (d *driftCheck) watch(ctx context.Context, names []string, check func(context.Context, string) watch.Result) error {
	d.f.flags.json = false // the lines stand in for the closing document
	err := watch.Loop{Dirs: names, Interval: d.interval, Clock: watch.SystemClock{}, Check: check, Print: d.print, Notify: d.notify}.Run(ctx)
	if errors.Is(err, errNoReader) {
		return nil
	}
	return err
}

// directories refuses a typo at once, which would otherwise pass for an outage.
func (d *driftCheck) directories(args []string) (dirs []string, err error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	for _, dir := range args {
		if dir == "" {
			return nil, cmdline.Errorf("a directory was given as an empty value")
		}
		dir = d.f.InputPath(dir)
		if info, err := os.Stat(dir); err != nil {
			return nil, err
		} else if !info.IsDir() {
			return nil, cmdline.Errorf("%s is not a directory; name a state file with --state", dir)
		}
		dir = filepath.Clean(dir)
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}

func (d *driftCheck) once(ctx context.Context, dirs []string) error {
	var reports []watch.Report
	var outcome driftOutcome
	for _, dir := range dirs {
		result := d.check(ctx, dir)
		if err := ctx.Err(); err != nil {
			return err
		}
		report := watch.NewReport(dir, result, time.Now())
		reports = append(reports, report)
		if !d.json {
			fmt.Fprint(d.f.out, report.Text(d.f.style()))
		}
		d.record(ctx, &outcome, report)
	}
	if d.json {
		if err := d.f.result(struct {
			Directories []watch.Report `json:"directories"`
		}{reports}); err != nil {
			return err
		}
	}
	return outcome.err()
}

// driftOutcome is what one round of checks comes to.
type driftOutcome struct {
	drifted, unchecked []string
	undelivered        bool
}

// record also tells --exec of a report that is not clean.
func (d *driftCheck) record(ctx context.Context, outcome *driftOutcome, report watch.Report) {
	switch report.Status {
	case watch.Clean:
		return
	case watch.Drift:
		outcome.drifted = append(outcome.drifted, report.Dir)
	case watch.Busy, watch.Failed:
		outcome.unchecked = append(outcome.unchecked, report.Dir)
	}
	if !d.notify(ctx, report) {
		outcome.undelivered = true
	}
}

func (o driftOutcome) err() error {
	switch {
	case len(o.unchecked) > 0:
		return fmt.Errorf("%s could not be checked", termtext.Some(o.unchecked, 10))
	case o.undelivered:
		return errors.New("the --exec command failed, so a report was not delivered")
	case len(o.drifted) > 0:
		return errFindings
	}
	return nil
}

func (d *driftCheck) checker() watch.Checker {
	return watch.Checker{Scope: d.scope, Timeout: d.timeout}
}

func (d *driftCheck) check(ctx context.Context, dir string) watch.Result {
	return d.inOwnFactory(dir, func(f *factory) watch.Result {
		f.Dir = dir
		return d.checker().Check(ctx, f.Session, f.Target)
	})
}

// inOwnFactory gives a check a factory of its own, since one keeps every state that it has read.
func (d *driftCheck) inOwnFactory(name string, check func(*factory) watch.Result) watch.Result {
	f := newFactory(d.f.Version, Streams{In: d.f.in, Out: io.Discard, Err: io.Discard})
	var warnings strings.Builder
	f.flags, f.Options, f.errOut = d.f.flags, d.f.Options, &warnings
	f.Borrow(d.f.Session)
	if d.interval == 0 {
		f.progress = d.f.progress
	}
	result := check(f)
	for line := range strings.Lines(warnings.String()) {
		if !strings.Contains(d.warned[name], line) {
			d.warned[name] += line
			fmt.Fprint(d.f.errOut, line)
		}
	}
	return result
}

func (d *driftCheck) format(report watch.Report, style termtext.Style) string {
	if !d.json {
		return report.Text(style)
	}
	document, _ := encode(report) // strings, lists and a time always encode
	if m, inSet := d.members[report.Dir]; inSet {
		head, _ := encode(originOf(m))
		document = joinObjects(head, document)
	}
	return termtext.JSONLine(envelope(document, nil))
}

var errNoReader = errors.New("nothing reads the reports")

func (d *driftCheck) print(report watch.Report) (err error) {
	if d.f.flags.csv {
		m := d.members[report.Dir]
		err = d.rows.print(m, []driftRow{{originOf(m), report}})
	} else {
		_, err = io.WriteString(d.f.out, d.format(report, d.f.style()))
	}
	switch {
	case !d.f.out.gone:
		return err
	case d.command == nil:
		return errNoReader
	}
	return nil
}

func (d *driftCheck) notify(ctx context.Context, report watch.Report) (delivered bool) {
	if d.command == nil {
		return true
	}
	err := d.command.Run(ctx, d.format(report, termtext.Style{}), d.f.errOut)
	if err != nil && ctx.Err() == nil {
		d.f.warned.Clear() // Each round's failure is news.
		d.f.Warnf("the report on %s was not delivered: %v", report.Dir, err)
	}
	return err == nil
}
