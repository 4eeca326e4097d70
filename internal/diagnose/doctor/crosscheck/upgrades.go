package crosscheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// CannotUpgrade is the installed provider's own refusal of an object that an earlier version wrote.
var CannotUpgrade = doctor.Register("cannot-upgrade", "The installed provider cannot convert an object from its older schema version.")

// Upgrader is tfrun.Unconfigured.Upgrade, with no secrets in its errors.
type Upgrader func(source string, objects []*statefile.Object) (objections []error, err error)

// upgrades asks each provider about its outdated objects. No schema describes those.
func (s Setting) upgrades(outdated map[string][]*statefile.Object) (findings []doctor.Finding) {
	if s.Upgrade == nil {
		return nil
	}
	for _, source := range slices.Sorted(maps.Keys(outdated)) {
		objects := outdated[source]
		objections, failure := s.Upgrade(source, objects)
		unchecked := len(objects) - len(objections)
		for i, objection := range objections {
			switch {
			case objection == nil:
			case errtext.NeedsConfiguration(objection.Error()):
				unchecked++
				failure = objection
			default:
				findings = append(findings, s.cannotUpgrade(objects[i], objection))
			}
		}
		if failure != nil {
			findings = append(findings, doctor.Finding{
				Code: NotChecked, Severity: doctor.Note,
				Explanation: fmt.Sprintf("Whether %s can convert %d of its objects from an older schema version was not checked: %s", source, unchecked, oneLine(failure)),
				Cure:        "Only a plan can tell: " + s.command("verify"),
			})
		}
	}
	return findings
}

func (s Setting) cannotUpgrade(o *statefile.Object, objection error) doctor.Finding {
	return doctor.Finding{
		Code: CannotUpgrade, Severity: doctor.Error, Address: o.Ref().String(),
		Explanation: fmt.Sprintf("The installed provider refuses it at schema version %d, so every plan fails: %s", o.SchemaVersion(), oneLine(objection)),
		Cure:        "Apply once with an earlier version of the provider, or correct the record: " + s.command("edit", o.Addr().String()),
	}
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
