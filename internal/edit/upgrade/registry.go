package upgrade

import (
	"context"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// followRegistry names OpenTofu's registry for the providers that were installed from there alone.
// OpenTofu makes the same change when it plans or applies, but `tofu show` does not, and fails.
func (u *upgrader) followRegistry(ctx context.Context, e *statefile.Editor) error {
	providers, err := u.Runner.Providers(ctx)
	if err != nil {
		return err
	}
	installed := func(a provideraddr.Address) bool {
		return slices.ContainsFunc(providers, func(p tfrun.Provider) bool { return p.Source == a.Source() })
	}
	e.RebindProviders(func(addr statefile.Addr, stored string) string {
		from, err := provideraddr.Stored(stored, addr.Type)
		to := from
		to.Host = provideraddr.OpenTofuRegistry
		if err != nil || from.Host != provideraddr.TerraformRegistry || installed(from) || !installed(to) {
			return stored
		}
		note := statefile.UpgradeNote{Subject: from.Source(), Text: "Named " + to.Host + ", where OpenTofu finds the provider"}
		if !slices.Contains(u.notes, note) {
			u.notes = append(u.notes, note)
		}
		return to.String()
	})
	return nil
}
