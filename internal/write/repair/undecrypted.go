package repair

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
)

// undecryptedFindings tells a damaged envelope, a renamed key provider, a wrong key and an absent one apart.
func undecryptedFindings(sess *session.Session, failure *sealed.UndecryptedError) []doctor.Finding {
	outside := doctor.ExamineEnvelope(failure.Stored)
	if outside.Code == doctor.BrokenEnvelope {
		return []doctor.Finding{outside}
	}
	cause := strings.Join(strings.Fields(sess.Scrub(failure.Cause.Error())), " ")
	finding := doctor.Finding{Code: crosscheck.CannotDecrypt, Severity: doctor.Error, Explanation: cause}
	switch {
	case failure.Rename != nil:
		finding.Code = crosscheck.KeyProviderRenamed
		finding.Explanation = failure.Rename.Explanation()
		finding.Cure = failure.Rename.Cure()
	case errtext.CannotDecrypt(cause):
		finding.Cure = "Give the key that the state was written with, as a fallback if it has been replaced. If the key is right, the ciphertext was altered: put back an earlier version."
	case errtext.LacksKey(cause):
		finding.Code = crosscheck.NotChecked
		finding.Severity = doctor.Note
		finding.Explanation = "The key could not be had: " + cause
		finding.Cure = "Give the variables or the credentials that the key provider needs."
	default:
		finding.Cure = "Correct what OpenTofu reports, and run doctor again."
	}
	return []doctor.Finding{finding, outside}
}
