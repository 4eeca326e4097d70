package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/scriptrun"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// runGroup writes what the scripts make of their states, in one transaction.
func (c *scriptCommand) runGroup(ctx context.Context, scripts []*script.Script) (err error) {
	g, err := c.run.Group(scripts)
	if err != nil {
		return err
	}
	w, err := c.begin(ctx, g)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if record := g.DoneBefore(w.Write); record != nil {
		c.committed(record)
		return nil
	}
	if err := g.Propose(ctx, w.Write, c.ledger.Interrupted(scripts)); err != nil {
		return err
	}
	c.note(g.Notes...)
	w.Names = map[*txn.Side]string{}
	for _, state := range g.States {
		w.Names[state.Side] = stateName(state.Dir, state.Workspace)
	}
	err = w.Review(ctx)
	c.report.reviewed(w, g)
	if err != nil {
		return w.Advised(err)
	}
	if !w.Changed() {
		fmt.Fprintln(c.f.screen(), "No state has to change.")
	}
	if c.write.dryRun || (!w.Changed() && c.settings.History == nil) {
		return nil
	}
	if proceed, err := c.f.approve(ctx, c.write); !proceed || !w.Changed() {
		return err
	}
	if err := c.ledger.Commit(ctx, g, w.Store); err != nil {
		return err
	}
	c.committed(w.Record)
	return nil
}

func (c *scriptCommand) committed(r *journal.Record) {
	c.report.Written = true
	c.report.Transactions = append(c.report.Transactions, r.ID)
	c.report.recovered = append(c.report.recovered, history.RecordedLevel(r))
	printWritten(c.f.screen(), c.f.screenStyle(), r.ID)
}

// begin locks the states. It first repairs what an interrupted run left in the journal.
func (c *scriptCommand) begin(ctx context.Context, g *scriptrun.Group) (*write, error) {
	w, err := c.f.begin(ctx, c.write, c.options, g.Targets())
	unfinished, ok := errors.AsType[*txn.UnfinishedError](err)
	if !ok || !strings.HasPrefix(unfinished.Record.Command+" ", "tfsurgeon run ") {
		return w, err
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
	c.f.Warnf("%s", settled)
	if w, err = c.f.begin(ctx, c.write, c.options, g.Targets()); err != nil {
		return nil, err
	}
	w.Settled = append(w.Settled, settled)
	return w, nil
}

func (c *scriptCommand) note(notes ...string) {
	for _, note := range notes {
		c.report.Notes = append(c.report.Notes, note)
		fmt.Fprintln(c.f.screen(), termtext.Text(note))
	}
}

// runBackend copies states as the migrate command does.
func (c *scriptCommand) runBackend(ctx context.Context, scripts []*script.Script) (err error) {
	f := c.f
	m, err := c.run.Migration(ctx, scripts[0], statecopy.Options{Locate: c.run.Locate, Txn: c.txn, Root: f.Root, Planning: f.Protect, AllowUnverified: c.write.allowUnverified, AllowOutputChanges: c.write.allowOutputChanges})
	if err != nil {
		return err
	}
	report := f.migrationReport(m)
	defer func() {
		report.Warn()
		c.report.copied(migrationDocumentOf(m))
	}()
	err = m.Check(ctx)
	report.Intent()
	if err != nil {
		return statecopy.Advised(f.Session, &script.Error{File: scripts[0].File, Err: err})
	}
	if !c.write.dryRun {
		if proceed, err := f.approve(ctx, c.write); !proceed {
			return err
		}
		err = m.Run(ctx)
		report.Outcome()
		if err != nil {
			return &script.Error{File: scripts[0].File, Err: err}
		}
		report.NextSteps(ctx)
	}
	return c.run.Follow(ctx, scripts[0], m)
}
