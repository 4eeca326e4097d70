package merge

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	gitBaseName   = "git's common ancestor"
	gitTheirsName = "the other branch"
)

// GitFiles are the three that git hands to a merge driver. Base is empty for a file that both branches added.
type GitFiles struct{ Base, Ours, Theirs string }

// Branches is a merge of two branches' states. Both are in git's history, so it drops the only copy of nothing.
type Branches struct {
	theirs history.Named
	opts   Options
}

// Read reads the base and the other branch.
func (files GitFiles) Read(ctx context.Context, sess *session.Session, opts Options) (Branches, error) {
	info, err := os.Stat(sess.InputPath(files.Base))
	if err != nil {
		return Branches{}, err
	}
	opts.TwoWay = opts.TwoWay || info.Size() == 0
	if !opts.TwoWay {
		opts.Base, err = history.ReadLocated(ctx, sess, locate.Options{State: files.Base})
		if err != nil {
			return Branches{}, err
		}
		opts.Base.Name = gitBaseName
	}
	theirs, err := history.ReadLocated(ctx, sess, locate.Options{State: files.Theirs})
	theirs.Name = gitTheirsName
	return Branches{theirs: theirs, opts: opts}, err
}

// Propose proposes to merge the other branch into the write's state.
func (b Branches) Propose(ctx context.Context, w *pipeline.Write) (*Report, error) {
	report, err := Join(ctx, w, b.theirs, b.opts)
	return report, explainLineage(err)
}

// MarkConflict stores both states in Ours, between conflict markers. Git keeps that file whatever the outcome,
// so after a failure it must not pass for a merged state.
func (files GitFiles) MarkConflict(ctx context.Context, sess *session.Session, opts txn.Options) error {
	base, err := textenc.MaxState.ReadFile(sess.InputPath(files.Base))
	if err != nil {
		return err
	}
	theirs, err := textenc.MaxState.ReadFile(sess.InputPath(files.Theirs))
	if err != nil {
		return err
	}
	// An interrupted merge leaves a conflict too.
	ctx = context.WithoutCancel(ctx)
	target, err := sess.Locate(ctx, locate.Options{State: files.Ours})
	if err != nil {
		return err
	}
	return txn.MarkConflict(ctx, opts, target, base, theirs)
}

// FinishGit proposes the merge of the states that MarkConflict left.
func FinishGit(ctx context.Context, w *pipeline.Write, opts Options) (*Report, error) {
	side := w.Sides[0]
	marked := salvage.Unmark(side.Stored)
	if marked == nil {
		return nil, fmt.Errorf("%s holds no conflict that the merge driver left. For one that git marked itself, run `tfsurgeon repair`", w.Session.ShortPath(side.Target.Store.Location()))
	}
	theirs, err := statefile.Parse(marked.Theirs)
	if err != nil {
		return nil, fmt.Errorf("the other branch's state: %w\n`tfsurgeon repair` says what can be kept of it", err)
	}
	opts.TwoWay = opts.TwoWay || len(marked.Base) == 0
	if !opts.TwoWay {
		base, err := statefile.Parse(marked.Base)
		if err != nil {
			return nil, hint.With(fmt.Errorf("%s: %w", gitBaseName, err), "To merge without it, add %s", hint.TwoWay)
		}
		opts.Base = history.Named{Name: gitBaseName, State: base}
	}
	return Branches{theirs: history.Named{Name: gitTheirsName, State: theirs}, opts: opts}.Propose(ctx, w)
}

// ourState is the stored state or, in a conflict that the driver left with other, our side of that.
func ourState(w *pipeline.Write, other history.Named) (ours *statefile.State, conflicted bool, err error) {
	side := w.Sides[0]
	marked := salvage.Unmark(side.Stored)
	if marked == nil {
		ours, err = w.State(side)
		return ours, false, err
	}
	theirs, err := statefile.Parse(marked.Theirs)
	if err != nil || !diff.Compare(theirs, other.State).Empty() {
		return nil, true, errors.New("the state holds an unfinished merge with another branch. Finish that first: tfsurgeon merge --git")
	}
	ours, err = statefile.Parse(marked.Ours)
	if err != nil {
		return nil, true, fmt.Errorf("our branch's state: %w", err)
	}
	w.Session.Protect(side.Target, ours)
	return ours, true, nil
}
