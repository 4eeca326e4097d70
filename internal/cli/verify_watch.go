package cli

import (
	"cmp"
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
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// driftCheck is verify over several directories, repeatedly, or with a command to tell.
type driftCheck struct {
	f                 *factory
	scope             verify.Scope
	interval, timeout time.Duration
	exec              string

	command watch.Command
	json    bool
	warned  map[string]string // by directory
}

func (d *driftCheck) run(ctx context.Context, flags *pflag.FlagSet, args []string) (err error) {
	switch {
	case flags.Changed("watch") && d.interval < time.Second:
		return cmdline.Errorf("--watch takes an interval of at least 1s, such as 15m")
	case d.timeout <= 0:
		return cmdline.Errorf("--timeout must be above zero")
	case len(args) > 0 && d.f.State != "":
		return cmdline.Errorf("name either directories or --state, not both")
	case d.f.State == "-":
		return cmdline.Errorf("--watch, --exec and --timeout read the state more than once, so it cannot be standard input")
	}
	if flags.Changed("exec") {
		if d.command, err = watch.ParseCommand(d.exec); err != nil {
			return cmdline.Errorf("--exec: %v", err)
		}
	}
	dirs, err := d.directories(args)
	if err != nil {
		return err
	}
	d.json = d.f.flags.json
	d.warned = map[string]string{}
	if d.interval == 0 {
		return d.once(ctx, dirs)
	}
	d.f.flags.json = false // the lines stand in for the closing document
	err = watch.Loop{Dirs: dirs, Interval: d.interval, Clock: watch.SystemClock{}, Check: d.check, Print: d.print, Notify: d.notify}.Run(ctx)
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
	var (
		reports            []watch.Report
		unchecked          []string
		drift, undelivered error
	)
	for _, dir := range dirs {
		result := d.check(ctx, dir)
		if err := ctx.Err(); err != nil {
			return err
		}
		report := watch.Report{Time: time.Now().UTC().Truncate(time.Second), Dir: dir, Result: result}
		reports = append(reports, report)
		if !d.json {
			fmt.Fprint(d.f.out, report.Text(d.f.style()))
		}
		switch result.Status {
		case watch.Clean:
			continue
		case watch.Drift:
			drift = errFindings
		case watch.Busy, watch.Failed:
			unchecked = append(unchecked, dir)
		}
		if !d.notify(ctx, report) {
			undelivered = errors.New("the --exec command failed, so a report was not delivered")
		}
	}
	if d.json {
		if err := d.f.result(struct {
			Directories []watch.Report `json:"directories"`
		}{reports}); err != nil {
			return err
		}
	}
	if len(unchecked) > 0 {
		return fmt.Errorf("%s could not be checked", termtext.Some(unchecked, 10))
	}
	return cmp.Or(undelivered, drift)
}

// check has a factory of its own, since one keeps every state that it has read.
func (d *driftCheck) check(ctx context.Context, dir string) watch.Result {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	f := newFactory(d.f.Version, Streams{In: d.f.in, Out: io.Discard, Err: io.Discard})
	var warnings strings.Builder
	f.flags, f.Options, f.errOut = d.f.flags, d.f.Options, &warnings
	f.Borrow(d.f.Session)
	f.Dir = dir
	if d.interval == 0 {
		f.progress = d.f.progress
	}

	var result watch.Result
	target, err := f.Target(ctx)
	if err == nil {
		read := func() ([]byte, error) {
			state, err := f.ReadState(ctx, target)
			if err != nil {
				return nil, err
			}
			return state.Text(), nil
		}
		result, err = watch.Check(ctx, target.Store, read, f.Runner(target), d.scope)
	}
	if err != nil {
		result = watch.Result{Status: watch.Failed, Message: f.Describe(ctx, err)}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			result.Message = fmt.Sprintf("the check took more than %s; raise --timeout if it needs longer", d.timeout)
		}
	}
	for line := range strings.Lines(warnings.String()) {
		if !strings.Contains(d.warned[dir], line) {
			d.warned[dir] += line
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
	return termtext.JSONLine(envelope(document, nil))
}

var errNoReader = errors.New("nothing reads the reports")

func (d *driftCheck) print(report watch.Report) error {
	_, err := io.WriteString(d.f.out, d.format(report, d.f.style()))
	if d.f.out.gone && d.command == nil {
		return errNoReader
	}
	return err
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
