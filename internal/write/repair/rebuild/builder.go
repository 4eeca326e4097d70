package rebuild

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/go-version"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// builder makes a state of what was shown.
type builder struct {
	Setting
	shown   *shown
	lineage string
	// providers are by resource, and shapes and blocks by object.
	providers map[statefile.Addr]string
	shapes    map[*object]cty.Type
	blocks    map[*object]*tfjson.SchemaBlock
	// dynamics are the values of no fixed type, by object and path.
	dynamics map[*object]map[string]*dynamicValue
	// unbound are the resources whose provider configuration nothing tells.
	unbound []string
}

func newBuilder(shown *shown, setting Setting) (*builder, error) {
	b := &builder{
		Setting: setting, shown: shown, lineage: cmp.Or(setting.Lineage, statefile.New().Lineage()),
		providers: map[statefile.Addr]string{}, shapes: map[*object]cty.Type{}, blocks: map[*object]*tfjson.SchemaBlock{},
		dynamics: map[*object]map[string]*dynamicValue{},
	}
	config, err := setting.Config()
	if err != nil {
		return nil, err
	}
	type typeKey struct {
		mode           statefile.Mode
		provider, name string
	}
	shapes := map[typeKey]cty.Type{}
	blocks := map[typeKey]*tfjson.SchemaBlock{}
	for _, o := range shown.objects {
		addr := o.ref.Addr
		key := typeKey{addr.Mode, o.Provider, addr.Type}
		if _, known := shapes[key]; !known {
			schema, err := setting.Schema(addr.Mode, o.Provider, addr.Type)
			if err != nil {
				return nil, fmt.Errorf("%s cannot be rebuilt without its provider's schema: %w", addr, err)
			}
			shapes[key] = tfschema.Type(schema.Block)
			blocks[key] = schema.Block
		}
		b.shapes[o] = shapes[key]
		b.blocks[o] = blocks[key]
		if b.providers[addr.Resource()] == "" {
			if err := b.bind(config, o); err != nil {
				return nil, fmt.Errorf("the provider of %s cannot be told: %w", addr, err)
			}
		}
	}
	return b, nil
}

// bind takes the alias and the module of a resource's provider from its block, wherever moved blocks have that.
func (b *builder) bind(config *tfconfig.Config, o *object) error {
	provider, err := provideraddr.Parse(`provider["` + o.Provider + `"]`)
	if err != nil {
		return err
	}
	destined, err := config.Destined(o.ref.Addr)
	if err != nil {
		return err
	}
	bound, err := config.ProviderOf(destined)
	if err != nil {
		return err
	}
	if bound != nil {
		provider.Module = string(bound.Home())
		provider.Alias = bound.Ref.Alias
	}
	resource := o.ref.Addr.Resource()
	isUnknown := bound == nil || bound.Ref.Keyed
	if isUnknown && resource.Mode == statefile.Managed {
		b.unbound = append(b.unbound, resource.String())
	}
	b.providers[resource] = provider.String()
	return nil
}

func (b *builder) build() (*statefile.State, error) {
	state := storedState{
		Version: 4, TerraformVersion: cmp.Or(b.shown.terraformVersion, statefile.New().TerraformVersion()), Lineage: b.lineage,
		Outputs: map[string]storedOutput{}, Resources: []*storedResource{},
	}
	for name, o := range b.shown.outputs {
		stored := storedOutput(o)
		if !fits(o.Value, o.Type) {
			stored.Type = spell(impliedType(o.Value))
		}
		state.Outputs[name] = stored
	}
	resources := map[statefile.Addr]*storedResource{}
	for _, o := range b.shown.objects {
		addr := o.ref.Addr.Resource()
		if resources[addr] == nil {
			resources[addr] = &storedResource{Module: addr.Module, Mode: addr.Mode, Type: addr.Type, Name: addr.Name, Provider: b.providers[addr]}
			state.Resources = append(state.Resources, resources[addr])
		}
		resources[addr].Instances = append(resources[addr].Instances, b.record(o))
	}
	return parse(state)
}

func (b *builder) record(o *object) storedObject {
	stored := storedObject{
		Deposed: o.Deposed, SchemaVersion: o.SchemaVersion, Attributes: b.typed(o, nil, o.Values, b.shapes[o]),
		Sensitive: b.marks(o), IdentityVersion: o.IdentityVersion, Identity: o.Identity, Dependencies: o.DependsOn,
	}
	if index, counted := o.ref.Addr.Key.Int(); counted {
		stored.IndexKey = index
	}
	if key, named := o.ref.Addr.Key.Text(); named {
		stored.IndexKey = key
	}
	if o.Tainted {
		stored.Status = "tainted"
	}
	return stored
}

// marks spells the sensitive paths. No path leads into a set, so a mark in one covers all of it.
func (b *builder) marks(o *object) []json.RawMessage {
	marks := []json.RawMessage{}
	seen := map[string]bool{}
	for _, path := range attr.Marked(o.Sensitive) {
		if b.isOnlyShownMarked(o, path) {
			continue
		}
		for length := range path {
			if b.typeAt(o, path[:length]).IsSetType() {
				path = path[:length]
				break
			}
		}
		if !seen[path.String()] {
			seen[path.String()] = true
			isMap := func(at statefile.Path) bool { return b.typeAt(o, at).IsMapType() }
			marks = append(marks, json.RawMessage(attr.Mark(path, isMap)))
		}
	}
	return marks
}

// isOnlyShownMarked reports a mark that comes from the schema, on a value that no configuration can have marked.
// Before Terraform 1.8 a state does not store those, and a plan would update the object to remove them.
func (b *builder) isOnlyShownMarked(o *object, path statefile.Path) bool {
	made, err := version.NewVersion(b.shown.terraformVersion)
	if err != nil || !made.LessThan(version.Must(version.NewVersion(storesSchemaMarks))) {
		return false
	}
	cursor := tfschema.Top(&tfjson.Schema{Block: b.blocks[o]})
	var field tfschema.Field
	for _, step := range path {
		if name, named := step.Text(); named {
			cursor, field = cursor.Into(name)
		}
	}
	if field.Attribute == nil || !field.Attribute.Sensitive {
		return false
	}
	isArgument := field.Attribute.Required || field.Attribute.Optional
	return !isArgument || attr.Get(o.Values, path) == nil
}

const storesSchemaMarks = "1.8.0"

func (b *builder) notes() []string {
	const listed = 5
	notes := []string{
		"This file lacks each object's private data, where a provider keeps such things as timeouts, and that cannot be recovered. " +
			"It also lacks the results of checks and the record of create_before_destroy, which the next apply stores again.",
	}
	if b.Lineage == "" {
		notes = append(notes, "Nothing records the lost state's lineage, so this one has a new lineage. Plans that were saved earlier cannot be applied to it.")
	}
	if len(b.unbound) > 0 {
		notes = append(notes, "Warning: no block tells the provider configuration of "+termtext.Some(b.unbound, listed)+
			". Check the alias with `tfsurgeon show`, and correct it with `tfsurgeon replace-provider`.")
	}
	if len(b.shown.vanished) > 0 {
		notes = append(notes, "That plan's refresh did not find "+termtext.Some(b.shown.vanished, listed)+", which its prior state therefore lacks.")
	}
	if guessed := b.guessedTypes(); len(guessed) > 0 {
		notes = append(notes, "The file does not give the type of "+termtext.Some(guessed, listed)+", so lists and sets there are stored as tuples, and maps as objects.")
	}
	for i, note := range notes {
		notes[i] = termtext.Line(note)
	}
	return append(notes, laterChanges)
}
