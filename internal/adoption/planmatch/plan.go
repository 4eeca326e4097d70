package planmatch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// planned is a Create, with what only the driver needs.
type planned struct {
	*Create
	addr    statefile.Addr
	subject importid.Subject
	// stateOnly means that there is no real object to find.
	stateOnly bool
	// listable is false for a provider block inside a module, which no query reaches.
	listable bool
	// awaits are the blocks with creates that its unknown arguments refer to.
	awaits []statefile.Addr
	// within holds the arguments behind Scope, and unplaced names one that is not known yet.
	within   map[string]string
	unplaced string
	// unsteady are the arguments whose values may differ from one plan to the next.
	unsteady []string
}

// parent is a managed object that an argument may point to.
type parent struct {
	addr statefile.Addr
	// opaque means a value that the cloud made up, so that no argument can equal it by chance.
	opaque bool
}

// reading is what one plan says beyond its creates.
type reading struct {
	config   *tfjson.Config
	creating map[statefile.Addr]bool // by block
	parents  map[string][]parent     // by ID or ARN
	timed    bool                    // some value may depend on when it was planned
}

func (s *search) readCreates(ctx context.Context, plan *tfplan.Plan) (creates []*planned, err error) {
	r := reading{plan.JSON.Config, map[statefile.Addr]bool{}, map[string][]parent{}, usesPlanTime(s.config, nil)}
	var changes []*tfjson.ResourceChange
	for _, change := range plan.JSON.ResourceChanges {
		addr, err := statefile.ParseAddr(change.Address)
		if err != nil || addr.Mode != statefile.Managed || change.DeposedKey != "" {
			continue
		}
		switch actions := change.Change.Actions; {
		case actions.Create():
			r.creating[addr.Config()] = true
			if s.Only == nil || s.Only.Type == addr.Type { // Others of its type may have as good a claim.
				changes = append(changes, change)
				creates = append(creates, &planned{addr: addr})
			}
		case actions.NoOp(), actions.Update():
			r.addParent(addr, asMap(change.Change.Before))
		}
	}
	for i, p := range creates {
		schema, err := s.runner.Schema(ctx, changes[i].ProviderName, p.addr.Type)
		if err != nil {
			return nil, err
		}
		r.describe(p, changes[i].Change, schema.Block)
		p.Provider, p.listable = s.providerOf(p.addr)
		p.stateOnly = known.IsStateOnly(changes[i].ProviderName)
		p.MayDiffer = s.Interrupted == nil // An apply makes an object as its block says.
		p.MayUpdate = s.mayUpdate(p.Address)
		p.unsteady = r.unsteady(p.addr, s.config)
	}
	return creates, nil
}

// mayUpdate lists the paths that the user lets differ at an address.
func (s *search) mayUpdate(address string) (paths []string) {
	for _, path := range s.Adopt.AllowUpdate {
		paths = append(paths, strings.TrimPrefix(path, address+"."))
	}
	return paths
}

func (r reading) addParent(addr statefile.Addr, values Values) {
	for _, name := range []string{"id", "arn", "self_link"} {
		text, _ := values[name].(string)
		if text == "" || (name != "id" && values["id"] == any(text)) {
			continue
		}
		opaque := true
		for other, value := range values {
			opaque = opaque && (value != any(text) || other == "id" || other == "arn" || other == "self_link")
		}
		r.parents[text] = append(r.parents[text], parent{addr, opaque})
	}
}

func (r reading) describe(p *planned, change *tfjson.Change, schema *tfjson.SchemaBlock) {
	p.Create = &Create{
		Kind: Kind{Type: p.addr.Type}, Address: p.addr.String(), Values: asMap(change.After),
		Parents: map[string]string{}, Sensitive: map[string]bool{},
	}
	path := modulePath(p.addr)
	unknown := asMap(change.AfterUnknown)
	block := r.resource(path, p.addr)
	p.place(block, unknown)
	for _, name := range sortedKeys(unknown) {
		// A computed argument is also unknown when its expression is null, so the reference has to lead to a create.
		waits := anyTrue(unknown[name]) && slices.ContainsFunc(r.sources(path, block, block.Expressions[name]), func(a statefile.Addr) bool { return r.creating[a] })
		if (waits && schema.NestedBlocks[name] == nil) || awaited(schema, name, unknown[name]) {
			p.Pending = append(p.Pending, name)
			for _, source := range r.sources(path, block, block.Expressions[name]) {
				if r.creating[source] {
					p.awaits = append(p.awaits, source)
				}
			}
		}
	}
	for name, value := range p.Values {
		attribute := schema.Attributes[name]
		p.Sensitive[name] = anyTrue(asMap(change.AfterSensitive)[name]) || (attribute != nil && attribute.Sensitive) || secret.Name(name)
		eachFact(name, value, func(f fact) {
			if key := strings.TrimPrefix(f.path, name+"."); (isTags(name) && secret.Name(key)) || secret.Evident(f.text) {
				p.Sensitive[name] = true
			}
			for _, candidate := range r.parents[f.text] {
				if candidate.opaque || slices.Contains(r.sources(path, block, block.Expressions[name]), candidate.addr.Config()) {
					p.Parents[name] = min(cmp.Or(p.Parents[name], candidate.addr.String()), candidate.addr.String())
				}
			}
		})
	}
	if id, _ := p.Values["id"].(string); !p.Sensitive["id"] {
		p.ID = id
	}
	p.subject = importid.Subject{Type: p.Type, Schema: schema, Values: attr.Encode(p.Values), Sensitive: p.Sensitive, Region: p.within["region"]}
}

// awaited reports an unknown value that the provider would not compute, and that so comes from elsewhere.
func awaited(schema *tfjson.SchemaBlock, name string, unknown any) bool {
	if attribute := schema.Attributes[name]; attribute != nil {
		return !attribute.Computed && (unknown == true || (attribute.AttributeNestedType == nil && anyTrue(unknown)))
	}
	nested := schema.NestedBlocks[name]
	elements, isList := unknown.([]any)
	if !isList {
		elements = []any{unknown}
	}
	return nested != nil && slices.ContainsFunc(elements, func(element any) bool {
		return slices.ContainsFunc(sortedKeys(asMap(element)), func(inner string) bool { return awaited(nested.Block, inner, asMap(element)[inner]) })
	})
}

// anyTrue reports whether a tree of marks has one set.
func anyTrue(marks any) bool { return hasFacts(marks) }

func modulePath(addr statefile.Addr) (path []string) {
	for _, step := range addr.Module.Steps() {
		path = append(path, step.Name)
	}
	return path
}

// providerOf names the provider configuration as a listing does, if it is the root module's.
func (s *search) providerOf(addr statefile.Addr) (name string, atRoot bool) {
	module, err := s.config.Module(modulePath(addr))
	if err != nil || module.Resources[addr.Type+"."+addr.Name] == nil {
		return "that of " + addr.Config().String(), false
	}
	ref := module.Resources[addr.Type+"."+addr.Name].Provider
	provider, err := module.Provider(ref)
	if err != nil || ref.Keyed || provider.Ref.Keyed {
		return "that of " + addr.String(), false
	}
	return strings.Join(append(slices.Clone(provider.Module), provider.Ref.String()), "/"), len(provider.Module) == 0
}
