// Package setwrite takes one command through a set of states, with one preview, one question and one ID to undo.
//
// Each state is still a transaction of its own, with its lock, verdict, backup and read-back. Prepare proposes and
// verifies every change with no lock held, and keeps only its description in memory. Write then stores each one if
// its state is still what was previewed. A state that fails is named, and the others go on.
package setwrite

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shelf"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Options apply to a whole Run.
type Options struct {
	// Options are those of each write. Screen and Ask are not used, since the states are worked on together.
	pipeline.Options
	// Request is the same whenever the command is repeated, and tells it from others. It must hold no secret.
	Request string
	// Verbose keeps each state's own preview.
	Verbose bool
	// Document, unless nil, makes a Change's Document of a write.
	Document func(*pipeline.Write) any
	// AtOnce is how many states are worked on together. With 0 it suits the set.
	AtOnce int
	// ReleaseDeadLocks lets a stopped run be settled past the locks that it left.
	ReleaseDeadLocks bool
}

// Run is one command's work on a set: Prepare, show the Preview, ask, and Write.
type Run struct {
	Options
	// ID is in the record of each transaction.
	ID string
	// Resumed means that the same request was interrupted, and that this goes on under its ID.
	Resumed bool
	// Parts are the states, once they are prepared. Coverage counts what else the patterns matched.
	Parts    []*Part
	Coverage session.Coverage

	session *session.Session
	journal *journal.Journal
	shelf   *shelf.Shelf
}

// Open starts a Run, which the caller must Close.
func Open(ctx context.Context, sess *session.Session, opts Options) (_ *Run, err error) {
	r := &Run{Options: opts, session: sess}
	if r.journal, err = sess.Journal(); err != nil {
		return nil, err
	}
	r.ID, r.Resumed = r.journal.RunFor(opts.Request)
	r.Run = r.ID
	r.Ask = nil
	if r.Resumed {
		r.settle(ctx, r.ID)
	}
	r.shelf, err = shelf.New()
	return r, err
}

// Close frees what Prepare has kept.
func (r *Run) Close() { r.shelf.Close() }

// settle closes the transactions that a run was stopped in, since a torn file cannot be previewed.
// It needs no new consent: each state ends as it was, or as that run's approved preview showed it.
func (r *Run) settle(ctx context.Context, id string) {
	if r.DryRun {
		return
	}
	opts, _ := pipeline.TxnOptions(ctx, r.session, r.Options.Options) // The journal has been opened.
	pending, _ := r.journal.Pending()                                 // Each write reports a journal that cannot be read.
	pending, _ = journal.InRun(pending, id)
	if r.ReleaseDeadLocks {
		opts.ReleasedDeadLock = func(warning string) { r.session.Warnf("%s", warning) }
	}
	for _, record := range pending {
		if record.Running {
			continue
		}
		settled, err := txn.Settle(ctx, opts, record, true)
		if err != nil {
			r.session.Warnf("%s", r.session.Describe(ctx, err))
			continue
		}
		r.session.Warnf("%s", settled)
	}
}

// Prepare finds out what each part needs, and writes nothing. Its error is the whole run's; a part keeps its own.
func (r *Run) Prepare(ctx context.Context, parts []*Part, passedOver int) (err error) {
	r.Coverage, err = r.visit(ctx, parts, func(ctx context.Context, sess *session.Session, p *Part) error {
		err := p.Member.Err
		if err == nil {
			p.Change, err = p.Prepare(ctx, sess)
		}
		if err == nil && p.Change.Write != nil && len(p.Member.SharedWith) > 0 {
			err = fmt.Errorf("its state is also that of %s, which one verdict cannot speak for. Give each a state of its own, or work on this one alone", p.Member.SharedWith[0].Name())
		}
		isNoState := stateset.IsOtherFile(p.Member, err) || errors.Is(err, backend.ErrNoState)
		if p.Member.Err == nil && isNoState {
			return err
		}
		p.Status = Unchanged
		if p.Change.Write != nil {
			p.Status = Ready
		}
		p.fail(ctx, sess, err)
		return nil
	})
	r.Coverage.PassedOver += passedOver
	r.Parts = slices.DeleteFunc(parts, func(p *Part) bool { return p.Status == "" })
	return err
}

// Write stores each change that is Ready. If it is stopped, the same request goes on from there.
func (r *Run) Write(ctx context.Context) error {
	due := slices.DeleteFunc(slices.Clone(r.Parts), func(p *Part) bool { return p.Status != Ready && p.Change.Finish == nil })
	if len(due) == 0 {
		return r.journal.EndRun(r.Request)
	}
	if err := r.journal.StartRun(r.Request, r.ID); err != nil {
		return fmt.Errorf("cannot write to the journal: %w. Make room there, or point TFSURGEON_HOME elsewhere", err)
	}
	_, err := r.visit(ctx, due, func(ctx context.Context, sess *session.Session, p *Part) error {
		if p.Status != Ready {
			p.fail(ctx, sess, p.Change.Finish(ctx, sess))
			return nil
		}
		err := p.Change.Write(ctx, sess, &p.Change)
		isUnreached := ctx.Err() != nil && errors.Is(err, ctx.Err()) && len(p.Change.Transactions) == 0
		if isUnreached {
			return nil
		}
		p.Status = Written
		p.fail(ctx, sess, err)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w. The same command goes on from here", err)
	}
	return r.journal.EndRun(r.Request)
}

// visit does some work on the parts in parallel, each in a Session of its own.
func (r *Run) visit(ctx context.Context, parts []*Part, work func(context.Context, *session.Session, *Part) error) (session.Coverage, error) {
	var set stateset.Set
	byName := map[string]*Part{}
	for _, p := range parts {
		member := p.Member
		member.Err = nil // The work reports it, with a command.
		set.Members = append(set.Members, member)
		byName[member.Name()] = p
	}
	return session.Visit(ctx, r.session, set, session.Visitor[struct{}]{
		AtOnce: r.atOnce(parts),
		Work: func(ctx context.Context, sess *session.Session, m stateset.Member) (struct{}, error) {
			p := byName[m.Name()]
			p.address(sess)
			err := work(ctx, sess, p)
			r.session.Written.Add(sess.Written.Extent())
			return struct{}{}, err
		},
		Take: func(stateset.Member, struct{}) error { return nil },
	})
}

// mostPlansAtOnce bounds the providers in memory, of which each may take hundreds of megabytes.
const mostPlansAtOnce = 4

func (r *Run) atOnce(parts []*Part) int {
	plans := r.Policy != verify.Off && slices.ContainsFunc(parts, func(p *Part) bool { return p.Member.Target.RootDir != "" })
	if plans && r.AtOnce == 0 {
		return min(runtime.GOMAXPROCS(0), mostPlansAtOnce)
	}
	return r.AtOnce
}

// With returns the parts that have a status.
func (r *Run) With(status Status) []*Part {
	return slices.DeleteFunc(slices.Clone(r.Parts), func(p *Part) bool { return p.Status != status })
}

// Problems returns the parts that failed, or have something left to do.
func (r *Run) Problems() []*Part {
	return slices.DeleteFunc(slices.Clone(r.Parts), func(p *Part) bool { return p.Err == nil })
}

// Wrote reports whether there is anything to undo.
func (r *Run) Wrote() bool {
	return slices.ContainsFunc(r.Parts, func(p *Part) bool { return len(p.Change.Transactions) > 0 })
}

// Level is the worst verdict on what is written, or is to be. It is "" if there is nothing.
func (r *Run) Level() verify.Level {
	var levels []verify.Level
	for _, p := range r.Parts {
		if p.Status == Ready || p.Status == Written || len(p.Change.Transactions) > 0 {
			levels = append(levels, p.Change.Level)
		}
	}
	if len(levels) == 0 {
		return ""
	}
	return verify.Worst(levels...)
}
