package cli

import (
	"context"
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/setcheck"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
)

type findingRow struct {
	origin
	setcheck.Finding
}

var findingRows = rowSource[findingRow]{
	done:    "Examined",
	columns: []string{"severity", "code", "address", "other_state", "explanation", "cure", "command"},
	cells: func(f findingRow) []string {
		return []string{string(f.Severity), string(f.Code), f.Where(), f.OtherState, f.Explanation, f.Cure, f.Command}
	},
}

func (opts doctorOptions) runOnSet(ctx context.Context, f *factory) error {
	report := newSetReport(opts.verbose)
	rows := findingRows.printer(f)
	checker := repair.SetChecker(opts.schemas, opts.noNotes)
	checker.Report = func(m stateset.Member, findings []setcheck.Finding) error {
		report.add(m.Name(), findings)
		found := make([]findingRow, len(findings))
		for i, finding := range findings {
			found[i] = findingRow{originOf(m), finding}
		}
		return rows.print(m, found)
	}
	coverage, err := checker.Run(ctx, f.Session)
	if errors.Is(err, errReaderGone) {
		return errFindings
	}
	if err != nil {
		return err
	}
	f.progress.Stop()
	isHealthy := report.isSound() && coverage.Err() == nil
	if f.printsText() {
		err = report.print(f.out, f.style(), coverage)
	}
	rows.end(coverage)
	err = errors.Join(err, f.result(setHealth{isHealthy, report.counts, rows.kept, coverage}), coverage.Err())
	if err == nil && !isHealthy {
		return errFindings
	}
	return err
}

type setHealth struct {
	Healthy  bool                    `json:"healthy"`
	Counts   map[doctor.Severity]int `json:"counts"`
	Findings []findingRow            `json:"findings"`
	Coverage session.Coverage        `json:"coverage"`
}
