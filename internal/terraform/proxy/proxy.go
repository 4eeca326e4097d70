// Package proxy stands between Terraform and one provider, for the runs of one command.
//
// Terraform still makes whole, real plans. The proxy saves what they would repeat: it serves the schema from a cache,
// trimmed to the types in use, and answers a request that an earlier run has made from the first answer.
//
// A provider that Terraform reattaches to escapes the lock file, so the caller must have checked its version and hash.
package proxy

import (
	"context"
	"fmt"
	"math"
	"net"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// Options say which provider to serve, and where.
type Options struct {
	Program plugin.Program
	// Socket must lie in a folder that only this user can enter, since it leads to a provider with credentials.
	Socket string
	// SchemaFile caches the schema of this very build.
	SchemaFile string
	// Changing names a folder whose files change between runs.
	Changing string
	// Remembers lets a repeated request be answered from memory. It does not suit a provider that runs programs or works on local files.
	Remembers bool
}

// Run says how to serve one run of Terraform.
type Run struct {
	// Words include the name of every type that the run may use. With none, the whole schema is served.
	Words Words
	// Afresh asks the provider again for what it has answered before.
	Afresh bool
	// Captures adds CaptureType to the schema.
	Captures bool
	// Unread are the objects that are taken to be as they are stored.
	Unread map[Object]bool
}

// Proxy serves a provider until Close. Runs take turns.
type Proxy struct {
	opts    Options
	schema  *schema
	methods map[string]*plugin.Method
	server  *grpc.Server
	pool    *pool
	answers answers
	files   localFiles

	mu  sync.Mutex
	run Run
	// imported are the types that imports have returned, which need not be in the configuration.
	imported Words
	// captured has requests to configure the provider, which hold secrets.
	captured map[string]plugin.Message
	missed   bool
	unread   int
}

// Start listens on the socket. It starts the provider only if its schema is not cached.
func Start(ctx context.Context, opts Options) (*Proxy, error) {
	p := &Proxy{opts: opts, pool: &pool{program: opts.Program}, imported: Words{}, captured: map[string]plugin.Message{}}
	p.files.dir = opts.Program.Dir
	p.files.changing = opts.Changing
	var err error
	if p.schema, err = loadSchema(ctx, opts.SchemaFile, p.pool); err != nil {
		p.pool.stopAll()
		return nil, err
	}
	p.pool.needsSchemaCall = !p.schema.isOptional()
	p.methods = plugin.MethodsByPath(p.schema.Protocol)
	listener, err := net.Listen("unix", opts.Socket)
	if err != nil {
		p.pool.stopAll()
		return nil, err
	}
	p.server = grpc.NewServer(
		grpc.ForceServerCodec(plugin.Codec{}),
		grpc.UnknownServiceHandler(p.handle),
		grpc.StatsHandler(connections{}),
		grpc.MaxRecvMsgSize(math.MaxInt32),
		// Growing a new goroutine's stack costs more than a call that is answered from memory.
		grpc.NumStreamWorkers(16),
	)
	go func() { _ = p.server.Serve(listener) }() // It ends with Close.
	return p, nil
}

// Protocol is 5 or 6.
func (p *Proxy) Protocol() int { return p.schema.Protocol }

// Schemas are the whole responses about the provider's types and their identities.
func (p *Proxy) Schemas() (types, identities plugin.Message) {
	return p.schema.Provider, p.schema.Identities
}

// Socket is where Terraform reattaches.
func (p *Proxy) Socket() string { return p.opts.Socket }

// Begin is called before each run.
func (p *Proxy) Begin(run Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.run = run
	p.missed = false
	p.answers.nextRun()
	p.unread = 0
	if run.Captures {
		clear(p.captured)
	}
	p.files.known.Clear()
	p.pool.stopUsed() // Direct calls may have left some.
}

// Outcome is what a run's own output does not tell.
type Outcome struct {
	// Crash is the panic of a provider, with its stack, or "".
	Crash string
	// MissedType means that the run needed a type that it was not served. The next one gets it.
	MissedType bool
	// Unread counts the reads that were answered with the stored object.
	Unread int
}

// End is called after each run.
func (p *Proxy) End() Outcome {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Outcome{Crash: p.pool.stopUsed(), MissedType: p.missed, Unread: p.unread}
}

// Close stops the provider's processes, and drops its answers.
func (p *Proxy) Close() {
	p.server.Stop()
	p.pool.stopAll()
}

func (p *Proxy) handle(_ any, stream grpc.ServerStream) error {
	path, _ := grpc.MethodFromServerStream(stream)
	method := p.methods[path]
	if method == nil {
		return status.Errorf(codes.Unimplemented, "tfsurgeon only plans, and does not pass %s on to a provider", path)
	}
	var request plugin.Message
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	response, err := p.answer(stream.Context(), method, request)
	if err != nil {
		return err
	}
	return stream.SendMsg(&response)
}

func (p *Proxy) answer(ctx context.Context, method *plugin.Method, request plugin.Message) (plugin.Message, error) {
	conn := connectionOf(ctx)
	switch {
	case method == plugin.GetSchema && p.currentRun().Captures:
		return append(p.schema.provider(p.serves), captureSchema()...), nil
	case isAboutCapture(method, request):
		return p.capture(conn.configured.Load(), method, request), nil
	case method == plugin.GetSchema:
		return p.schema.provider(p.serves), nil
	case method == plugin.GetIdentitySchemas && p.schema.HasIdentities:
		return p.schema.identities(p.serves), nil
	case method == plugin.Configure:
		configured, response, err := p.pool.configure(ctx, request)
		conn.configured.Store(configured)
		return response, err
	case method == plugin.Interrupt && conn.configured.Load() == nil:
		return nil, nil
	case method == plugin.ReadResource:
		if stored := p.leaveUnread(request); stored != nil {
			return stored, nil
		}
	}
	response, err := p.ask(ctx, conn.configured.Load(), method, request)
	if method == plugin.ImportResource {
		p.noteImported(response)
	}
	return response, err
}

// ask goes to the provider unless it has answered before. configured is nil for a connection that has sent no configuration.
func (p *Proxy) ask(ctx context.Context, configured *instance, method *plugin.Method, request plugin.Message) (plugin.Message, error) {
	repeatable := p.opts.Remembers && method.Repeatable && !p.currentRun().Afresh && !p.files.mayBeReadFor(request)
	repeatable = repeatable && !p.schema.readsSecret(method, request)
	key := keyOf(configured, method, request)
	if response, known := p.answers.get(key); known && repeatable {
		return response, nil
	}
	response, err := p.pool.call(ctx, configured, method, request)
	if err == nil && repeatable && method.Objection(response) == nil {
		p.answers.put(key, response)
	}
	return response, err
}

func (p *Proxy) currentRun() Run {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run
}

func (p *Proxy) serves(typeName []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run.Words == nil || p.run.Words[string(typeName)] || p.imported[string(typeName)]
}

// noteImported notes the types of an import. In older providers, that of one object returns others too.
func (p *Proxy) noteImported(response plugin.Message) {
	const objectsField, typeField = 1, 1
	for object := range response.All(objectsField) {
		typeName := object.Get(typeField)
		served := p.serves(typeName)
		p.mu.Lock()
		p.imported[string(typeName)] = true
		p.missed = p.missed || !served
		p.mu.Unlock()
	}
}

// unavailable makes Terraform report a provider that did not start as it does one that has died.
func unavailable(err error) error { return status.Error(codes.Unavailable, fmt.Sprint(err)) }
