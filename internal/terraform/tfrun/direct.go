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

// Connect returns providers of the root module, such as "aws" and "aws.west", as a plan of state configures them.
// It takes one small plan. They work until Close or Forget, while no run is in progress.
func (r *Runner) Connect(ctx context.Context, state []byte, refs ...string) (map[string]*providercall.Provider, error) {
	in := Input{State: state, captures: true}
	var blocks []byte
	for i, ref := range refs {
		name := fmt.Sprintf("provider%d", i)
		blocks = fmt.Appendf(blocks, "data %q %q {\n  provider = %s\n  id = %[2]q\n}\n", proxy.CaptureType, name, ref)
		in.Targets = append(in.Targets, "data."+proxy.CaptureType+"."+name)
	}
	in.Files = map[string][]byte{scratchPrefix + "capture.tf": blocks}

	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	if s.proxies.mode == proxyNone {
		return nil, ErrNoProxy
	}
	if _, err := Narrowed(ctx, in, func(ctx context.Context, in Input) ([]byte, error) { return r.plannedState(ctx, in) }); err != nil {
		return nil, err
	}
	providers := map[string]*providercall.Provider{}
	for i, ref := range refs {
		providers[ref] = s.proxies.captured(fmt.Sprintf("provider%d", i))
		if providers[ref] == nil {
			return nil, fmt.Errorf("the configuration of provider %s is not known before apply", ref)
		}
	}
	return providers, nil
}

func (p *proxies) captured(id string) *providercall.Provider {
	for _, served := range p.started {
		if served == nil {
			continue
		}
		if configured := served.Captured(id); configured != nil {
			return providercall.New(configured, schemasOf(served))
		}
	}
	return nil
}

func schemasOf(served *proxy.Proxy) *providercall.Schemas {
	types, identities := served.Schemas()
	return providercall.NewSchemas(served.Protocol(), types, identities)
}
