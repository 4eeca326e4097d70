package movefinder

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// isInstance reports a change to a managed instance's current object.
func isInstance(change tfplan.Change) bool {
	return change.Resource != nil && change.Deposed == "" && change.Addr.Mode == statefile.Managed
}

func before(change tfplan.Change) *object {
	c := change.Resource.Change
	return &object{addr: change.Addr, values: c.Before, sensitive: c.BeforeSensitive}
}

func after(change tfplan.Change) *object {
	c := change.Resource.Change
	return &object{addr: change.Addr, values: c.After, unknown: c.AfterUnknown, sensitive: c.AfterSensitive}
}

// candidates returns the plan's destroys and creates. A create where the state has an
// object, which the refresh found gone, is no destination.
func (s *search) candidates(plan *tfplan.Plan, blocks map[statefile.Addr]map[string]bool) (destroys, creates []*object) {
	taken := map[statefile.Addr]bool{}
	for _, m := range s.matches {
		taken[m.to] = true
	}
	invokesAction := map[string]bool{}
	for _, invocation := range plan.JSON.ActionInvocations {
		if invocation.LifecycleActionTrigger != nil {
			invokesAction[invocation.LifecycleActionTrigger.TriggeringResourceAddress] = true
		}
	}
	for _, change := range plan.Changes {
		addr := change.Addr
		if !isInstance(change) || taken[addr] {
			continue
		}
		stored := s.State.Object(change.StoredRef())
		switch {
		case change.Kind == tfplan.KindDestroy && stored != nil:
			o := before(change)
			o.provider = storedProvider(change.Resource.ProviderName, stored.Provider())
			s.stored[addr] = change.StoredAddr
			destroys = append(destroys, o)
		case change.Kind == tfplan.KindCreate && stored == nil:
			o := after(change)
			o.provider = s.configuredProvider(change.Resource.ProviderName, addr)
			o.arguments = blocks[addr.Config()]
			s.runsOnCreate[addr] = invokesAction[change.Address] || hasProvisioner(plan, addr)
			creates = append(creates, o)
		}
	}
	return destroys, creates
}

func hasProvisioner(plan *tfplan.Plan, addr statefile.Addr) bool {
	if !typefacts.Of(addr.Type).Job {
		return false // No other type is asked about, and finding a block takes a search.
	}
	block := plan.Block(addr)
	return block != nil && len(block.Provisioners) > 0
}

// blocksOf maps each module call to nil, and each managed resource to the arguments that it sets.
func blocksOf(config *tfjson.Config) map[statefile.Addr]map[string]bool {
	blocks := map[statefile.Addr]map[string]bool{}
	var walk func(statefile.Module, *tfjson.ConfigModule)
	walk = func(path statefile.Module, module *tfjson.ConfigModule) {
		blocks[statefile.Addr{Module: path}] = nil
		if module == nil {
			return
		}
		for _, r := range module.Resources {
			arguments := map[string]bool{}
			for name := range r.Expressions {
				arguments[name] = true
			}
			blocks[statefile.Addr{Module: path, Mode: statefile.Mode(r.Mode), Type: r.Type, Name: r.Name}] = arguments
		}
		for name, call := range module.ModuleCalls {
			walk(path.Child(name, statefile.Key{}), call.Module)
		}
	}
	if config != nil {
		walk("", config.RootModule)
	}
	return blocks
}

// storedProvider is "" for an address that does not say in which module its block is.
func storedProvider(source, stored string) string {
	address, err := provideraddr.Parse(stored)
	if err != nil || address.Bare {
		return ""
	}
	return providerName(source, address.Alias, statefile.Module(address.Module))
}

func (s *search) configuredProvider(source string, addr statefile.Addr) string {
	if s.Config == nil {
		return ""
	}
	var path []string
	for _, step := range addr.Module.Steps() {
		path = append(path, step.Name)
	}
	module, err := s.Config.Module(path)
	if err != nil || module.Resources[addr.Type+"."+addr.Name] == nil {
		return ""
	}
	block, err := module.Provider(module.Resources[addr.Type+"."+addr.Name].Provider)
	if err != nil {
		return ""
	}
	return providerName(source, block.Ref.Alias, block.Home())
}

// providerName leaves out the registry's host, which differs between Terraform and OpenTofu.
func providerName(source, alias string, module statefile.Module) string {
	if parts := strings.Split(source, "/"); len(parts) == 3 {
		source = parts[1] + "/" + parts[2]
	}
	if alias != "" && !strings.HasSuffix(source, "."+alias) { // Terraform 0.12 gives NAME.ALIAS.
		source += "." + alias
	}
	if module != "" {
		source += " in " + string(module)
	}
	return source
}
