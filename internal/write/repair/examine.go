package repair

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Setting is what is known around target's state. With fetchSchemas its checks may run Terraform.
func Setting(ctx context.Context, sess *session.Session, target locate.Target, fetchSchemas bool) crosscheck.Setting {
	configDir, err := target.WorkDir(ctx)
	if err != nil {
		sess.Warnf("the state is not checked against the configuration: %s", sess.Scrub(err.Error()))
	}
	installed := tfrun.Unconfigured{Root: sess.Root(target)}
	return crosscheck.Setting{
		Flags: sess.Flags(target), Secrets: sess.Secrets(target), RootDir: configDir,
		Schema: func(source, resourceType string) (*tfjson.Schema, error) {
			if !fetchSchemas {
				return installed.Schema(ctx, source, resourceType)
			}
			schema, err := sess.Runner(target).Schema(ctx, source, resourceType)
			return schema, scrubSchemaError(sess, err)
		},
		Identities: func(source string) (tfrun.Identities, error) {
			if !fetchSchemas {
				return installed.Identities(ctx, source)
			}
			identities, err := sess.Runner(target).Identities(ctx, source)
			return identities, scrubSchemaError(sess, err)
		},
		Upgrade: func(source string, objects []*statefile.Object) ([]error, error) {
			objections, err := installed.Upgrade(ctx, source, objects)
			for i, objection := range objections {
				objections[i] = scrubSchemaError(sess, objection)
			}
			if errors.Is(err, tfrun.ErrNotCached) {
				err = errors.New("only Terraform can start that provider here")
			}
			return objections, err
		},
	}
}

// scrubSchemaError keeps the errors that the checks tell apart, which quote nothing from Terraform.
func scrubSchemaError(sess *session.Session, err error) error {
	if err == nil || errors.As(err, new(*tfrun.TypeNotFoundError)) || errors.As(err, new(*tfrun.ProviderNotFoundError)) {
		return err
	}
	return errors.New(sess.Scrub(err.Error()))
}

// Examination is a state as it was read, and how far to look.
type Examination struct {
	Setting crosscheck.Setting
	// Data and ReadErr are what ReadBytes gave.
	Data    []byte
	ReadErr error
	// Parsed, unless nil, is Data as a state that is already protected. It saves parsing again.
	Parsed *statefile.State

	NoNotes bool
	// NoBackups leaves the options that restore a copy out of the findings.
	NoBackups bool
	// Restorable takes a missing state for an empty one if it has a backup, as a repair does.
	Restorable bool
	// AllOptions gives the options of damage to the bytes even where one loses nothing.
	AllOptions bool
}

// Examine finds what is wrong with a state, however damaged. It writes nothing and takes no lock.
func Examine(ctx context.Context, sess *session.Session, target locate.Target, e Examination) ([]doctor.Finding, error) {
	location := target.Store.Location()
	var findings []doctor.Finding
	if j, err := sess.Journal(); err == nil {
		pending, _ := j.Pending() // every command warns of a journal that cannot be read
		findings = e.Setting.Transactions(pending, location)
		move, err := txn.Abandoned(j, location, e.Data)
		if err != nil {
			return nil, err
		}
		if move != nil && tombstone.Read(e.Data) == nil {
			findings = append(findings, crosscheck.Migrated(move, txn.HeaderOf(e.Data).Serial))
		}
	}
	files := crosscheck.Files{RootDir: target.InitialisedDir(), Short: sess.ShortPath}
	if _, isFile := target.Store.(*local.Store); isFile {
		files.State = location
	}
	recovery := doctor.Recovery{Merge: crosscheck.GitMerge(ctx, location), Overruled: func(doctor.Code) bool { return e.AllOptions }}
	if !e.NoBackups {
		recovery.Backups = sync.OnceValue(func() []salvage.Backup { return history.Backups(ctx, sess, target) })
	}
	findings, data, err := pastStaleDigest(findings, e.Data, e.ReadErr)
	if errors.Is(err, backend.ErrNoState) {
		// Terraform takes zero bytes for no state, which is how a lost one goes unnoticed.
		if _, statErr := os.Stat(files.State); statErr == nil || (e.Restorable && !e.NoBackups && len(recovery.Backups()) > 0) {
			err = nil
		}
	}
	report := &doctor.Report{}
	undecrypted, isUndecrypted := errors.AsType[*sealed.UndecryptedError](err)
	switch {
	case isUndecrypted:
		report.Findings = undecryptedFindings(sess, undecrypted)
	case err == nil && e.Parsed != nil && e.Parsed.Encoding() == "":
		report = examineParsed(e.Parsed, e.Setting)
	case err == nil:
		// First, so that an error from Terraform is scrubbed of this state's secrets.
		protect := doctor.StateCheck(func(state *statefile.State) []doctor.Finding { sess.Protect(target, state); return nil })
		report = doctor.Examine(data, append([]doctor.Check{recovery.Check(), protect}, e.Setting.Checks()...)...)
	case len(findings) == 0 || !errors.Is(err, backend.ErrNoState):
		return nil, err
	}
	findings = append(findings, report.Findings...)
	// This note always stays, or a state that nobody read would pass for one that was examined.
	isEncrypted := func(f doctor.Finding) bool { return f.Code == doctor.Encrypted }
	if e.NoNotes {
		return slices.DeleteFunc(findings, func(f doctor.Finding) bool { return f.Severity == doctor.Note && !isEncrypted(f) }), ctx.Err()
	}
	files.Secret = !slices.ContainsFunc(findings, isEncrypted)
	if report.State != nil {
		secrets := e.Setting.SecretNotes(report.State)
		findings = append(findings, secrets...)
		files.Secret = len(secrets) > 0
	}
	return append(findings, e.Setting.FileNotes(ctx, files)...), ctx.Err() // an interrupted check finds nothing
}

func examineParsed(state *statefile.State, setting crosscheck.Setting) *doctor.Report {
	report := &doctor.Report{State: state, Findings: doctor.Structure(state)}
	for _, check := range setting.Checks() {
		if check, ok := check.(doctor.StateCheck); ok {
			report.Findings = append(report.Findings, check(state)...)
		}
	}
	return report
}

// SortFindings puts the worst first, and those of one code together.
func SortFindings(findings []doctor.Finding) {
	severities := []doctor.Severity{doctor.Error, doctor.Warning, doctor.Note}
	first := map[doctor.Code]int{}
	for i, finding := range findings {
		first[finding.Code] = cmp.Or(first[finding.Code], i+1)
	}
	slices.SortStableFunc(findings, func(a, b doctor.Finding) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), first[a.Code]-first[b.Code])
	})
}
