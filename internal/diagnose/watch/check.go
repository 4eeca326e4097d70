// Package watch checks root modules for drift, once or repeatedly, and says when it changes.
package watch

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/locks"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Status is the outcome of a check.
type Status string

// The statuses.
const (
	Clean  Status = "clean"
	Drift  Status = "drift"
	Busy   Status = "busy" // someone is changing the state, so a plan would mislead
	Failed Status = "error"
)

// Result is one check. It holds no values from the state.
type Result struct {
	Status  Status          `json:"status"`
	Message string          `json:"message,omitempty"` // why it is Busy or Failed, or that the state is empty
	Verdict *verify.Verdict `json:"verification,omitempty"`

	digests digests
	noState bool
}

// Check plans the state that read returns from store, and takes no lock.
// The caller must scrub an error of secrets.
func Check(ctx context.Context, store backend.Store, read func() ([]byte, error), runner *tfrun.Runner, scope verify.Scope) (result Result, err error) {
	if why := Writer(ctx, store); why != "" {
		return Result{Status: Busy, Message: why}, nil
	}
	defer func() {
		// An apply that has begun since can empty a local state for a moment, or fail the plan.
		if err != nil || result.Status == Failed {
			if why := Writer(ctx, store); why != "" {
				result = Result{Status: Busy, Message: why}
				err = nil
			}
		}
	}()
	planned, err := read()
	if errors.Is(err, backend.ErrNoState) {
		// A plan from nothing would pass the loss of the state off as drift, which an apply seems to cure.
		return Result{Status: Failed, noState: true, Message: fmt.Sprintf("no state is stored at %s. "+
			"If there was one, do not apply: `tfsurgeon repair` looks for a backup", store.Location())}, nil
	}
	if err != nil {
		return Result{}, err
	}
	verdict, err := verify.Inspect(ctx, runner, planned, scope)
	if err = errors.Join(err, runner.Forget()); err != nil {
		return Result{}, err
	}
	if len(verdict.Doubts) > 0 {
		return Result{}, errors.New("the plan proves nothing: " + planreport.Doubt(verdict.Doubts[0]))
	}
	if verdict.Err() == nil {
		return Result{Status: Clean, Verdict: verdict}, nil
	}

	// An apply may have begun, or even ended, during the plan.
	if why := Writer(ctx, store); why != "" {
		return Result{Status: Busy, Message: why}, nil
	}
	now, err := read()
	if err != nil {
		return Result{}, err
	}
	if !sameVersion(now, planned) {
		return Result{Status: Busy, Message: "the state changed during the plan"}, nil
	}
	result = Result{Status: Drift, Verdict: verdict, digests: digest(verdict.Objections())}
	if state, err := statefile.Parse(now); err == nil && len(state.Objects()) == 0 {
		result.Message = "the state holds no objects, so the plan starts from nothing"
	}
	return result, nil
}

// sameVersion looks past the bytes, which `state pull` need not print the same way twice.
func sameVersion(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	one, errOne := statefile.Parse(a)
	other, errOther := statefile.Parse(b)
	return errOne == nil && errOther == nil && one.Serial() == other.Serial() && one.Lineage() == other.Lineage()
}

// Writer describes a lock whose holder may be changing things. It is "" if none can be seen.
func Writer(ctx context.Context, store backend.Store) string {
	keeper, ok := store.(backend.LockKeeper)
	if !ok || !locks.CanPeek(store) {
		return ""
	}
	// A read-only role may see the state and not its locks.
	held, _ := keeper.Locks(ctx)
	for _, lock := range held {
		lock = backend.WithLiveness(lock)
		switch {
		case lock.Leftover, lock.Liveness == backend.Dead:
		case lock.Holder == nil:
			return "the state is locked"
		case lock.Holder.Operation != "OperationTypePlan":
			return fmt.Sprintf("the state is locked by %s (%s)", lock.Holder.Who, lock.Holder.Operation)
		}
	}
	return ""
}
