// Package providercall asks a configured provider directly, with no run of Terraform: to list objects, to try an ID,
// or to convert an object to another type. Its answers serve to search and to draft. Only a plan proves anything.
package providercall

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// Connection leads to a provider that has its configuration.
type Connection interface {
	Call(ctx context.Context, method *plugin.Method, request plugin.Message) (plugin.Message, error)
	// Stream gives each message of a response to yield.
	Stream(ctx context.Context, method *plugin.Method, request plugin.Message, yield func(plugin.Message) error) error
	// Schemas are the whole responses about the provider's types and their identities.
	Schemas() (types, identities plugin.Message)
}

// Provider is one configuration of a provider. It is safe for concurrent use.
type Provider struct {
	conn    Connection
	schemas schemas
}

// New returns the Provider behind a connection.
func New(conn Connection) *Provider {
	return &Provider{conn: conn, schemas: indexSchemas(conn.Schemas())}
}

// Object is a real object as the provider gives it. It holds secrets.
type Object struct {
	Type string
	// Attributes are as a state stores them.
	Attributes json.RawMessage
	// Identity is nil for a type that has none.
	Identity json.RawMessage
}

// call makes the provider's objection an error.
func (p *Provider) call(ctx context.Context, method *plugin.Method, request plugin.Message) (plugin.Message, error) {
	response, err := p.conn.Call(ctx, method, request)
	if err != nil {
		return nil, fmt.Errorf("the provider did not answer %s: %w", method, err)
	}
	return response, method.Objection(response)
}

// ErrAbsent says that an ID is well formed, and that no object has it.
var ErrAbsent = errors.New("no such object exists")

// Find imports and reads the object with an import ID.
func (p *Provider) Find(ctx context.Context, typeName, id string) (Object, error) {
	const (
		askType, askID, objects                                = 1, 2, 1
		importedType, importedState, importedPrivate, identity = 1, 2, 3, 4
	)
	imported, err := p.call(ctx, plugin.ImportResource, plugin.Message{}.WithText(askType, typeName).WithText(askID, id))
	if err != nil {
		return Object{}, err
	}
	for stub := range imported.All(objects) {
		if string(stub.Get(importedType)) != typeName {
			continue
		}
		request := plugin.Message{}.WithText(plugin.ReadType, typeName).
			With(plugin.ReadState, stub.Get(importedState)).
			With(plugin.ReadPrivate, stub.Get(importedPrivate)).
			With(plugin.ReadIdentity, stub.Get(identity))
		read, err := p.call(ctx, plugin.ReadResource, request)
		if err != nil {
			return Object{}, err
		}
		return p.schemas.object(typeName, read.Get(plugin.NewState), read.Get(plugin.NewIdentity))
	}
	return Object{}, ErrAbsent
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
	return p.schemas.object(typeName, moved.Get(toState), moved.Get(toIdentity))
}

// List returns up to limit objects of a type whose list needs no argument.
func (p *Provider) List(ctx context.Context, typeName string, limit uint64) (found []Object, err error) {
	const (
		askType, askConfig, askObjects, askLimit = 1, 2, 3, 4
		identity, attributes                     = 1, 3
	)
	config, err := p.schemas.emptyListBlock(typeName)
	if err != nil {
		return nil, err
	}
	request := plugin.Message{}.WithText(askType, typeName).With(askConfig, config).WithNumber(askObjects, 1).WithNumber(askLimit, limit)
	enough := errors.New("enough")
	err = p.conn.Stream(ctx, plugin.ListResource, request, func(event plugin.Message) error {
		if err := plugin.ListResource.Objection(event); err != nil || event.Get(attributes) == nil {
			return err
		}
		object, err := p.schemas.object(typeName, event.Get(attributes), event.Get(identity))
		found = append(found, object)
		if err == nil && uint64(len(found)) >= limit {
			return enough // Not every provider keeps to the limit.
		}
		return err
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	}
	return found, nil
}
