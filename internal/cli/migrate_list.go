package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/copyreport"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// runList is migrate --from.
func (c *migrateCommand) runList(ctx context.Context, opts statecopy.Options) (err error) {
	f := c.f
	batch, err := c.readList(ctx)
	if err != nil {
		return err
	}
	opts = f.concurrently(opts)
	defer func() {
		if f.flags.json {
			err = errors.Join(err, f.result(f.batchDocument(ctx, batch)))
		}
	}()
	batch.Progress = f.progressBar("Checking")
	if err := batch.Check(ctx, opts); err != nil {
		return err
	}
	var sound []*copyreport.Report
	changes := false
	for _, row := range batch.Rows {
		report := f.migrationReport(row.Migration)
		if row.Migration != nil {
			report.Intent()
		}
		if row.Err == nil {
			sound = append(sound, report)
			changes = changes || row.Migration.Changes()
		}
	}
	if changes {
		if failed := len(batch.Rows) - len(sound); failed > 0 {
			fmt.Fprintf(f.screen(), "%s failed the check, and will be left out.\n", termtext.Count(failed, "row"))
		}
		if proceed, err := f.approve(ctx, c.write); !proceed {
			return errors.Join(f.batchError(ctx, batch), err)
		}
	}
	if !opts.Txn.DryRun {
		batch.Progress = f.progressBar("Migrating")
		batch.Run(ctx)
	}
	for _, report := range sound {
		report.Outcome()
	}
	f.summariseBatch(ctx, batch)
	return f.batchError(ctx, batch)
}

func (c *migrateCommand) readList(ctx context.Context) (*statecopy.Batch, error) {
	data, err := c.f.readInput(ctx, c.from, textenc.MaxText)
	if err != nil {
		return nil, err
	}
	requests, err := statecopy.ReadList(inputName(c.from), data)
	batch := &statecopy.Batch{Parallelism: c.parallelism}
	for _, r := range requests {
		r.Workspace = cmp.Or(r.Workspace, c.request.Workspace)
		r.ToWorkspace = cmp.Or(r.ToWorkspace, c.request.ToWorkspace)
		r.AllWorkspaces = c.request.AllWorkspaces
		batch.Rows = append(batch.Rows, &statecopy.Row{Request: r})
	}
	return batch, err
}

// concurrently makes the options fit for several rows at once, whose plans leave the screen to the progress bar.
func (f *factory) concurrently(opts statecopy.Options) statecopy.Options {
	var mu sync.Mutex
	waiting := opts.Txn.Waiting
	opts.Txn.Waiting = func(locked *backend.LockedError) {
		mu.Lock()
		defer mu.Unlock()
		waiting(locked)
	}
	opts.Planning = func(target locate.Target, state *statefile.State) {
		mu.Lock()
		defer mu.Unlock()
		f.Protect(target, state)
	}
	opts.Root = func(target locate.Target) tfrun.Root {
		root := f.Root(target)
		root.Progress = nil
		return root
	}
	return opts
}

// progressBar is redrawn on a terminal, and is elsewhere a line for each row.
func (f *factory) progressBar(activity string) func(done, total int, row *statecopy.Row) {
	const width = 30
	failed := 0
	return func(done, total int, row *statecopy.Row) {
		result := "ok"
		if row.Err != nil {
			failed++
			result = "failed"
		}
		if !termtext.Redrawable(f.errOut) {
			fmt.Fprintf(f.errOut, "%s %d/%d: %s %s\n", activity, done, total, termtext.Line(row.Request.Origin), result)
			return
		}
		filled := width * done / total
		fmt.Fprintf(f.errOut, "\r%s [%s%s] %d/%d, %d failed", activity, strings.Repeat("#", filled), strings.Repeat(" ", width-filled), done, total, failed)
		if done == total {
			fmt.Fprintln(f.errOut)
		}
	}
}

func (f *factory) summariseBatch(ctx context.Context, batch *statecopy.Batch) {
	out := f.screen()
	var migrated, present, failed, toSwitch int
	var initCommands []string
	sourcesLeft := false
	for _, row := range batch.Rows {
		switch m := row.Migration; {
		case row.Err != nil:
			failed++
			continue
		case m.Changes():
			migrated++
		default:
			present++
		}
		m := row.Migration
		report := f.migrationReport(m)
		sourcesLeft = sourcesLeft || copyreport.LeavesSource(m)
		if m.Successor != "" {
			fmt.Fprintln(out, report.SuccessorNote())
		}
		if m.Backend == nil {
			continue
		}
		initCommand := report.InitCommand(ctx)
		if !slices.Contains(initCommands, initCommand) {
			initCommands = append(initCommands, initCommand)
		}
		switch {
		case m.ConfigTransaction != "":
			fmt.Fprintf(out, "Wrote %s. To take that back: tfsurgeon undo %s\n", termtext.Line(f.ShortPath(m.Config.Path)), m.ConfigTransaction)
		case m.Origin != nil:
			fmt.Fprintf(out, "%s: %s\n", termtext.Line(f.ShortPath(m.RootDir())), report.PlaceInUnit())
			report.Block(out)
		default:
			toSwitch++
		}
		if m.Objection != nil {
			fmt.Fprintf(out, "Do not switch the backend of %s yet: %s\n", termtext.Line(f.ShortPath(m.RootDir())), report.Objection())
		}
		if advice := report.Deselect(); advice != "" {
			fmt.Fprintf(out, "%s: %s\n", termtext.Line(f.ShortPath(m.RootDir())), advice)
		}
		if m.Backend.None() {
			fmt.Fprintf(out, "%s must have no backend block. %s\n", termtext.Line(f.ShortPath(m.RootDir())), copyreport.ForgetBackend(initCommand))
		}
		if m.Backend.IsCloud() {
			fmt.Fprintf(out, "%s must have a cloud block. %s\n", termtext.Line(f.ShortPath(m.RootDir())), copyreport.ForgetBackend(initCommand))
		}
	}
	fmt.Fprintf(out, "%s: %d migrated, %d already there, %d failed.\n", termtext.Count(len(batch.Rows), "row"), migrated, present, failed)
	if sourcesLeft {
		fmt.Fprintln(out, "The sources are still there. Except in the rows that failed, they must not be used any more. --retire-source makes Terraform refuse them.")
	}
	if toSwitch > 0 {
		fmt.Fprintln(out, "The root modules need new backend blocks: --write-config writes them, and --json prints them.")
	}
	if len(initCommands) > 0 {
		fmt.Fprintf(out, "Then move each local source out of its root module, and run %s there.\n", strings.Join(initCommands, " or "))
	}
}

// batchError lists the failed rows.
func (f *factory) batchError(ctx context.Context, batch *statecopy.Batch) error {
	var lines []string
	var causes []error
	var answers []hint.Choice
	for _, row := range batch.Rows {
		if row.Err != nil {
			lines = append(lines, row.Request.Origin+": "+strings.ReplaceAll(f.Describe(ctx, row.Err), "\n", "\n  "))
			causes = append(causes, row.Err)
		}
		if refused, ok := errors.AsType[*consent.RefusedError](row.Err); ok {
			answers = withAnswers(answers, refused.Choice.Answers)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	err := fmt.Errorf("%d of %s failed; the same command tries them again:\n%s", len(lines), termtext.Count(len(batch.Rows), "row"), strings.Join(lines, "\n"))
	if len(answers) > 0 {
		err = hint.Repeat(err, "If you mean that", answers...)
	}
	return codedError{err, sharedExitCode(causes)}
}

// withAnswers adds those that are not there yet.
func withAnswers(answers, more []hint.Choice) []hint.Choice {
	for _, answer := range more {
		if !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	return answers
}
