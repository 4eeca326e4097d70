package provideraddr

import (
	"fmt"
	"strings"
)

// anyKey stands for whichever provider instance an object has.
const anyKey = "[*]"

// Replacement turns some addresses into others. Between two sources it keeps each alias, module
// and key. If either end says more than a source, both name one configuration.
type Replacement struct {
	from, to    Address
	sourcesOnly bool
}

// NewReplacement reads both ends as a user spells them.
func NewReplacement(from, to string) (r Replacement, err error) {
	if r.from, err = Parse(from); err != nil {
		return r, err
	}
	if r.to, err = Parse(to); err != nil {
		return r, err
	}
	if strings.Contains(r.to.Module, "[") {
		return r, fmt.Errorf("%s has a key in its module, which no provider's address can have", to)
	}
	r.sourcesOnly = r.from.onlySource() && r.to.onlySource()
	return r, nil
}

func (a Address) onlySource() bool { return a.Bare && a.Module == "" && a.Alias == "" }

func (a Address) onlyName() bool { return a.Bare && a.Namespace == "" }

// Matches reports whether a stored address is one to replace.
func (r Replacement) Matches(a Address) bool {
	from := r.from
	if !r.sourcesOnly && (from.Module != a.Module || from.Alias != a.Alias || (from.Key != "" && from.Key != anyKey && from.Key != a.Key)) {
		return false
	}
	switch {
	case from.Name != a.Name:
		return false
	case from.onlyName():
		return true
	case from.IsLegacy():
		return a.IsLegacy()
	case from.Host == "":
		return from.Namespace == a.Namespace && (a.Host == TerraformRegistry || a.Host == OpenTofuRegistry)
	}
	return from.Source() == a.Source()
}

// Apply returns what a matching address becomes in a state of the given format version.
func (r Replacement) Apply(a Address, version int) Address {
	to := r.to
	registry := TerraformRegistry
	if a.Host == OpenTofuRegistry {
		registry = OpenTofuRegistry
	}
	switch {
	case !to.onlyName():
		a.Host = to.Host
		a.Namespace = to.Namespace
		a.Bare = a.Bare && to.Bare
		if a.Host == "" && a.Namespace != "" {
			a.Host = registry
		}
	case to.Name == a.Name && !r.sourcesOnly:
	case version < 4 || (a.Namespace == "" && r.from.onlyName()):
		// An old address is only renamed.
	case to.Name == "terraform":
		a.Host = "terraform.io"
		a.Namespace = "builtin"
	default:
		a.Host = registry
		a.Namespace = "hashicorp" // as Terraform reads a name alone
	}
	a.Name = to.Name
	if !r.sourcesOnly {
		a.Module = to.Module
		a.Alias = to.Alias
		if to.Key != anyKey {
			a.Key = to.Key
		}
	}
	return a
}
