package crosscheck

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// OtherRegistry is what an apply with OpenTofu leaves to a directory that Terraform initialised.
var OtherRegistry = doctor.Register("other-registry", "The state names a provider in one public registry, and it is installed from the other.")

// registries has no fix: the directory's init may be what is out of date.
func (s Setting) registries(state *statefile.State) (findings []doctor.Finding) {
	spellings := map[string]bool{}
	sources := map[string]bool{}
	for _, o := range state.Objects() {
		if spellings[o.Provider()] {
			continue
		}
		spellings[o.Provider()] = true
		stored, err := provideraddr.Parse(o.Provider())
		if err != nil || stored.IsLegacy() || sources[stored.Source()] {
			continue
		}
		sources[stored.Source()] = true
		if installed := tfrun.OtherRegistry(s.RootDir, stored.Source()); installed != "" {
			findings = append(findings, doctor.Finding{
				Code: OtherRegistry, Severity: doctor.Error, Address: stored.Source(),
				Explanation: fmt.Sprintf("Only %s is installed, which counts as another provider, so every plan fails.", installed),
				Cure:        "Run init with the tool that wrote the state, or record the installed one: " + s.command("replace-provider", stored.Source(), installed),
			})
		}
	}
	return findings
}
