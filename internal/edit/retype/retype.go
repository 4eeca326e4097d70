// Package retype turns a stored object into one of another resource type. What it makes is only a candidate: the plan decides.
package retype

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Converter implements op.Converter with the providers of one root module. It starts nothing until it is asked.
type Converter struct {
	ctx    context.Context
	runner *tfrun.Runner
	state  *statefile.State
	// names has what the root module calls each provider configuration.
	names map[provideraddr.Address]string
	// unreachable has those that cannot be called directly.
	unreachable map[provideraddr.Address]bool
}

// New returns a Converter that works for as long as ctx. Providers are configured as a plan of state would have them.
func New(ctx context.Context, runner *tfrun.Runner, state *statefile.State) *Converter {
	return &Converter{ctx: ctx, runner: runner, state: state, names: map[provideraddr.Address]string{}, unreachable: map[provideraddr.Address]bool{}}
}

// job is one object on its way to another type.
type job struct {
	object *statefile.Object
	toType string
	// oldSchema is nil for a type that its provider has removed.
	oldSchema, newSchema     *tfjson.Schema
	oldProvider, newProvider provideraddr.Address
}

func (c *Converter) prepare(o *statefile.Object, to statefile.Addr) (j job, err error) {
	j = job{object: o, toType: to.Type}
	j.oldProvider, err = provideraddr.Stored(o.Provider(), o.Addr().Type)
	if err != nil {
		return j, err
	}
	j.newProvider, err = c.providerOf(to, o.Addr().Type, j.oldProvider)
	if err != nil {
		return j, err
	}
	j.oldSchema, _ = c.runner.Schema(c.ctx, j.oldProvider.Source(), o.Addr().Type) // The old provider may be gone.
	j.newSchema, err = c.runner.Schema(c.ctx, j.newProvider.Source(), to.Type)
	return j, err
}

// Lacks implements op.Converter.
func (c *Converter) Lacks(o *statefile.Object, to statefile.Addr) bool {
	if to.Mode == statefile.Data {
		_, err := c.runner.DataSchema(c.ctx, providerSource(o), to.Type)
		return errors.As(err, new(*tfrun.TypeNotFoundError))
	}
	_, err := c.prepare(o, to)
	return errors.As(err, new(*tfrun.TypeNotFoundError))
}

func providerSource(o *statefile.Object) string {
	address, _ := provideraddr.Stored(o.Provider(), o.Addr().Type) // The plan reports one that is damaged.
	return address.Source()
}

// Convert implements op.Converter. It takes the first way that works, from the most faithful to the least.
func (c *Converter) Convert(o *statefile.Object, to statefile.Addr) (op.Conversion, error) {
	if o.IsFlat() {
		return op.Conversion{}, errors.New("its attributes are in the flat form of Terraform 0.11; apply once, or run `tfsurgeon upgrade`")
	}
	j, err := c.prepare(o, to)
	if err != nil {
		return op.Conversion{}, err
	}
	provider := c.connect(j.newProvider)
	if provider != nil {
		stored := providercall.Stored{Provider: j.oldProvider.Source(), Type: o.Addr().Type, SchemaVersion: o.SchemaVersion(), Attributes: o.Attributes()}
		converted, err := provider.Convert(c.ctx, stored, to.Type)
		if err == nil && converted.Attributes != nil {
			return j.conversion(converted.Attributes, "the provider converted the objects"), nil
		}
	}
	if j.hasSameSchema() {
		// The refresh stores the identity of the new type.
		fields := map[string]json.RawMessage{"identity": nil, "identity_schema_version": nil}
		return op.Conversion{Provider: j.newProvider.String(), Fields: fields, How: "the schemas are the same"}, nil
	}
	old := j.carry()
	if provider != nil && !old.isComplete() {
		imported, err := provider.Find(c.ctx, to.Type, o.ID())
		if err == nil {
			return j.fromImport(imported.Attributes, old)
		}
	}
	if len(old.misfits) > 0 {
		return op.Conversion{}, fmt.Errorf("that type has no place for %s, and the object could not be imported by its ID. "+
			"Forget it with `tfsurgeon rm`, and take it in again with `tfsurgeon adopt`", strings.Join(old.misfits, ", "))
	}
	attributes, err := j.encode(old.values)
	return j.conversion(attributes, "the attributes were carried over"), errors.Join(err, c.ctx.Err())
}

func (j job) hasSameSchema() bool {
	if j.oldSchema == nil || j.oldSchema.Version != j.newSchema.Version {
		return false
	}
	return tfschema.Type(j.oldSchema.Block).Equals(tfschema.Type(j.newSchema.Block))
}

// conversion drops what only the old type can read.
func (j job) conversion(attributes json.RawMessage, how string) op.Conversion {
	return op.Conversion{Provider: j.newProvider.String(), How: how, Fields: map[string]json.RawMessage{
		"attributes":              attributes,
		"schema_version":          strconv.AppendUint(nil, j.newSchema.Version, 10),
		"sensitive_attributes":    j.marks(attributes),
		"private":                 nil,
		"identity":                nil,
		"identity_schema_version": nil,
	}}
}
