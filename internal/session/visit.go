package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Visitor is some work on each state of a set.
type Visitor[T any] struct {
	// Work runs in parallel, each time with a Session from ForMember. Its error is that member's Problem,
	// unless it shows that there is no state. Its result should not hold on to the state, whose memory is then free.
	Work func(ctx context.Context, sess *Session, m stateset.Member) (T, error)
	// Take is given each result in the set's order, on the caller's goroutine. Its error ends the visit.
	Take func(m stateset.Member, result T) error
	// Missed, unless nil, is told of each member that gives no result, in its turn and on the same goroutine.
	Missed func(m stateset.Member, why Miss)
	// AtOnce is how many members are worked on together. With 0 it suits reading.
	AtOnce int
}

// Miss is why a member gave no result. With neither field set, it has no state yet.
type Miss struct {
	// OtherFile means that it has turned out to be no state.
	OtherFile bool
	// Problem says why the work failed, and holds no secret.
	Problem string
}

func (v Visitor[T]) miss(m stateset.Member, why Miss) {
	if v.Missed != nil {
		v.Missed(m, why)
	}
}

const (
	// bytesAtOnce bounds the states in memory. One that is larger is worked on alone.
	bytesAtOnce    = 64 << 20
	garbageAllowed = 32 << 20
	// resultsWaiting is how far the work may run ahead of a slow member.
	resultsWaiting = 256
)

type outcome[T any] struct {
	result T
	err    error
	// message is made while the member's secrets are known.
	message string
}

// Visit works on every member, and goes on after a failure. Its error is Take's or the context's, or says that the set has no state.
// The caller must also act on the Coverage's Err.
func Visit[T any](ctx context.Context, s *Session, set stateset.Set, v Visitor[T]) (Coverage, error) {
	// Little stays in use, so the collector would run after every few states. This is never touched, and so takes no memory.
	defer runtime.KeepAlive(make([]byte, garbageAllowed))
	ctx, cancel := context.WithCancel(ctx)
	pending := v.start(ctx, s, set.Members)
	defer func() {
		cancel()
		for done := range pending {
			<-done // Scratch copies must be gone.
		}
	}()
	progress := s.slowProgress(tfrun.PhaseStates)
	defer progress.end()

	coverage := Coverage{PassedOver: set.PassedOver}
	for i, m := range set.Members {
		progress.reached(i+1, len(set.Members), m.Name())
		done, started := <-pending
		if !started {
			return coverage, ctx.Err()
		}
		o := <-done
		switch {
		case ctx.Err() != nil:
			return coverage, ctx.Err()
		case stateset.IsOtherFile(m, o.err):
			coverage.PassedOver++
			v.miss(m, Miss{OtherFile: true})
		case m.Err == nil && errors.Is(o.err, backend.ErrNoState):
			coverage.Unapplied++
			if !m.MayBeUnused() {
				coverage.stateless = append(coverage.stateless, m.Name())
			}
			v.miss(m, Miss{})
		case o.err != nil:
			coverage.Problems = append(coverage.Problems, Problem{State: m.Name(), Message: o.message})
			v.miss(m, Miss{Problem: o.message})
		default:
			coverage.States++
			if m.Target.PlaceIsGivenToInit() {
				coverage.AsInitialised++
			}
			if m.Target.Presumed {
				coverage.Uninitialised++
			}
			if err := v.Take(m, o.result); err != nil {
				return coverage, err
			}
		}
	}
	if coverage.States+len(coverage.Problems) == 0 && s.Shard.Count == 0 {
		return coverage, fmt.Errorf("%w: what the patterns match is other files, or has never been applied", stateset.ErrNoMatch)
	}
	return coverage, nil
}

// start sends a channel for each member in turn, which gets its outcome. It stops early if ctx ends.
func (v Visitor[T]) start(ctx context.Context, s *Session, members []stateset.Member) <-chan chan outcome[T] {
	pending := make(chan chan outcome[T], resultsWaiting)
	room := semaphore.NewWeighted(bytesAtOnce)
	share := bytesAtOnce / int64(cmp.Or(v.AtOnce, backend.MostReadsAtOnce))
	go func() {
		defer close(pending)
		for _, m := range members {
			weight := min(max(m.Size, share), bytesAtOnce)
			if room.Acquire(ctx, weight) != nil {
				return
			}
			done := make(chan outcome[T], 1)
			pending <- done
			go func() {
				defer room.Release(weight)
				done <- v.work(ctx, s, m)
			}()
		}
	}()
	return pending
}

func (v Visitor[T]) work(ctx context.Context, s *Session, m stateset.Member) (o outcome[T]) {
	sess := s.ForMember(m)
	defer sess.Close()
	for _, warning := range m.Target.Warnings {
		sess.Warnf("%s", warning)
	}
	if o.err = m.Err; o.err == nil {
		o.result, o.err = v.Work(ctx, sess, m)
	}
	if o.err != nil {
		o.message = sess.Message(ctx, o.err)
	}
	return o
}

// quietTime is how long work on a set may take without showing its progress.
const quietTime = time.Second

type setProgress struct {
	tell    func(tfrun.Event)
	phase   tfrun.Phase
	started time.Time
}

func (s *Session) slowProgress(phase tfrun.Phase) setProgress {
	return setProgress{tell: s.listener.Progress, phase: phase, started: time.Now()}
}

func (p setProgress) reached(count, total int, name string) {
	if p.tell != nil && time.Since(p.started) > quietTime {
		p.tell(tfrun.Event{Phase: p.phase, Count: count, Total: total, Address: name})
	}
}

func (p setProgress) end() {
	if p.tell != nil {
		p.tell(tfrun.Event{Phase: tfrun.PhaseDone})
	}
}
