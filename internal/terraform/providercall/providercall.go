// Package providercall asks a configured provider directly, with no run of Terraform: to list objects, to try an ID,
// or to convert an object to another type. Its answers serve to search and to draft. Only a plan proves anything.
package providercall

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// Connection leads to a provider that has its configuration.
type Connection interface {
	Call(ctx context.Context, method *plugin.Method, request plugin.Message) (plugin.Message, error)
	// Stream gives each message of a response to yield.
	Stream(ctx context.Context, method *plugin.Method, request plugin.Message, yield func(plugin.Message) error) error
}

// Provider is one configuration of a provider. It is safe for concurrent use.
type Provider struct {
	*Schemas
	Setup Setup
	conn  Connection
	// types caches valueTypes by resource type.
	types    sync.Map
	retrying sync.Mutex
}

// Setup is what a provider was started and configured with. It holds secrets.
type Setup struct {
	// Block has the evaluated arguments of the provider block, as a JSON object.
	Block json.RawMessage
	Dir   string
	Env   map[string]string
}

// New returns the Provider behind a connection.
func New(conn Connection, schemas *Schemas, setup Setup) *Provider {
	return &Provider{Schemas: schemas, Setup: setup, conn: conn}
}

// Object is a real object as the provider gives it. It holds secrets.
type Object struct {
	Type string
	// Attributes are as a state stores them. Only a list may leave them nil.
	Attributes json.RawMessage
	// Identity is nil for a type that has none.
	Identity json.RawMessage
	// DisplayName is what a list calls it.
	DisplayName string
}

// call makes the provider's objection an error.
func (p *Provider) call(ctx context.Context, method *plugin.Method, request plugin.Message) (plugin.Message, error) {
	response, err := p.conn.Call(ctx, method, request)
	if err != nil && ctx.Err() == nil {
		// One panic fails every pending call, so each gets another try, alone.
		p.retrying.Lock()
		response, err = p.conn.Call(ctx, method, request)
		p.retrying.Unlock()
	}
	if err != nil {
		return nil, fmt.Errorf("the provider did not answer %s: %w", method, err)
	}
	return response, method.Objection(response)
}

// ErrAbsent says that an ID is well formed, and that no object has it.
var ErrAbsent = errors.New("no such object exists")

// Find imports and reads the object with an import ID.
func (p *Provider) Find(ctx context.Context, typeName, id string) (Object, error) {
	const askID = 2
	return p.find(ctx, typeName, plugin.Message{}.WithText(askID, id))
}

// FindByIdentity is Find by a resource identity.
func (p *Provider) FindByIdentity(ctx context.Context, typeName string, identity Arguments) (Object, error) {
	const askIdentity = 4
	types, err := p.typesOf(typeName)
	if err != nil {
		return Object{}, err
	}
	encoded, err := encode(identity, types.identity)
	if err != nil {
		return Object{}, fmt.Errorf("that is no identity of %s: %w", typeName, err)
	}
	return p.find(ctx, typeName, plugin.Message{}.With(askIdentity, plugin.Message{}.With(identityData, encoded)))
}

func (p *Provider) find(ctx context.Context, typeName string, sought plugin.Message) (Object, error) {
	const (
		askType, objects                                       = 1, 1
		importedType, importedState, importedPrivate, identity = 1, 2, 3, 4
	)
	imported, err := p.call(ctx, plugin.ImportResource, append(plugin.Message{}.WithText(askType, typeName), sought...))
	if err != nil {
		return Object{}, err
	}
	for stub := range imported.All(objects) {
		if string(stub.Get(importedType)) != typeName {
			continue
		}
		return p.read(ctx, typeName, plugin.Message{}.
			With(plugin.ReadState, stub.Get(importedState)).
			With(plugin.ReadPrivate, stub.Get(importedPrivate)).
			With(plugin.ReadIdentity, stub.Get(identity)))
	}
	return Object{}, ErrAbsent
}

// Refresh reads the object that a state entry with these attributes would stand for.
func (p *Provider) Refresh(ctx context.Context, typeName string, attributes Arguments) (Object, error) {
	schema := p.Resource(typeName)
	if schema == nil {
		return Object{}, fmt.Errorf("the provider has no resource type %s", typeName)
	}
	state, err := encodeBlock(attributes, schema.Block)
	if err != nil {
		return Object{}, err
	}
	return p.read(ctx, typeName, plugin.Message{}.With(plugin.ReadState, state))
}

func (p *Provider) read(ctx context.Context, typeName string, stored plugin.Message) (Object, error) {
	read, err := p.call(ctx, plugin.ReadResource, append(plugin.Message{}.WithText(plugin.ReadType, typeName), stored...))
	if err != nil {
		return Object{}, err
	}
	object, err := p.object(typeName, read.Get(plugin.NewState), read.Get(plugin.NewIdentity))
	if err == nil && object.Attributes == nil {
		err = ErrAbsent
	}
	return object, err
}

// Stored is an object as a state has it.
type Stored struct {
	// Provider is its source, with the host.
	Provider, Type string
	SchemaVersion  uint64
	Attributes     json.RawMessage
}

// Convert has the provider turn an object into one of its own types, as a moved block would.
func (p *Provider) Convert(ctx context.Context, from Stored, typeName string) (Object, error) {
	const (
		fromProvider, fromType, fromVersion, fromState, toType = 1, 2, 3, 4, 5
		inJSON, toState, toIdentity                            = 1, 1, 4
	)
	request := plugin.Message{}.WithText(fromProvider, from.Provider).WithText(fromType, from.Type).
		WithNumber(fromVersion, from.SchemaVersion).
		With(fromState, plugin.Message{}.With(inJSON, plugin.Message(from.Attributes))).
		WithText(toType, typeName)
	moved, err := p.call(ctx, plugin.MoveResource, request)
	if err != nil {
		return Object{}, err
	}
	return p.object(typeName, moved.Get(toState), moved.Get(toIdentity))
}

// List gives up to limit objects of a type to yield.
func (p *Provider) List(ctx context.Context, typeName string, arguments Arguments, limit uint64, yield func(Object)) error {
	const (
		askType, askConfig, askObjects, askLimit = 1, 2, 3, 4
		identity, displayName, attributes        = 1, 2, 3
	)
	schema := p.ListBlock(typeName)
	if schema == nil {
		return fmt.Errorf("the provider cannot list %s", typeName)
	}
	config, err := encodeBlock(arguments, schema.Block)
	if err != nil {
		return err
	}
	request := plugin.Message{}.WithText(askType, typeName).With(askConfig, config).WithNumber(askObjects, 1).WithNumber(askLimit, limit)
	var count uint64
	enough := errors.New("enough")
	err = p.conn.Stream(ctx, plugin.ListResource, request, func(event plugin.Message) error {
		if err := plugin.ListResource.Objection(event); err != nil || event.Get(identity) == nil {
			return err
		}
		object, err := p.object(typeName, event.Get(attributes), event.Get(identity))
		if err != nil {
			return err
		}
		object.DisplayName = string(event.Get(displayName))
		yield(object)
		count++
		if count >= limit {
			return enough // Not every provider keeps to the limit.
		}
		return nil
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// ReadData reads a data source, and returns its attributes as a state stores them.
func (p *Provider) ReadData(ctx context.Context, typeName string, arguments Arguments) (json.RawMessage, error) {
	const askType, askConfig, state = 1, 2, 1
	schema := p.DataSource(typeName)
	if schema == nil {
		return nil, fmt.Errorf("the provider has no data source %s", typeName)
	}
	config, err := encodeBlock(arguments, schema.Block)
	if err != nil {
		return nil, err
	}
	read, err := p.call(ctx, plugin.ReadDataSource, plugin.Message{}.WithText(askType, typeName).With(askConfig, config))
	if err != nil {
		return nil, err
	}
	return decode(read.Get(state), tfschema.Type(schema.Block))
}
