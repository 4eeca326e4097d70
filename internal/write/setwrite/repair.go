package setwrite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/s3"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Repair is the Prepare of the cures that need no choice. A stale digest and an unfinished transaction come first, as for one state.
func (r *Run) Repair(ctx context.Context, sess *session.Session, m stateset.Member, fetchSchemas bool) (Change, error) {
	cure := func(ctx context.Context, sess *session.Session) (Change, error) {
		return r.cure(ctx, sess, m, fetchSchemas)
	}
	first, err := r.settling(ctx, sess, m)
	if err == nil && first.Write == nil {
		first, err = cure(ctx, sess)
		stale, isStale := errors.AsType[*s3.StaleDigestError](err)
		if !isStale {
			return first, err
		}
		first = r.curingDigest(m, stale)
		err = nil
	}
	if err != nil || first.Write == nil {
		return first, err
	}
	first.Judge(verify.Skipped())
	write := first.Write
	first.Write = func(ctx context.Context, sess *session.Session, c *Change) error {
		if err := write(ctx, sess, c); err != nil {
			return err
		}
		// What there is to cure shows only now, and nobody has seen a preview of it.
		next, err := cure(ctx, sess)
		c.Left = next.Left
		if next.Write != nil {
			c.Left = errkind.Undone.Mark(errors.New("it has more to cure, which could not be seen before. Repeat the command"))
		}
		if errors.Is(err, backend.ErrNoState) {
			return nil
		}
		return err
	}
	return first, nil
}

// settling has no Write unless a transaction on the state is unfinished.
func (r *Run) settling(ctx context.Context, sess *session.Session, m stateset.Member) (c Change, err error) {
	settle := func(ctx context.Context, sess *session.Session, approve func(txn.Settlement) bool) error {
		opts, err := pipeline.TxnOptions(ctx, sess, r.Options.Options)
		if err != nil {
			return err
		}
		var open error
		err = repair.SettleUnfinished(ctx, opts, m.Target, func(forecast txn.Settlement) (bool, error) { return approve(forecast), nil }, func(s txn.Settlement, _ bool) {
			if len(s.Doubled) > 0 {
				open = errkind.Undone.Mark(fmt.Errorf("%s\n%s", s, repair.DoubledAdvice(s)))
			}
		})
		return errors.Join(err, open)
	}
	var forecasts []string
	err = settle(ctx, sess, func(forecast txn.Settlement) bool {
		forecasts = append(forecasts, forecast.String())
		return false
	})
	if err != nil || len(forecasts) == 0 {
		return c, err
	}
	c.Kinds = []string{"Settle an interrupted transaction"}
	c.Notes = forecasts
	c.Write = func(ctx context.Context, sess *session.Session, _ *Change) error {
		return settle(ctx, sess, func(now txn.Settlement) bool { return slices.Contains(forecasts, now.String()) })
	}
	return c, nil
}

func (r *Run) curingDigest(m stateset.Member, stale *s3.StaleDigestError) Change {
	finding := repair.DigestFinding(stale)
	if finding.Class() == doctor.Choice {
		return Change{Left: remaining([]doctor.Finding{finding})}
	}
	return Change{Kinds: []string{cureKind(finding)}, Write: func(ctx context.Context, sess *session.Session, c *Change) error {
		opts, err := pipeline.TxnOptions(ctx, sess, r.Options.Options)
		if err != nil {
			return err
		}
		record, err := txn.RepairDigest(ctx, opts, m.Target, backend.Digests{Recorded: stale.Recorded, Actual: stale.Actual}, stale.Object())
		if err == nil {
			c.Transactions = append(c.Transactions, record.ID)
		}
		return err
	}}
}

func (r *Run) cure(ctx context.Context, sess *session.Session, m stateset.Member, fetchSchemas bool) (Change, error) {
	return r.Edit(ctx, sess, Edit{Targets: On(m.Target), Propose: func(ctx context.Context, w *pipeline.Write, c *Change) (any, error) {
		side := w.Sides[0]
		// A state that is lost or empty is for the cures to judge.
		if err := m.Check(side.Stored); errors.Is(err, stateset.ErrNotAState) {
			return nil, err
		}
		_, err := w.State(side)
		failure, _ := errors.AsType[*statefile.ParseError](err)
		if stateset.IsOtherFile(m, err) || (failure != nil && failure.Problem == statefile.Encrypted) {
			return nil, err
		}
		cures, err := repair.FindCures(ctx, w, repair.Options{
			Decide: func(doctor.Finding) (string, error) { return "", nil }, FetchSchemas: fetchSchemas, FileExists: m.OnDisk,
		})
		if err != nil {
			return nil, err
		}
		for _, step := range cures.Cures {
			c.Kinds = append(c.Kinds, cureKind(step.Finding))
		}
		c.Left = remaining(cures.Remaining)
		cures.Print(w.Screen(), w.Style, repair.OptionName)
		return new(cures.Report), repair.ProposeCures(ctx, w, cures)
	}})
}

func cureKind(finding doctor.Finding) string {
	return fmt.Sprintf("Cure %s: %s", finding.Code, finding.Code.Meaning())
}

// remaining is nil unless a finding is an error, or waits for a choice.
func remaining(findings []doctor.Finding) error {
	var lines []string
	for _, finding := range findings {
		line := fmt.Sprintf("%s remains", finding.Code)
		if finding.Class() == doctor.Choice {
			line = fmt.Sprintf("%s needs a choice", finding.Code)
		} else if finding.Severity != doctor.Error {
			continue
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return errkind.Undone.Mark(errors.New(strings.Join(lines, "; ")))
}
