package proxy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// instance is one process of the provider. It takes one configuration, since a second would overwrite the first.
// It keeps that for one run only, so that no run inherits credentials which have expired, or a file that has changed.
type instance struct {
	// start waits for the process, which only the first caller starts.
	start   func() (*plugin.Process, error)
	started atomic.Pointer[plugin.Process]

	// configuration is the digest of request, and zero until the instance is taken. The pool's lock guards these.
	configuration digest
	request       plugin.Message
	// configure makes the call once, and gives every caller its result.
	configure func() (plugin.Message, error)
	// spoilt is set once it has failed to answer, refused its configuration, or been interrupted.
	spoilt atomic.Bool
}

// pool has a process for each distinct configuration.
type pool struct {
	program plugin.Program
	// needsSchemaCall is set for a provider that works only after it has been asked for its schema.
	needsSchemaCall bool

	mu        sync.Mutex
	instances []*instance
	closed    bool
}

var errClosed = errors.New("the command has ended")

// add returns an instance whose process starts on first use. The caller holds p.mu.
func (p *pool) add() *instance {
	in := &instance{}
	in.start = sync.OnceValues(func() (*plugin.Process, error) {
		process, err := plugin.Start(p.program)
		if err != nil {
			return nil, err
		}
		in.started.Store(process)
		p.mu.Lock()
		dropped := p.closed || !slices.Contains(p.instances, in)
		p.mu.Unlock()
		if dropped {
			process.Stop()
			return nil, errClosed
		}
		if p.needsSchemaCall {
			_, err = process.Call(context.Background(), plugin.GetSchema, nil)
		}
		return process, err
	})
	p.instances = append(p.instances, in)
	return in
}

// find returns a sound instance that fits, or a new one. The caller holds p.mu.
func (p *pool) find(fits func(*instance) bool) *instance {
	for _, in := range p.instances {
		if !in.spoilt.Load() && fits(in) {
			return in
		}
	}
	return p.add()
}

// call takes any process for a connection that is not configured. Terraform validates with a configured one too.
func (p *pool) call(ctx context.Context, in *instance, method *plugin.Method, request plugin.Message) (plugin.Message, error) {
	if in == nil {
		p.mu.Lock()
		in = p.find(func(*instance) bool { return true })
		p.mu.Unlock()
	}
	return in.call(ctx, method, request)
}

func (in *instance) call(ctx context.Context, method *plugin.Method, request plugin.Message) (plugin.Message, error) {
	process, err := in.start()
	if err != nil {
		in.spoilt.Store(true)
		return nil, unavailable(err)
	}
	response, err := process.Call(ctx, method, request)
	if method == plugin.Interrupt || (err != nil && !isUnimplemented(err)) {
		in.spoilt.Store(true)
	}
	return response, err
}

// configure returns the instance that has this configuration.
func (p *pool) configure(ctx context.Context, request plugin.Message) (*instance, plugin.Message, error) {
	configuration := sha256.Sum256(request)
	has := func(in *instance) bool { return in.configuration == configuration && !in.spoilt.Load() }
	p.mu.Lock()
	var in *instance
	if i := slices.IndexFunc(p.instances, has); i >= 0 {
		in = p.instances[i]
	} else {
		in = p.find(func(spare *instance) bool { return spare.configure == nil })
		in.configuration = configuration
		in.request = request
		in.configure = sync.OnceValues(func() (plugin.Message, error) { return in.call(ctx, plugin.Configure, request) })
	}
	p.mu.Unlock()

	response, err := in.configure()
	if plugin.Configure.Objection(response) != nil {
		in.spoilt.Store(true)
	}
	return in, response, err
}

// stopUsed stops the processes that have been configured, or have failed. It returns the first crash.
func (p *pool) stopUsed() (crash string) {
	return p.stop(func(in *instance) bool {
		process := in.started.Load()
		return in.configure != nil || in.spoilt.Load() || (process != nil && process.Exited())
	})
}

func (p *pool) stopAll() {
	p.stop(func(*instance) bool {
		p.closed = true
		return true
	})
}

// stop calls goes with p.mu held.
func (p *pool) stop(goes func(*instance) bool) (crash string) {
	var going []*plugin.Process
	p.mu.Lock()
	p.instances = slices.DeleteFunc(p.instances, func(in *instance) bool {
		if !goes(in) {
			return false
		}
		if process := in.started.Load(); process != nil {
			going = append(going, process)
		}
		return true
	})
	p.mu.Unlock()
	for _, process := range going {
		process.Stop()
		crash = cmp.Or(crash, process.Crash())
	}
	return crash
}
