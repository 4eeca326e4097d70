package cures

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// These cures come before the state can be read, so they have a question in place of a review.

const writtenAtOnce = "This is written at once, with no plan."

func (s *screen) cureDigest(f doctor.Finding) {
	stale := staleDigest(s.examined)
	text := new(strings.Builder)
	repair.Report{Cures: []doctor.Step{{Finding: f, Option: s.picks.answers[subjectOf(f)]}}}.Print(text, ui.Colours, repair.OptionName)
	s.host.Confirm("Repair the digest?", text.String()+writtenAtOnce, func() {
		s.write("Repairing the digest", func(ctx context.Context, opts txn.Options) (string, error) {
			return repair.CureDigest(ctx, s.examined.Target, stale, opts)
		})
	})
}

func (s *screen) settle() {
	current := s.examined
	s.host.Block("Reading the journal", func(ctx context.Context, _ *ui.Job) (func(), error) {
		opts, err := pipeline.TxnOptions(ctx, current.Session, repairOptions)
		if err != nil {
			return nil, err
		}
		var forecasts, advice []string
		err = repair.SettleUnfinished(ctx, opts, current.Target,
			func(txn.Settlement) (bool, error) { return false, nil },
			func(forecast txn.Settlement, _ bool) {
				forecasts = append(forecasts, forecast.String())
				if len(forecast.Doubled) > 0 {
					advice = append(advice, forecast.String(), repair.DoubledAdvice(forecast))
				}
			})
		if err != nil {
			return nil, err
		}
		if len(advice) > 0 {
			return func() { s.host.Tell("In two states", termtext.Text(strings.Join(advice, "\n"))) }, nil
		}
		return func() { s.confirmSettling(forecasts) }, nil
	})
}

func (s *screen) confirmSettling(forecasts []string) {
	if len(forecasts) == 0 {
		s.reload(func() { s.host.Notify("No transaction is unfinished any more.") })
		return
	}
	target := s.examined.Target
	approve := func(forecast txn.Settlement) (bool, error) {
		if !slices.Contains(forecasts, forecast.String()) {
			return false, errors.New("transaction " + forecast.Record.ID + " was not settled, since that would no longer go as shown; look again")
		}
		return true, nil
	}
	s.host.Confirm("Settle this?", termtext.Text(strings.Join(append(slices.Clone(forecasts), writtenAtOnce), "\n")), func() {
		s.write("Settling", func(ctx context.Context, opts txn.Options) (string, error) {
			var outcomes []string
			err := repair.SettleUnfinished(ctx, opts, target, approve, func(settled txn.Settlement, _ bool) { outcomes = append(outcomes, settled.String()) })
			return termtext.Text(strings.Join(outcomes, "\n")), err
		})
	})
}

var repairOptions = pipeline.Options{Command: "tfsurgeon tui: repair"}

// write examines the state again even after an error, since part of the work may have been done.
func (s *screen) write(label string, work func(context.Context, txn.Options) (outcome string, err error)) {
	sess := s.examined.Session
	s.host.Block(label, func(ctx context.Context, _ *ui.Job) (func(), error) {
		opts, err := pipeline.TxnOptions(ctx, sess, repairOptions)
		if err != nil {
			return nil, err
		}
		outcome, err := work(ctx, opts)
		return func() {
			s.reload(func() {})
			if outcome != "" {
				s.host.Tell("Done", outcome)
			}
		}, err
	})
}
