package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/s3"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
)

// cureDigest comes before every other cure, since they all read the state. It reports
// whether the repair ends there.
func (r *repairCommand) cureDigest(cmd *cobra.Command, flags *writeFlags, target locate.Target) (stop bool, err error) {
	f := r.f
	ctx := cmd.Context()
	if !strings.HasPrefix(target.Store.Location(), "s3://") {
		return false, nil
	}
	_, err = target.Store.Read(ctx)
	stale, ok := errors.AsType[*s3.StaleDigestError](err)
	if !ok {
		if errors.Is(err, backend.ErrNoState) {
			return false, nil
		}
		return err != nil, err
	}
	opts, err := f.txnOptions(cmd, flags)
	if err != nil {
		return true, err
	}
	step := doctor.Step{Finding: repair.DigestFinding(stale)}
	if step.Finding.Class() == doctor.Choice {
		if step.Option, err = r.answers.decide(ctx, f, step.Finding); err != nil {
			return true, err
		}
		if step.Option == "" {
			r.report.Remaining = append(r.report.Remaining, step.Finding)
			r.report.Print(f.screen(), f.screenStyle(), f.chooseCommand)
			fmt.Fprintln(f.screen(), f.WhatWasWritten())
			return true, errFindings
		}
	}
	repair.Report{Cures: []doctor.Step{step}}.Print(f.screen(), f.screenStyle(), f.chooseCommand)
	r.report.Digest = &step
	if proceed, err := f.approve(ctx, flags); !proceed {
		return true, err
	}
	done, err := repair.CureDigest(ctx, target, stale, opts)
	if err != nil {
		return true, err
	}
	fmt.Fprintln(f.screen(), done)
	return stale.Actual == "" && r.answers.restore == nil, nil
}
