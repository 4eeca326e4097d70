package statefile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
)

// storedProvider allows the spaces that Terraform does, which reads the address as an expression.
func storedProvider(text, resourceType string) (provideraddr.Address, error) {
	return provideraddr.Stored(strings.ReplaceAll(text, " ", ""), resourceType)
}

func hasLegacyProvider(e *entry) bool {
	if len(e.objects) > 0 && e.objects[0].ownProvider {
		return false
	}
	address, err := storedProvider(e.provider, e.addr.Type)
	return err == nil && address.IsLegacy()
}

// checkSources refuses a misspelt name, which would leave the default in force.
func (u *upgrader) checkSources() error {
	if len(u.opts.Sources) == 0 {
		return nil
	}
	used := map[string]bool{}
	for _, e := range u.entries {
		address, _ := storedProvider(e.provider, e.addr.Type)
		used[address.Name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(u.opts.Sources)) {
		source, err := provideraddr.Parse(u.opts.Sources[name])
		if err != nil || !source.Bare || source.IsLegacy() || source.Module+source.Alias != "" {
			return fmt.Errorf("%q is not a provider source; write it as NAMESPACE/NAME or HOST/NAMESPACE/NAME", u.opts.Sources[name])
		}
		if !used[name] {
			return fmt.Errorf("the state has no provider named %q; it has %q", name, slices.Sorted(maps.Keys(used)))
		}
	}
	return nil
}

// provider gives the one address that version 4 holds for all of a resource's objects.
func (u *upgrader) provider(addr Addr, objects []*Object) (string, error) {
	if objects[0].ownProvider {
		return "", nil
	}
	stored := ""
	for _, o := range objects {
		stored = cmp.Or(stored, o.provider)
		if o.provider != "" && o.provider != stored {
			u.note(addr.String(), "The instances named different providers, and all now have that of the first")
		}
	}
	if u.opts.Provider != nil {
		if chosen := u.opts.Provider(addr, stored); chosen != "" {
			return chosen, nil
		}
	}
	if known := u.providers[stored]; known != "" {
		return known, nil
	}
	address, err := storedProvider(stored, addr.Type)
	if err != nil {
		return "", fmt.Errorf("%w; correct it first, with `tfsurgeon repair` or `tfsurgeon replace-provider`", err)
	}
	bare := address.Bare
	if bare {
		address.Module = string(addr.Module.Config())
	}
	if hasDigitModule(Module(address.Module)) {
		return "", fmt.Errorf("its provider is in %s, and no Terraform after 0.11 loads a name that starts with a digit; change it first, with `tfsurgeon replace-provider`", address.Module)
	}
	if address.IsLegacy() {
		source, err := provideraddr.Parse(u.source(address.Name))
		if err != nil {
			return "", err
		}
		address.Host = source.Host
		address.Namespace = source.Namespace
		address.Name = source.Name
	}
	text, err := address.Format(4)
	if !bare {
		u.providers[stored] = text
	}
	return text, err
}

func (u *upgrader) source(name string) string {
	source, given := u.opts.Sources[name]
	switch {
	case given:
		u.note("", fmt.Sprintf("The provider %s is %s, as given.", name, source))
	case name == "terraform":
		source = "terraform.io/builtin/terraform"
	default:
		source = "hashicorp/" + name
		u.note("", fmt.Sprintf("The provider %s is taken to be %s, the default.", name, source))
	}
	return source
}
