// Package provideraddr reads and prints the address of a provider configuration, in every spelling that a state has had.
package provideraddr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// The public registries, and the namespace that Terraform 0.13 gave to addresses that had none.
const (
	TerraformRegistry = "registry.terraform.io"
	OpenTofuRegistry  = "registry.opentofu.org"
	LegacyNamespace   = "-"
)

// Address names a provider configuration. Equal spellings are equal with ==.
type Address struct {
	// Module is where the provider block is, such as "module.a". The root is "".
	Module string
	// Host and Namespace are "" in an address from before Terraform 0.13.
	Host, Namespace string
	Name, Alias     string
	// Key is OpenTofu's provider instance, in its brackets.
	Key string
	// Bare marks a spelling without the word "provider", as up to Terraform 0.10.
	Bare bool
}

const (
	identifier = `[\pL\pN\pM_-]+`
	instance   = `\[(?:"(?:[^"\\]|\\.)*"|\d+|\*)\]`
)

// The groups are the module, a quoted source, an old name, a bare name or source, the alias and the key.
var spelling = lazy.Regexp(`^((?:module\.` + identifier + `(?:` + instance + `)?\.)*)` +
	`(?:provider\["([^"]+)"\]|provider\.(` + identifier + `)|((?:[^/"\[\]\s]+/)*` + identifier + `))` +
	`(?:\.(` + identifier + `)(` + instance + `)?)?$`)

// Parse reads an address as a state or a user spells it. A source with no host gets none.
func Parse(text string) (Address, error) {
	m := spelling().FindStringSubmatch(text)
	if m == nil {
		return Address{}, fmt.Errorf(`%q is not a provider: write it like hashicorp/aws, aws.west, module.a.aws or provider["%s/hashicorp/aws"]`, text, TerraformRegistry)
	}
	a := Address{Module: strings.TrimSuffix(m[1], "."), Name: m[2] + m[3] + m[4], Alias: m[5], Key: m[6], Bare: m[4] != ""}
	if !strings.Contains(a.Name, "/") {
		return a, nil
	}
	// The library knows the legacy namespace only on Terraform's registry.
	rest, tofuLegacy := strings.CutPrefix(a.Name, OpenTofuRegistry+"/"+LegacyNamespace+"/")
	if tofuLegacy {
		a.Host = OpenTofuRegistry
		a.Namespace = LegacyNamespace
		a.Name = rest
		return a, nil
	}
	// The library would turn such a host into another.
	if !utf8.ValidString(a.Name) {
		return Address{}, fmt.Errorf("%q is not a provider: it is not UTF-8", text)
	}
	source, err := tfaddr.ParseProviderSource(a.Name)
	if err != nil {
		return Address{}, fmt.Errorf("%q is not a provider: %w", text, err)
	}
	if !a.Bare || strings.Count(a.Name, "/") > 1 {
		a.Host = svchost.ForDisplay(source.Hostname.String())
	}
	a.Namespace = source.Namespace
	a.Name = source.Type
	return a, nil
}

// Stored reads the address that a state gives for a resource. Old states leave the default provider to be implied by the type.
func Stored(text, resourceType string) (Address, error) {
	if text == "" {
		name, _, _ := strings.Cut(resourceType, "_")
		return Address{Name: name, Bare: true}, nil
	}
	return Parse(text)
}

// IsLegacy reports whether the address lacks a real namespace.
func (a Address) IsLegacy() bool { return a.Namespace == "" || a.Namespace == LegacyNamespace }

// Source returns as much of HOST/NAMESPACE/NAME as the address has.
func (a Address) Source() string {
	return strings.TrimLeft(a.Host+"/"+a.Namespace+"/"+a.Name, "/")
}

// String returns the address in its own spelling.
func (a Address) String() string {
	text := a.Source()
	switch {
	case a.Bare:
	case a.Namespace == "":
		text = "provider." + text
	default:
		text = `provider["` + text + `"]`
	}
	if a.Module != "" {
		text = a.Module + "." + text
	}
	if a.Alias != "" {
		text += "." + a.Alias + a.Key
	}
	return text
}

// Format spells the address for a state of the given format version, if that version can hold it.
func (a Address) Format(version int) (string, error) {
	if version < 4 {
		if !a.IsLegacy() || a.Key != "" {
			return "", fmt.Errorf("a state of format version %d holds only a provider's name, alias and module, so not %s; upgrade it first", version, a)
		}
		a.Host = ""
		a.Namespace = ""
	}
	if a.Namespace != "" && a.Host == "" {
		a.Host = TerraformRegistry
	}
	a.Bare = a.Module == "" && (version < 3 || (version == 3 && a.Bare))
	return a.String(), nil
}
