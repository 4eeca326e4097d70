package statefile

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// RebindProviders sets each provider address to what rebind returns for it. Rebind is
// called for every object, and then for every resource that is stored with no objects.
func (e *Editor) RebindProviders(rebind func(addr Addr, provider string) string) {
	for _, o := range e.Select(Addr{}) {
		if provider := rebind(o.ref.Addr, o.provider); provider != o.provider {
			e.put(e.withProvider(o, provider))
		}
	}
	for _, stored := range e.base.entries {
		if len(stored.objects) > 0 {
			continue
		}
		current, rebound := e.emptyProviders[stored]
		if !rebound {
			current = stored.provider
		}
		if provider := rebind(stored.addr, current); provider != stored.provider {
			e.emptyProviders[stored] = provider
		} else {
			delete(e.emptyProviders, stored)
		}
	}
}

// SetProvider sets one object's provider address. All the objects of a resource must end up with the same.
func (e *Editor) SetProvider(ref Ref, provider string) error {
	return e.update(ref, func(o *Object) (*Object, error) { return e.withProvider(o, provider), nil })
}

func (e *Editor) withProvider(o *Object, provider string) *Object {
	edited := *o
	if o.version == 4 && namesProviderInstance(provider) {
		edited = *e.withField(o, "provider", jsonspan.Quote(provider))
	} else if o.ownProvider {
		edited = *e.withField(o, "provider", nil)
	}
	edited.provider = provider
	return &edited
}

// namesProviderInstance recognises OpenTofu's provider["SOURCE"].ALIAS[KEY], which only an instance can hold.
func namesProviderInstance(provider string) bool {
	_, source, _ := strings.Cut(provider, `provider["`)
	_, alias, _ := strings.Cut(source, `"].`)
	return strings.HasSuffix(alias, "]")
}
