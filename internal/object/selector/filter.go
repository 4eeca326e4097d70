package selector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// The statuses of an object.
const (
	Ready   = "ready"
	Tainted = "tainted"
	Deposed = "deposed"
)

// Status is Deposed, or else Tainted, or else Ready.
func Status(o *statefile.Object) string {
	switch {
	case o.Ref().Deposed != "":
		return Deposed
	case o.Tainted():
		return Tainted
	}
	return Ready
}

// Filter keeps the objects that fit one value of each list that is not empty.
type Filter struct {
	Types []string // may hold wildcards
	// Providers are names (aws), with an alias (aws.west), sources (hashicorp/aws) or whole addresses.
	Providers []string
	// IDs are any names that identity.Named accepts.
	IDs      []string
	Statuses []string
	Modes    []string
	// Where has conditions of the form PATH=VALUE. One must hold for each path.
	Where []string
}

// IsZero reports a filter that keeps everything.
func (f Filter) IsZero() bool {
	return len(f.Types)+len(f.Providers)+len(f.IDs)+len(f.Statuses)+len(f.Modes)+len(f.Where) == 0
}

// Validate refuses a condition that cannot be read, and a status or mode that no object can have.
func (f Filter) Validate() error {
	for _, status := range f.Statuses {
		if status != Ready && status != Tainted && status != Deposed {
			return fmt.Errorf("%q is not a status: use ready, tainted or deposed", status)
		}
	}
	for _, mode := range f.Modes {
		if mode != string(statefile.Managed) && mode != string(statefile.Data) {
			return fmt.Errorf("%q is not a mode: use managed or data", mode)
		}
	}
	_, err := parseConditions(f.Where)
	return err
}

// Apply returns the objects that pass. The filter must be valid.
func (f Filter) Apply(objects []*statefile.Object) []*statefile.Object {
	types := make([]func(string) bool, len(f.Types))
	for i, name := range f.Types {
		types[i] = func(text string) bool { return text == name }
		if pattern := wildcard(name); pattern != nil {
			types[i] = pattern.MatchString
		}
	}
	isNamed := identity.Named(f.IDs)
	conditions, _ := parseConditions(f.Where)
	providers := map[[2]string]bool{}
	fitsProvider := func(o *statefile.Object) bool {
		key := [2]string{o.Provider(), o.Addr().Type}
		fits, known := providers[key]
		if !known {
			fits = slices.ContainsFunc(providerNames(o), func(name string) bool { return slices.Contains(f.Providers, name) })
			providers[key] = fits
		}
		return fits
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *statefile.Object) bool {
		return (len(types) > 0 && !slices.ContainsFunc(types, func(fits func(string) bool) bool { return fits(o.Addr().Type) })) ||
			(len(f.Modes) > 0 && !slices.Contains(f.Modes, string(o.Addr().Mode))) ||
			(len(f.Statuses) > 0 && !slices.Contains(f.Statuses, Status(o))) ||
			(len(f.Providers) > 0 && !fitsProvider(o)) ||
			(len(f.IDs) > 0 && !isNamed(o)) ||
			slices.ContainsFunc(conditions, func(c condition) bool { return !c.holds(o) })
	})
}

// providerNames lists the ways to name an object's provider.
func providerNames(o *statefile.Object) []string {
	names := []string{o.Provider()}
	address, err := provideraddr.Stored(o.Provider(), o.Addr().Type)
	if err != nil {
		return names
	}
	address.Bare = false
	names = append(names, address.String())
	for source, more := address.Source(), true; more; _, source, more = strings.Cut(source, "/") {
		names = append(names, source)
		if address.Alias != "" {
			names = append(names, source+"."+address.Alias)
		}
	}
	return names
}
