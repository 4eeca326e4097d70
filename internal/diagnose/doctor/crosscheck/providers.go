package crosscheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ProviderGone is the cause of Terraform's "Provider configuration not present".
var ProviderGone = doctor.Register("provider-gone", "Resources are bound to a provider configuration that no longer exists.")

// binding is a provider configuration that is gone, and what the resources' blocks say instead.
type binding struct {
	from, to provideraddr.Address // to is zero if no block gives one that can be stored
	declared bool                 // the resources still have blocks
}

func (s Setting) providers(state *statefile.State) (findings []doctor.Finding) {
	var config *tfconfig.Config
	var order []binding
	bound := map[binding][]statefile.Addr{}
	settled := map[string]bool{}
	var previous statefile.Addr
	for _, o := range state.Objects() {
		// Terraform drops a data source without asking its provider.
		resource := o.Addr().Resource()
		if resource == previous || resource.Mode != statefile.Managed || settled[o.Provider()] {
			continue
		}
		// The root's default configuration always exists, if only as an empty one.
		stored, err := provideraddr.Parse(o.Provider())
		if err != nil || stored.IsLegacy() || (stored.Module == "" && stored.Alias == "") {
			settled[o.Provider()] = true
			continue
		}
		if config == nil {
			if config, err = tfconfig.Load(s.RootDir, tfrun.BelongsToOpenTofu(s.RootDir)); err != nil {
				return []doctor.Finding{providersNotChecked(o.Provider(), err)}
			}
		}
		b, gone, err := bindingOf(config, resource, stored)
		rehomed := false
		if gone {
			rehomed, err = isRehomed(config, o.Addr())
		}
		if err != nil {
			findings = append(findings, providersNotChecked(o.Provider(), err))
		}
		if !gone || err != nil {
			settled[o.Provider()] = true
			continue
		}
		if rehomed {
			continue
		}
		previous = resource
		if bound[b] == nil {
			order = append(order, b)
		}
		bound[b] = append(bound[b], resource)
	}
	for _, b := range order {
		findings = append(findings, s.providerGone(b, bound[b]))
	}
	return findings
}

func bindingOf(config *tfconfig.Config, resource statefile.Addr, stored provideraddr.Address) (b binding, gone bool, err error) {
	place := statefile.Addr{}
	if stored.Module != "" {
		if place, err = statefile.ParseAddr(stored.Module); err != nil {
			return b, false, err
		}
	}
	isStored := func(source string) bool { return sameSource(source, stored) }
	holder, err := config.ModuleAt(place.Module)
	if err != nil || (holder != nil && slices.ContainsFunc(holder.ProviderSources(stored.Alias), isStored)) {
		return b, false, err
	}
	module, err := config.ModuleAt(resource.Module)
	if err != nil {
		return b, false, err
	}
	b.from = stored
	if module == nil || module.Resources[resource.Type+"."+resource.Name] == nil {
		return b, true, nil
	}
	b.declared = true
	ref := module.Resources[resource.Type+"."+resource.Name].Provider
	if named, err := module.Provider(ref); err == nil && isStored(named.Source) && !named.Ref.Keyed && stored.Key == "" {
		b.to = provideraddr.Address{Host: stored.Host, Namespace: stored.Namespace, Name: stored.Name, Alias: named.Ref.Alias}
		if len(named.Module) > 0 {
			b.to.Module = "module." + strings.Join(named.Module, ".module.")
		}
	}
	return b, true, nil
}

// isRehomed reports an object that moved blocks take to a resource block, whose provider plans then use.
func isRehomed(config *tfconfig.Config, addr statefile.Addr) (bool, error) {
	to, err := config.Destined(addr)
	if err != nil || to == addr {
		return false, err
	}
	module, err := config.ModuleAt(to.Module)
	return module != nil && module.Resources[to.Type+"."+to.Name] != nil, err
}

// sameSource ignores the host, which a configuration leaves to the tool.
func sameSource(source string, stored provideraddr.Address) bool {
	return strings.HasSuffix("/"+source, strings.ToLower("/"+stored.Namespace+"/"+stored.Name))
}

func (s Setting) providerGone(b binding, resources []statefile.Addr) doctor.Finding {
	names := make([]string, len(resources))
	members := make(map[statefile.Addr]bool, len(resources))
	for i, resource := range resources {
		names[i] = resource.String()
		members[resource] = true
	}
	finding := doctor.Finding{
		Code: ProviderGone, Severity: doctor.Warning, Address: b.from.String(),
		Explanation: "The configuration has no such provider, yet it is recorded for " + termtext.Some(names, listed) + ". ",
	}
	fallback := provideraddr.Address{Host: b.from.Host, Namespace: b.from.Namespace, Name: b.from.Name}
	finding.Cure = "Put the provider block back, or name the configuration that reaches the same objects, as in: " +
		s.command("replace-provider", b.from.String(), fallback.String())
	if !b.declared {
		finding.Severity = doctor.Error
		finding.Explanation += `With no resource block either, a plan fails with "Provider configuration not present".`
		return finding
	}
	finding.Explanation += "Plans go by the resource block for now, and will fail once that is deleted."
	if b.to != (provideraddr.Address{}) {
		finding.Cure = fmt.Sprintf("Record %s, as the resource block says: %s", b.to, s.command("repair"))
		finding.Fix = &doctor.Fix{Edit: func(e *statefile.Editor) error {
			e.RebindProviders(func(addr statefile.Addr, stored string) string {
				if members[addr.Resource()] {
					return b.to.String()
				}
				return stored
			})
			return nil
		}}
	}
	return finding
}

func providersNotChecked(stored string, cause error) doctor.Finding {
	return doctor.Finding{
		Code: NotChecked, Severity: doctor.Note,
		Explanation: fmt.Sprintf("Whether %s still exists was not checked: %v", stored, cause),
		Cure:        "Correct the configuration, or run init.",
	}
}

// hasConfiguration tells a root module from a folder that only holds a state.
func hasConfiguration(dir string) bool {
	names, _ := tffile.List(dir) // what cannot be listed cannot be checked against
	return len(names) > 0
}
