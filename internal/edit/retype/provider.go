package retype

import (
	"cmp"
	"path"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func (c *Converter) config() (*tfconfig.Config, error) {
	dir, err := c.runner.ConfigDir(c.ctx)
	if err != nil {
		return nil, err
	}
	return tfconfig.Load(dir, c.runner.IsOpenTofu(c.ctx))
}

// providerOf is the stored provider, unless the new type's name belongs to another.
func (c *Converter) providerOf(to statefile.Addr, oldType string, stored provideraddr.Address) (provideraddr.Address, error) {
	ref := tfconfig.DefaultProvider(to.Type)
	if ref == tfconfig.DefaultProvider(oldType) {
		return stored, nil
	}
	config, err := c.config()
	if err != nil {
		return stored, err
	}
	module, err := config.ModuleAt(to.Module)
	if err != nil {
		return stored, err
	}
	module = cmp.Or(module, config.Root)
	if block := module.Resources[to.Type+"."+to.Name]; block != nil {
		ref = block.Provider
	}
	configured, err := module.Provider(ref)
	if err != nil {
		return stored, err
	}
	address, err := provideraddr.Parse(`provider["` + configured.Source + `"]`)
	registry := provideraddr.TerraformRegistry
	if c.runner.IsOpenTofu(c.ctx) {
		registry = provideraddr.OpenTofuRegistry
	}
	address.Host = cmp.Or(address.Host, registry)
	address.Alias = configured.Ref.Alias
	address.Module = string(configured.Home())
	return address, err
}

// connect is nil for a provider that only Terraform can reach. The attributes can often be carried over without it.
func (c *Converter) connect(address provideraddr.Address) *providercall.Provider {
	if address.Module != "" || address.Key != "" || address.Namespace == "builtin" || c.unreachable[address] {
		return nil
	}
	if c.names[address] == "" {
		c.names[address] = c.localName(address)
	}
	provider, err := c.runner.Connect(c.ctx, c.state.Text(), c.names[address])
	if err != nil {
		// A state with a type that the provider has removed cannot be planned.
		provider, err = c.runner.Connect(c.ctx, nil, c.names[address])
	}
	c.unreachable[address] = err != nil
	return provider
}

// localName is what the root module calls a provider configuration.
func (c *Converter) localName(address provideraddr.Address) string {
	usual := tfconfig.ProviderRef{Name: address.Name, Alias: address.Alias}
	config, err := c.config()
	if err != nil {
		return usual.String()
	}
	for _, ref := range config.Root.ProviderRefs() {
		configured, err := config.Root.Provider(ref)
		if err == nil && ref.Alias == address.Alias && path.Base(configured.Source) == address.Name {
			return ref.String()
		}
	}
	return usual.String()
}
