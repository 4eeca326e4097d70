package tfrun

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/proxy"
)

// ErrNoProxy says that a provider can be reached only through Terraform.
var ErrNoProxy = errors.New("a provider can be called directly only where it can run behind the proxy")

// Connect returns a provider of the root module, such as "aws.west", as a plan of state configures it.
// The first call for each takes one small plan. The provider works until the next run.
func (r *Runner) Connect(ctx context.Context, state []byte, ref string) (*providercall.Provider, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.open(ctx)
	switch {
	case err != nil:
		return nil, err
	case s.proxies.mode == proxyNone:
		return nil, ErrNoProxy
	case s.proxies.connected[ref] != nil:
		return s.proxies.connected[ref], nil
	}
	block := fmt.Appendf(nil, "data %q \"provider\" {\n  provider = %s\n  id = %[2]q\n}\n", proxy.CaptureType, ref)
	in := Input{
		State: state, Files: map[string][]byte{scratchPrefix + "capture.tf": block},
		Targets: []string{"data." + proxy.CaptureType + ".provider"}, captures: true,
	}
	if _, err := Narrowed(ctx, in, func(ctx context.Context, in Input) ([]byte, error) { return r.plannedState(ctx, in) }); err != nil {
		return nil, err
	}
	provider := s.captured(ref)
	if provider == nil {
		return nil, fmt.Errorf("the configuration of provider %s is not known before apply", ref)
	}
	s.proxies.connected[ref] = provider
	return provider, nil
}

func (s *scratch) captured(id string) *providercall.Provider {
	for _, served := range s.proxies.started {
		if served == nil || served.Captured(id) == nil {
			continue
		}
		configured := served.Captured(id)
		schemas := schemasOf(served)
		block, isKnown := schemas.BlockIn(configured.Request())
		if isKnown {
			return providercall.New(configured, schemas, providercall.Setup{Block: block, Dir: s.dir, Env: s.site.childEnv()})
		}
	}
	return nil
}

func schemasOf(served *proxy.Proxy) *providercall.Schemas {
	types, identities := served.Schemas()
	return providercall.NewSchemas(served.Protocol(), types, identities)
}
