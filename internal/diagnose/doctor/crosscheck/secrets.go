package crosscheck

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// HoldsSecrets names attributes, never their values.
var HoldsSecrets = doctor.Register("holds-secrets", "An attribute or an output holds a secret in plain text.")

// A state with more than fullSurvey objects is sampled: each type gets an even share, and at least leastSample.
const (
	fullSurvey  = 2000
	leastSample = 20
)

// SecretNotes names the attributes of each type, and the outputs, that hold secrets.
func (s Setting) SecretNotes(state *statefile.State) (findings []doctor.Finding) {
	policy := s.Secrets
	policy.Reveal = false
	note := func(address, explanation string) {
		findings = append(findings, doctor.Finding{
			Code: HoldsSecrets, Severity: doctor.Note, Address: address, Explanation: explanation,
			Cure: "Keep the state and its backups encrypted and private. Write-only arguments and ephemeral resources keep secrets out of it.",
		})
	}
	byType := objectsByType(state)
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		objects := byType[name]
		counts := map[string]int{}
		size := len(objects)
		if len(state.Objects()) > fullSurvey {
			size = min(size, max(fullSurvey/len(byType), leastSample))
		}
		for i := range size {
			for _, attribute := range policy.For(objects[i*len(objects)/size]).Holders() {
				counts[attribute]++
			}
		}
		for _, attribute := range slices.Sorted(maps.Keys(counts)) {
			where := termtext.Count(counts[attribute], "object")
			if size < len(objects) {
				where = fmt.Sprintf("%d of the %d objects sampled from %d", counts[attribute], size, len(objects))
			}
			note(name+"."+attribute, "It holds a secret in "+where+".")
		}
	}
	for _, output := range state.Outputs() {
		if len(policy.ForOutput(output).Holders()) > 0 {
			note("output."+output.Name, "It holds a secret.")
		}
	}
	return findings
}

func objectsByType(state *statefile.State) map[string][]*statefile.Object {
	byType := map[string][]*statefile.Object{}
	for _, o := range state.Objects() {
		name := o.Addr().Type
		if o.Addr().Mode == statefile.Data {
			name = "data." + name
		}
		byType[name] = append(byType[name], o)
	}
	return byType
}
