package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	scripted "github.com/tfsurgeon/tfsurgeon/internal/batch"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/migrate"
	"github.com/tfsurgeon/tfsurgeon/internal/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/script"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
)

// runGroup writes what the scripts make of their states, in one transaction.
func (c *scriptCommand) runGroup(ctx context.Context, scripts []*script.Script) (err error) {
	g, err := c.run.Group(scripts)
	if err != nil {
		return unwritten(err)
	}
	t, err := c.begin(ctx, g)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	for _, settled := range t.Settled {
		c.f.Warnf("%s", settled)
		// With no history, only the journal knows that this very command has done its work.
		if r := settled.Record; c.settings.History == nil && r.Status == journal.Committed && r.Command == c.txn.Command {
			c.committed(r)
			return nil
		}
	}
	if err := g.Propose(ctx, t, c.ledger.Interrupted(scripts)); err != nil {
		return unwritten(err)
	}
	verification, err := c.review(ctx, g)
	if err != nil {
		return unwritten(err)
	}
	if !t.Changed() {
		fmt.Fprintln(c.f.screen(), "No state has to change.")
	}
	if c.write.dryRun || !t.Changed() && c.settings.History == nil {
		return nil
	}
	if proceed, err := c.f.approve(ctx, c.write); !proceed || !t.Changed() {
		return err
	}
	record, err := c.ledger.Commit(ctx, g, t, txn.CommitOptions{Verification: verification})
	if err == nil {
		c.committed(record)
	}
	return err
}

func (c *scriptCommand) committed(r *journal.Record) {
	c.report.Written, c.report.Transactions = true, append(c.report.Transactions, r.ID)
	c.report.unverified = c.report.unverified || !r.Verification.Verified
	printWritten(c.f.screen(), c.f.screenStyle(), r.ID)
}

// begin locks the states. It first repairs what an interrupted run left in the journal.
func (c *scriptCommand) begin(ctx context.Context, g *scripted.Group) (*txn.Txn, error) {
	t, err := txn.Begin(ctx, c.txn, g.Targets()...)
	unfinished, ok := errors.AsType[*txn.UnfinishedError](err)
	if !ok || !strings.HasPrefix(unfinished.Record.Command+" ", "tfsurgeon run ") {
		return t, err
	}
	if !c.write.yes {
		if yes, askErr := c.f.confirm(ctx, "An earlier run was interrupted. Repair it first?"); !yes {
			return nil, errors.Join(err, askErr)
		}
	}
	settled, err := txn.Settle(ctx, c.txn, unfinished.Record, true)
	if err != nil {
		return nil, err
	}
	if t, err = txn.Begin(ctx, c.txn, g.Targets()...); err != nil {
		c.f.Warnf("%s", settled)
		return nil, err
	}
	t.Settled = append(t.Settled, settled)
	return t, nil
}

// review shows and plans every state, even after one has failed.
func (c *scriptCommand) review(ctx context.Context, g *scripted.Group) (journal.Verification, error) {
	first := len(c.report.States)
	c.note(g.Notes...)
	for _, state := range g.States {
		if err := c.show(ctx, state); err != nil {
			return journal.Verification{}, err
		}
	}
	var verdicts []*verify.Verdict
	var waivers []string
	var failures []error
	for i, state := range g.States {
		j, err := state.Verify(ctx)
		if ctx.Err() != nil {
			return journal.Verification{}, ctx.Err()
		} else if err != nil {
			failures = append(failures, err)
			continue
		}
		entry := c.report.States[first+i]
		entry.Verification, entry.Verified, entry.Waiver = j.Verdict, j.Verified(), j.Waiver
		if verdicts = append(verdicts, j.Verdict); j.Waiver != "" {
			waivers = append(waivers, j.Waiver)
		}
		if err := entry.verdict(c.f.screen(), c.f.screenStyle()); err != nil {
			return journal.Verification{}, err
		}
		if err := j.Err(); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", entry.name(), err))
		}
	}
	summary := workbench.Summarize(verdicts)
	if len(waivers) > 0 {
		summary.Verified, summary.Summary = false, strings.Join(append([]string{summary.Summary}, slices.Compact(waivers)...), "; ")
	}
	return summary, errors.Join(failures...)
}

func (c *scriptCommand) note(notes ...string) {
	for _, note := range notes {
		c.report.Notes = append(c.report.Notes, note)
		fmt.Fprintln(c.f.screen(), render.Text(note))
	}
}

func (c *scriptCommand) show(ctx context.Context, state *scripted.State) error {
	side, hidden := state.Side, state.Hidden()
	w := &workbench.Write{Bench: c.f.Bench, WriteOptions: workbench.WriteOptions{Style: c.f.screenStyle()}}
	if len(hidden) > 0 {
		w.Hidden = hidden[0]
	}
	entry := &scriptedState{Dir: state.Dir, Workspace: state.Workspace}
	if side.Candidate != nil {
		c.f.Protect(side.Target, side.Candidate)
		entry.SerialAfter, entry.header = new(side.Candidate.Serial()), workbench.HeaderChange(side)
	}
	entry.Location, entry.Changes, entry.Caveats = side.Target.Store.Location(), w.Preview(side), workbench.Caveats(side.Target)
	if before, err := side.State(); err == nil && side.Stored != nil {
		entry.SerialBefore = new(before.Serial())
	}
	// A preview masks only one attribute beyond what the state marks.
	if len(hidden) > 1 && !c.f.ShowSensitive {
		for i := range entry.Changes.Objects {
			entry.Changes.Objects[i].Attributes = nil
		}
	}
	c.report.States = append(c.report.States, entry)
	for _, file := range side.Files {
		c.report.Files = append(c.report.Files, fileDocument{file.Path, workbench.FileAction(file)})
		w.ShowFile(c.f.screen(), file)
	}
	if err := entry.Changes.Text(c.f.screen(), c.f.screenStyle(), preview.Brief); err != nil {
		return err
	}
	if side.Candidate != nil {
		fmt.Fprintln(c.f.screen(), entry.summary(c.f.screenStyle(), c.f.ShortPath(entry.Location)))
	}
	for _, caveat := range entry.Caveats {
		c.f.Warnf("%s", caveat)
	}
	c.note(state.Notes()...)
	warning, err := side.CheckWorkspaces(ctx)
	if warning != "" {
		c.note(warning)
	}
	return err
}

// runBackend copies states as the migrate command does.
func (c *scriptCommand) runBackend(ctx context.Context, scripts []*script.Script) (err error) {
	f := c.f
	m, err := c.run.Migration(ctx, scripts[0], migrate.Options{Locate: c.run.Locate, Txn: c.txn, Root: f.Root, Planning: f.Protect})
	if err != nil {
		return unwritten(err)
	}
	report := &migrationReport{f: f, m: m}
	defer func() {
		report.warn()
		c.report.copied(migrationDocumentOf(m))
	}()
	err = m.Check(ctx)
	if report.intent(); err != nil {
		return unwritten(&script.Error{File: scripts[0].File, Err: err})
	}
	if !c.write.dryRun {
		if proceed, err := f.approve(ctx, c.write); !proceed {
			return err
		}
		err = m.Run(ctx)
		if report.outcome(); err != nil {
			return &script.Error{File: scripts[0].File, Err: err}
		}
		report.nextSteps(ctx)
	}
	return c.run.Follow(ctx, scripts[0], m)
}
