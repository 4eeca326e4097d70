// Package cures is the doctor's screen, and the findings that mark the tree.
package cures

import (
	"context"
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/s3"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Doctor examines the open state, for the tree's marks and for its own screen.
type Doctor struct {
	host *ui.Host

	base     *statefile.State // what the rest is about
	job      *ui.Job          // nil once findings are known
	findings []doctor.Finding
	done     func([]doctor.Finding)
}

// New returns a Doctor that has examined nothing yet.
func New(host *ui.Host) *Doctor { return &Doctor{host: host} }

// Action opens the screen.
func (d *Doctor) Action() ui.Action {
	return ui.Action{Binding: ui.Key("doctor", "D"), Meaning: "doctor: see what is wrong, and choose cures", Run: func(ui.Selection) { open(d) }}
}

// Examine calls done with the errors and warnings on the Stage's Base, worst first and without their
// fixes. That is on the program's goroutine: at once if they are known, and again if they change.
// A later call takes the place of this one.
func (d *Doctor) Examine(done func([]doctor.Finding)) {
	d.done = done
	if d.base != d.host.Stage().Base {
		d.refresh()
	} else if d.job == nil {
		done(d.findings)
	}
}

func (d *Doctor) refresh() {
	if d.job != nil {
		d.job.Cancel()
	}
	s := d.host.Stage()
	d.base = s.Base
	d.findings = nil
	d.job = d.host.Start("", func(ctx context.Context, job *ui.Job) (func(), error) {
		findings, err := examine(ctx, s, s.Session, repair.Examination{NoNotes: true, NoBackups: true})
		for i := range findings {
			findings[i].Fix = nil
			findings[i].Options = nil // They can hold copies of the whole state.
		}
		return func() {
			if d.job != job {
				return
			}
			d.job = nil
			d.findings = findings
			if d.done != nil {
				d.done(findings)
			}
		}, err
	})
}

// examine looks at what the Stage has read, and runs no Terraform. No state at all is no finding.
func examine(ctx context.Context, s *stage.Stage, sess *session.Session, e repair.Examination) ([]doctor.Finding, error) {
	e.Setting = repair.Setting(ctx, sess, s.Target, false)
	e.Data = s.Stored
	switch stale := staleDigest(s); {
	case stale != nil:
		e.ReadErr = stale
	case s.Stored == nil:
		e.ReadErr = backend.ErrNoState
	case s.Damage == nil:
		e.Parsed = s.Base
	}
	findings, err := repair.Examine(ctx, sess, s.Target, e)
	if errors.Is(err, backend.ErrNoState) {
		return nil, nil
	}
	repair.SortFindings(findings)
	return findings, err
}

func staleDigest(s *stage.Stage) *s3.StaleDigestError {
	stale, _ := errors.AsType[*s3.StaleDigestError](s.Damage)
	return stale
}
