package tfplan

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Blame is a stored object whose refresh or plan failed, or a provider configuration that failed.
type Blame struct {
	Diagnostic
	// Provider is the configuration, as the state spells it.
	Provider string
	// Object is nil where it is the provider that failed.
	Object *statefile.Object
}

// Blames finds what each error is about in a state. It leaves out those that are about nothing there.
func Blames(errs []Diagnostic, state *statefile.State) (blames []Blame) {
	providers := map[string]provideraddr.Address{}
	var spellings []string
	for _, o := range state.Objects() {
		if _, seen := providers[o.Provider()]; !seen {
			providers[o.Provider()], _ = provideraddr.Parse(o.Provider()) // One that is damaged equals no other.
			spellings = append(spellings, o.Provider())
		}
	}
	for _, d := range errs {
		if o := objectAt(state, d.Address); o != nil {
			blames = append(blames, Blame{Diagnostic: d, Provider: o.Provider(), Object: o})
			continue
		}
		failed, ok := d.provider()
		for _, spelling := range spellings {
			stored := providers[spelling]
			stored.Host = failed.Host // OpenTofu takes Terraform's registry in a state for its own.
			if ok && stored == failed {
				blames = append(blames, Blame{Diagnostic: d, Provider: spelling})
			}
		}
	}
	return blames
}

// objectAt returns an instance's current object, or else a deposed one.
func objectAt(state *statefile.State, address string) *statefile.Object {
	addr, err := statefile.ParseAddr(address)
	if err != nil || addr.IsModule() {
		return nil
	}
	if current := state.Object(statefile.Ref{Addr: addr}); current != nil {
		return current
	}
	for _, o := range state.Select(addr) {
		if o.Addr() == addr {
			return o
		}
	}
	return nil
}

// provider returns the provider configuration that the error is about.
func (d Diagnostic) provider() (provideraddr.Address, bool) {
	text := d.Address
	if source := errtext.UnconfiguredProvider(d.Detail); source != "" {
		text = `provider["` + source + `"]`
	}
	address, err := provideraddr.Parse(text)
	return address, err == nil && strings.Contains(text, `provider["`)
}
