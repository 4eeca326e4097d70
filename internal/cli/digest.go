package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/s3"
	"github.com/tfsurgeon/tfsurgeon/internal/checkup"
	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

func digestFinding(stale *s3.StaleDigestError) doctor.Finding {
	finding := doctor.Finding{Code: checkup.StaleDigest, Severity: doctor.Error, Explanation: stale.Mismatch() + "."}
	restore := render.Command("tfsurgeon", "history", "restore", versionPrefix+stale.Version)
	// The row is all that keeps Terraform from a state that was rolled back or replaced, so --yes must not change it.
	if stale.Actual != "" && stale.Version != "" && !stale.Superseded {
		finding.Cure = fmt.Sprintf("The row matches the bucket's %s%s, and the object is no later state of it: it is older, damaged or another state. "+
			"To put that version back, accept the object and then run `%s`.", versionPrefix, stale.Version, restore)
		finding.Options = []doctor.Option{{Name: "accept-object", Description: "Set the row to the object's MD5. Terraform then uses the object as it is."}}
		return finding
	}
	if stale.Actual != "" {
		finding.Cure = "If the object is the right state, set the row to " + stale.Actual + ". The object stays as it is."
		finding.Fix = &doctor.Fix{}
		return finding
	}
	// The row is the only sign that there was a state, so --yes must not remove it.
	finding.Cure = "Put the object back, from the bucket's versions or a backup, or delete the row if the state is meant to be gone."
	if stale.Version != "" {
		finding.Cure = fmt.Sprintf("The bucket still has the state. To put it back, delete the row and then run `%s`.", restore)
	}
	finding.Options = []doctor.Option{{Name: "delete-row", Description: "Delete the row. Terraform then sees no state, and plans to create everything."}}
	return finding
}

// pastStaleDigest turns a read that failed on its digest into a finding, and gives the object to examine.
func pastStaleDigest(findings []doctor.Finding, data []byte, err error) ([]doctor.Finding, []byte, error) {
	stale, ok := errors.AsType[*s3.StaleDigestError](err)
	switch {
	case !ok:
		return findings, data, err
	case stale.Actual == "":
		return append(findings, digestFinding(stale)), nil, backend.ErrNoState
	}
	return append(findings, digestFinding(stale)), stale.Object(), nil
}

// cureDigest comes before every other cure, since they all read the state. It reports
// whether the repair ends there.
func (r *repair) cureDigest(cmd *cobra.Command, flags *writeFlags, target locate.Target) (stop bool, err error) {
	f, ctx := r.f, cmd.Context()
	if !strings.HasPrefix(target.Store.Location(), "s3://") {
		return false, nil
	}
	_, err = target.Store.Read(ctx)
	stale, ok := errors.AsType[*s3.StaleDigestError](err)
	if !ok {
		if errors.Is(err, backend.ErrNoState) {
			return false, nil
		}
		return err != nil, unwritten(err)
	}
	opts, err := f.txnOptions(cmd, flags)
	if err != nil {
		return true, err
	}
	r.report.Settled = []settledDocument{}
	step := doctor.Step{Finding: digestFinding(stale)}
	if step.Finding.Class() == doctor.Choice {
		if step.Option, err = r.answers.decide(ctx, f, step.Finding); err != nil {
			return true, unwritten(err)
		}
		if step.Option == "" {
			r.report.Remaining = append(r.report.Remaining, step.Finding)
			r.report.print(f.screen(), f.style())
			fmt.Fprintln(f.screen(), nothingWritten)
			return true, cmp.Or(f.result(r.report), errFindings)
		}
	}
	(&repairDocument{Cures: []doctor.Step{step}}).print(f.screen(), f.style())
	r.report.Digest = &step
	if proceed, err := f.approve(ctx, flags); !proceed {
		if err == nil {
			err = f.result(r.report)
		}
		return true, err
	}
	info := backend.NewLockInfo("tfsurgeon")
	info.Info, info.Version = opts.Command, opts.Version
	if err := stale.Repair(ctx, info, opts.LockTimeout, opts.Waiting); err != nil {
		return true, err
	}
	r.done = append(r.done, "the digest is repaired")
	fmt.Fprintln(f.screen(), render.Line(fmt.Sprintf("The digest is repaired. The row held %q.", stale.Recorded)))
	return stale.Actual == "" && r.answers.restore == nil, f.result(r.report)
}
