package op

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ReplaceProvider binds resources to another provider source or configuration.
type ReplaceProvider struct {
	// From and To are as provider.NewReplacement reads them.
	From, To string
	// Addresses are addresses or patterns. None means the whole state.
	Addresses []string
	// IfPresent makes it no error that the state lacks the provider, or one of the addresses.
	IfPresent bool
}

// binding is an object's provider, or that of a resource with no objects.
type binding struct {
	addr   statefile.Addr
	stored string
}

// Apply implements Op.
func (r ReplaceProvider) Apply(d *Draft) error {
	replacement, err := provideraddr.NewReplacement(r.From, r.To)
	if err != nil {
		return err
	}
	bindings, objects, err := r.selected(d)
	if err != nil {
		return err
	}
	version := d.Editor.Base().Version()
	rebound := map[binding]string{}
	parsed := map[string]provideraddr.Address{}
	sources := map[string]bool{}
	present := map[string]bool{}
	for _, b := range bindings {
		before, known := parsed[b.stored]
		if !known || b.stored == "" {
			if before, err = provideraddr.Stored(b.stored, b.addr.Type); err != nil {
				present[b.stored] = true
				continue
			}
			parsed[b.stored] = before
			present[before.String()] = true
		}
		if !replacement.Matches(before) {
			continue
		}
		if before.IsLegacy() {
			sources[provideraddr.LegacyNamespace+"/"+before.Name] = true
		} else {
			sources[before.Source()] = true
		}
		if after := replacement.Apply(before, version); after != before {
			if after.Key != "" && after.Host != provideraddr.OpenTofuRegistry && before.Key == "" && !d.hasProviderInstances() {
				return fmt.Errorf("%s names a provider instance, which only OpenTofu reads; Terraform would drop the resource", r.To)
			}
			if rebound[b], err = after.Format(version); err != nil {
				return err
			}
		}
	}
	switch {
	case len(sources) == 0 && r.IfPresent:
		return nil
	case len(sources) == 0:
		return fmt.Errorf("nothing selected uses %s; in use: %s", r.From, cmp.Or(termtext.Some(slices.Sorted(maps.Keys(present)), mostListed), "none"))
	case len(sources) > 1:
		return fmt.Errorf("%s could mean several providers: %s; name one", r.From, termtext.Some(slices.Sorted(maps.Keys(sources)), mostListed))
	}
	if err := d.rebind(objects, rebound); err != nil {
		return err
	}
	return d.checkRebound(bindings, rebound)
}

// rebind goes through the whole state if it is given no objects.
func (d *Draft) rebind(objects []*statefile.Object, rebound map[binding]string) error {
	if objects == nil {
		d.Editor.RebindProviders(func(addr statefile.Addr, stored string) string {
			return cmp.Or(rebound[binding{addr, stored}], stored)
		})
	}
	for _, o := range objects {
		if provider := rebound[binding{o.Addr(), o.Provider()}]; provider != "" {
			if err := d.Editor.SetProvider(o.Ref(), provider); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Draft) hasProviderInstances() bool {
	return slices.ContainsFunc(d.Editor.Base().Objects(), func(o *statefile.Object) bool {
		address, err := provideraddr.Parse(o.Provider())
		return err == nil && address.Key != ""
	})
}

// selected also returns the objects, if the bindings are those of some objects alone. A script may name thousands in turn.
func (r ReplaceProvider) selected(d *Draft) (bindings []binding, objects []*statefile.Object, err error) {
	if len(r.Addresses) == 0 {
		return allBindings(d.Editor), nil, nil
	}
	// Only an address can reach a resource with no objects.
	chosen := map[statefile.Addr]bool{}
	var others []string
	for _, arg := range r.Addresses {
		scope, err := statefile.ParseAddr(arg)
		fits := false
		for _, empty := range d.catalog().emptyResources() {
			if err == nil && scope.Contains(empty) {
				chosen[empty] = true
				fits = true
			}
		}
		if !fits || len(d.Editor.Select(scope)) > 0 {
			others = append(others, arg)
		}
	}
	if r.IfPresent {
		others = slices.DeleteFunc(others, d.lacks)
	}
	reachesEmpty := len(chosen) > 0
	found, err := d.findAll(others)
	for _, o := range found {
		if !chosen[o.Addr()] {
			chosen[o.Addr()] = true
			isOther := func(other *statefile.Object) bool { return other.Addr() != o.Addr() }
			objects = append(objects, slices.DeleteFunc(d.Editor.Select(o.Addr()), isOther)...) // with its deposed ones
		}
	}
	if reachesEmpty {
		return slices.DeleteFunc(allBindings(d.Editor), func(b binding) bool { return !chosen[b.addr] }), nil, err
	}
	for _, o := range objects {
		bindings = append(bindings, binding{o.Addr(), o.Provider()})
	}
	return bindings, objects, err
}

// lacks reports a well-formed address or pattern that selects nothing.
func (d *Draft) lacks(arg string) bool {
	_, err := d.find(arg)
	missing, ok := errors.AsType[*selector.NoMatchError](err)
	return ok && missing.Invalid == nil
}

// allBindings has the resources with no objects last.
func allBindings(editor *statefile.Editor) (all []binding) {
	editor.RebindProviders(func(addr statefile.Addr, stored string) string {
		all = append(all, binding{addr, stored})
		return stored
	})
	return all
}

func emptyResourcesOf(editor *statefile.Editor) (resources []statefile.Addr) {
	for _, b := range allBindings(editor)[len(editor.Select(statefile.Addr{})):] {
		resources = append(resources, b.addr)
	}
	return resources
}

// checkRebound refuses a resource left with two configurations, and notes those that no preview shows.
func (d *Draft) checkRebound(bindings []binding, rebound map[binding]string) error {
	checked := map[statefile.Addr]bool{}
	for _, b := range bindings {
		resource := b.addr.Resource()
		if rebound[b] == "" || checked[resource] {
			continue
		}
		checked[resource] = true
		objects := d.Editor.Select(resource)
		if len(objects) == 0 {
			d.note("%s has no instances; its provider becomes %s.", resource, rebound[b])
		}
		// Before version 4, each instance has an entry of its own.
		for i := 1; i < len(objects) && d.Editor.Base().Version() == 4; i++ {
			first := objects[0]
			o := objects[i]
			if !sameConfiguration(first.Provider(), o.Provider()) {
				return fmt.Errorf("%s and %s would have different providers, and a resource has only one; name all of %s", first.Ref(), o.Ref(), resource)
			}
		}
	}
	return nil
}

// sameConfiguration allows OpenTofu's provider instances to differ.
func sameConfiguration(a, b string) bool {
	if a == b {
		return true
	}
	first, firstErr := provideraddr.Parse(a)
	second, secondErr := provideraddr.Parse(b)
	first.Key = second.Key
	return firstErr == nil && secondErr == nil && first == second
}
