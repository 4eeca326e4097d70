package repair

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/s3"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

var acceptObject = doctor.Option{Name: "accept-object", Description: "Set the row to the object's MD5. Terraform then uses the object as it is."}

// DigestFinding says how an S3 state's digest row can be cured.
func DigestFinding(stale *s3.StaleDigestError) doctor.Finding {
	finding := doctor.Finding{Code: crosscheck.StaleDigest, Severity: doctor.Error, Explanation: stale.Mismatch() + "."}
	restore := termtext.Command("tfsurgeon", "history", "restore", backend.VersionPrefix+stale.Version)
	// The row is all that keeps Terraform from a state that was rolled back or replaced, so --yes must not change it.
	if stale.Actual != "" && stale.Version != "" && !stale.Superseded {
		finding.Cure = fmt.Sprintf("The row matches the bucket's %s%s, and the object is no later state of it: it is older, damaged or another state. "+
			"To put that version back, accept the object and then run `%s`.", backend.VersionPrefix, stale.Version, restore)
		finding.Options = []doctor.Option{acceptObject}
		return finding
	}
	if stale.Actual != "" && stale.Superseded {
		finding.Cure = "The object is a later state than the one that the row matches. Set the row to " + stale.Actual + "."
		finding.Fix = &doctor.Fix{}
		return finding
	}
	if stale.Actual != "" {
		finding.Cure = "No version in the bucket matches the row, so nothing shows whether the object is the latest state. Check that it has your last apply."
		finding.Options = []doctor.Option{acceptObject}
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
		return append(findings, DigestFinding(stale)), nil, backend.ErrNoState
	}
	return append(findings, DigestFinding(stale)), stale.Object(), nil
}

// CureDigest makes the row agree with the object, in a transaction. It returns what to tell the user.
func CureDigest(ctx context.Context, target locate.Target, stale *s3.StaleDigestError, opts txn.Options) (string, error) {
	found := backend.Digests{Recorded: stale.Recorded, Actual: stale.Actual}
	record, err := txn.RepairDigest(ctx, opts, target, found, stale.Object())
	if err != nil {
		return "", err
	}
	return termtext.Line(fmt.Sprintf("The digest is repaired. The row held %q. To take it back: tfsurgeon undo %s", stale.Recorded, record.ID)), nil
}
