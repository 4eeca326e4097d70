package repair

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/setcheck"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
)

// SetChecker runs Examine on each state of a set. With fetchSchemas it may run Terraform for those that have a root module.
func SetChecker(fetchSchemas, noNotes bool) setcheck.Checker {
	folders := &crosscheck.Folders{}
	return setcheck.Checker{
		RunsTerraform: fetchSchemas, NoNotes: noNotes,
		Examine: func(ctx context.Context, sess *session.Session, m stateset.Member, r setcheck.Reading) ([]doctor.Finding, error) {
			setting := Setting(ctx, sess, m.Target, fetchSchemas)
			setting.NeedSchemas = fetchSchemas
			setting.Folders = folders
			return Examine(ctx, sess, m.Target, Examination{Setting: setting, Data: r.Data, ReadErr: r.Err, Parsed: r.Parsed, NoNotes: noNotes})
		},
	}
}
