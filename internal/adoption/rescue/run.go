package rescue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/explain"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/merge"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options are what the user says of an interrupted apply, and of how to recover.
type Options struct {
	// Log is the apply's output, or nil.
	Log *applylog.Log
	// Since is when the apply began. Left zero, it is the time in the apply's lock.
	Since time.Time
	// Unlock is the ID of a lock whose holder the user knows to have ended.
	Unlock string
	// Checked names the doubts that the user has settled.
	Checked []string
	// Untaint keeps the tainted objects that match their configuration. ForgetGone drops the entries whose objects
	// are gone. FromNothing goes on with no stored state, although a backup has objects.
	Untaint, ForgetGone, FromNothing bool
	// Merge is for an errored.tfstate that has forked from the stored state.
	Merge  merge.Options
	Others otherstates.Choices
	// Matching has the options, the questions and the progress of the search for objects.
	Matching planmatch.Request
}

// Run is one rescue. Its steps are Open, ClearLock, Propose in a write on Target, and Conclude.
type Run struct {
	Target locate.Target
	Report Report

	opts    Options
	sess    *session.Session
	writing pipeline.Options
	request Request
	errored *Errored
	others  *otherstates.Others
	// underLock is what was stored while the apply's lock still stood, or nil.
	underLock []byte
	// applyLocked means that an apply's lock was found on this state, and leftLockFile that it was a local one.
	applyLocked, leftLockFile bool
	plan                      *Plan
	write                     *pipeline.Write
}

// Open reads all that can be refused, while the lock and the time in it are still there. It changes nothing.
func Open(ctx context.Context, sess *session.Session, writing pipeline.Options, opts Options) (*Run, error) {
	target, err := sess.Target(ctx)
	if err != nil {
		return nil, err
	}
	r := &Run{Target: target, Report: Report{sess: sess, target: target}, opts: opts, sess: sess, writing: writing}
	if target.RootDir != "" {
		r.errored, err = FindErrored(ctx, target)
		if err != nil {
			return nil, err
		}
	}
	expectsMerge := opts.Merge.Base.State != nil || len(opts.Merge.Keep) > 0 || opts.Merge.Rest != ""
	if r.errored != nil {
		sess.Protect(target, r.errored.State)
		opts.Others.KeepLineage = r.errored.State.Lineage()
	} else if expectsMerge {
		sess.Warnf("there is no errored.tfstate here, so nothing is merged")
	}

	opts.Others.Ask = writing.Ask
	r.others, err = otherstates.Read(ctx, sess, target, opts.Others)
	if err != nil {
		return nil, err
	}
	r.Report.Others = r.others
	r.request = Request{Claim: opts.Matching, Untaint: r.askToUntaint, ForgetGone: opts.ForgetGone}
	r.request.Claim.Others = r.others.Managed
	r.request.Log = opts.Log
	r.request.Since = opts.Since
	r.request.Checked = opts.Checked
	return r, nil
}

func (r *Run) askToUntaint(ctx context.Context, t Tainted) (bool, error) {
	if r.opts.Untaint || r.writing.Ask == nil {
		return r.opts.Untaint, nil
	}
	question := termtext.Line(t.Address) + " is tainted, and matches its configuration. A provisioner may not have finished. Keep it rather than destroy it?"
	return r.writing.Ask(ctx, consent.Choice{Question: question})
}

// Propose shows the recovery, and proposes it as one change.
func (r *Run) Propose(ctx context.Context, w *pipeline.Write) error {
	r.write = w
	side := w.Sides[0]
	stored, err := w.State(side)
	if err != nil {
		return err
	}
	if err := r.checkNotLost(ctx, side); err != nil {
		return err
	}
	var proposal txn.Proposal
	start := stored
	if r.errored != nil {
		start, proposal.Exception, err = r.takeErrored(ctx, stored)
		if err != nil {
			return err
		}
		proposal.Files = r.errored.SetAside()
	}

	r.request.Claim.State = start
	r.request.Stored = stored
	r.request.Before = sync.OnceValue(func() *statefile.State { return r.stateBeforeApply(ctx, stored) })
	r.plan, err = Prepare(ctx, r.sess.Runner(side.Target), r.request)
	if err != nil {
		return explain.Advise(ctx, r.sess, side.Target, stored, err)
	}
	switch {
	case r.plan.Adoption != nil:
		err = r.addAdoption(&proposal)
	case r.plan.State != stored:
		proposal.Parsed, err = withSerialAfter(r.plan.State, start)
	}
	if err != nil {
		return err
	}
	side.Module = &side.Target

	r.Report.fill(r.plan)
	r.Report.print(w.Screen(), w.Style)
	inferred := r.plan.Claims.InferredTypes()
	if len(inferred) > 0 {
		r.others.Print(w.Screen())
	}
	if err := r.others.Permit(ctx, inferred); err != nil {
		return r.keepingSince(err)
	}
	return side.Propose(proposal)
}

func (r *Run) addAdoption(proposal *txn.Proposal) error {
	side := r.write.Sides[0]
	adoption := r.plan.Adoption
	files, err := propose.Files(r.write, adoption)
	if err != nil {
		return err
	}
	proposal.Files = append(proposal.Files, files...)
	proposal.State = adoption.State
	proposal.Parsed = r.plan.adopted
	r.sess.Protect(side.Target, proposal.Parsed)
	propose.Adopting(side, adoption.Objects, engine.Options{AllowUnverified: r.write.AllowUnverified})
	return nil
}

func withSerialAfter(state, earlier *statefile.State) (*statefile.State, error) {
	serial, err := earlier.NextSerial()
	if err != nil {
		return nil, err
	}
	return WithSerial(state, serial)
}

// keepingSince adds the apply's time to the command that a refusal prints, since the lock that held it is gone.
func (r *Run) keepingSince(err error) error {
	refused, ok := errors.AsType[*consent.RefusedError](err)
	if ok && r.opts.Since.IsZero() && !r.request.Since.IsZero() {
		refused.Choice.Answers = append(refused.Choice.Answers, r.sinceChoice())
	}
	return err
}

func (r *Run) sinceChoice() hint.Choice {
	return hint.Since.To(r.request.Since.UTC().Format(time.RFC3339))
}

// Conclude says whether to apply again, once the write has ended without an error. It reports whether a person is needed.
func (r *Run) Conclude() (needsPerson bool) {
	w := r.write
	stored := w.Record != nil || !w.Changed()
	settled := stored && !r.Report.Locked
	r.Report.SafeOnceWritten = r.plan.Safe()
	r.Report.Safe = r.Report.SafeOnceWritten && settled
	r.Report.conclude(w.Screen(), w.Style, settled)
	staysLocked := r.Report.Locked && r.opts.Unlock == ""
	return !r.plan.Safe() || staysLocked
}

// checkNotLost refuses to start from nothing where a state has been stored before. A kill or a full disk can
// empty a file, and no search finds the passwords and keys that only the state held.
func (r *Run) checkNotLost(ctx context.Context, side *txn.Side) error {
	if side.Stored != nil || r.opts.FromNothing {
		return nil
	}
	isManaged := func(o *statefile.Object) bool { return o.Addr().Mode == statefile.Managed }
	for _, backup := range history.Backups(ctx, r.sess, side.Target) {
		state := backup.State
		superseded := r.errored != nil && r.errored.State.Lineage() == state.Lineage() && r.errored.State.Serial() >= state.Serial()
		if superseded || !slices.ContainsFunc(state.Objects(), isManaged) {
			continue
		}
		err := fmt.Errorf("no state is stored, but %s has %s at serial %d, so the state may have been lost. Do not apply.\nRestore it with `%s`, and then rescue",
			backup.Name, termtext.Count(len(state.Objects()), "object"), state.Serial(), r.Report.command("repair"))
		return errkind.Undone.Mark(hint.With(err, "If that copy is of another state, or its objects are gone, add %s", hint.FromNothing))
	}
	return nil
}
