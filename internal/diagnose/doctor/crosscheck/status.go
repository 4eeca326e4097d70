package crosscheck

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Codes for a state's format and its objects' status.
var (
	LegacyFormat = doctor.Register("legacy-format", "The state is in a format from before Terraform 0.13.")
	Tainted      = doctor.Register("tainted-object", "An object is marked for replacement.")
	Deposed      = doctor.Register("deposed-object", "An object was replaced and has not been destroyed yet.")
)

func (s Setting) legacy(state *statefile.State) []doctor.Finding {
	explanation := ""
	if state.Version() < 4 {
		explanation = fmt.Sprintf("The state has format version %d, from Terraform 0.11 or older. Current versions cannot plan with it.", state.Version())
	} else if stored := legacyProvider(state); stored != "" {
		explanation = fmt.Sprintf("The provider address %s has no source, as in Terraform 0.12. Current versions stop at init.", stored)
	} else {
		return nil
	}
	return []doctor.Finding{{Code: LegacyFormat, Severity: doctor.Warning, Explanation: explanation, Cure: "Convert it: " + s.command("upgrade")}}
}

func legacyProvider(state *statefile.State) string {
	seen := map[string]bool{}
	for _, o := range state.Objects() {
		if seen[o.Provider()] {
			continue
		}
		seen[o.Provider()] = true
		// Terraform still reads provider.terraform, and a bare name in version 4 is damage, not age.
		if address, err := provideraddr.Parse(o.Provider()); err == nil && address.IsLegacy() && !address.Bare && address.Name != "terraform" {
			return o.Provider()
		}
	}
	return ""
}

func (s Setting) statuses(state *statefile.State) (findings []doctor.Finding) {
	for _, o := range state.Objects() {
		switch ref := o.Ref(); {
		case ref.Deposed != "":
			findings = append(findings, s.deposed(state, ref))
		case o.Tainted():
			findings = append(findings, doctor.Finding{
				Code: Tainted, Severity: doctor.Warning, Address: ref.String(),
				Explanation: "The next apply destroys it and creates another.",
				Cure:        "Apply, or if the object is sound: " + s.command("untaint", ref.Addr.String()),
			})
		}
	}
	return findings
}

func (s Setting) deposed(state *statefile.State, ref statefile.Ref) doctor.Finding {
	finding := doctor.Finding{
		Code: Deposed, Severity: doctor.Warning, Address: ref.String(),
		Explanation: "It was replaced, and the next apply destroys it.",
		Cure:        "Apply, or if it is already gone: " + s.forget(ref),
	}
	if state.Object(statefile.Ref{Addr: ref.Addr}) == nil {
		finding.Explanation = "Its replacement is not in the state. The next apply destroys it."
		finding.Cure = "Apply, or to keep it: " + s.command("promote", ref.Addr.String(), "--deposed", ref.Deposed)
	}
	return finding
}

func (s Setting) forget(ref statefile.Ref) string {
	if ref.Deposed != "" {
		return s.command("rm", ref.Addr.String(), "--deposed", ref.Deposed)
	}
	return s.command("rm", ref.Addr.String())
}
