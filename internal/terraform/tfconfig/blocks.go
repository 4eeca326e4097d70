package tfconfig

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ResourceBlock is what a plan's JSON does not say of a resource block.
type ResourceBlock struct {
	// Source is its provider's, as required_providers spells it, or "" if that cannot be told.
	Source string
	// CreateProvisioner and DestroyProvisioner say when it runs provisioners.
	CreateProvisioner, DestroyProvisioner bool
	CreateBeforeDestroy                   bool
	// Triggers are the actions that its lifecycle invokes.
	Triggers []Trigger

	scope *moduleScope
	block *blockReferences
	// provisioning has the references in its provisioners and its connection.
	provisioning []hcl.Traversal
	provider     Provider
}

// moduleScope is one module, as one call reaches it.
type moduleScope struct {
	address  statefile.Module
	parent   *moduleScope
	call     *blockReferences // in parent
	children map[string]*moduleScope
	// blocks are by the names that a reference begins with.
	blocks map[string]*blockReferences
}

// blockReferences holds the references in each argument of a block. A nested block counts as one argument.
// An override file adds to them, since one input too many only costs a question.
type blockReferences struct {
	arguments map[string][]hcl.Traversal
}

// All the locals of a module, and all its outputs, are kept as the arguments of one block.
const (
	localsKey  = "locals"
	outputsKey = "outputs"
)

// providerPrefix begins the key of a provider block, as in "provider.aws.west".
const providerPrefix = "provider."

// enabledArgument holds OpenTofu's lifecycle { enabled = … }, which acts as a count of one or none.
const enabledArgument = "lifecycle.enabled"

// Graph holds the blocks of every module, and the references among them.
type Graph struct {
	// Resources are by their addresses without keys. A removed block with a provisioner counts as one.
	Resources map[statefile.Addr]*ResourceBlock

	root *moduleScope
}

// Graph reads every module.
func (c *Config) Graph() (*Graph, error) {
	graph := &Graph{Resources: map[statefile.Addr]*ResourceBlock{}, root: &moduleScope{}}
	err := c.readScope(graph.root, nil, graph.Resources)
	if err != nil {
		return nil, err
	}
	return graph, nil
}

func (c *Config) readScope(s *moduleScope, path []string, all map[statefile.Addr]*ResourceBlock) error {
	if len(path) > maxDepth {
		return fmt.Errorf("module %s calls itself", path[len(path)-1])
	}
	module, err := c.Module(path)
	if err != nil {
		return err
	}
	names, err := configFiles(module.Dir, c.openTofu)
	if err != nil {
		return err
	}
	s.blocks = map[string]*blockReferences{}
	s.children = map[string]*moduleScope{}
	for _, name := range names {
		src, err := tffile.Read(filepath.Join(module.Dir, name))
		if err != nil {
			return err
		}
		file, _ := tffile.Parse(name, src) // Loading the module has parsed it.
		content, _, _ := file.Body.PartialContent(referencesSchema)
		for _, block := range content.Blocks {
			s.readBlock(block, module, all)
		}
	}
	for _, name := range module.Calls() {
		child := &moduleScope{address: s.address.Child(name, statefile.Key{}), parent: s, call: s.blocks["module."+name]}
		s.children[name] = child
		err := c.readScope(child, slices.Concat(path, []string{name}), all)
		if err != nil {
			return err
		}
	}
	return nil
}

var referencesSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "ephemeral", LabelNames: []string{"type", "name"}},
	{Type: "action", LabelNames: []string{"type", "name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "removed"},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "locals"},
}}

var metaSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "provisioner", LabelNames: []string{"type"}},
	{Type: "connection"},
	{Type: "lifecycle"},
}}

func (s *moduleScope) readBlock(block *hcl.Block, module *Module, all map[statefile.Addr]*ResourceBlock) {
	switch block.Type {
	case "locals":
		s.add(localsKey, referencesOf(block.Body))
	case "output":
		s.add(outputsKey, map[string][]hcl.Traversal{block.Labels[0]: referencesOf(block.Body)["value"]})
	case "module":
		s.add("module."+block.Labels[0], ownReferences(block.Body))
	case "data", "ephemeral", "action":
		s.add(block.Type+"."+block.Labels[0]+"."+block.Labels[1], ownReferences(block.Body))
	case "provider":
		ref := ProviderRef{Name: block.Labels[0], Alias: constant(arguments(block.Body)["alias"])}
		s.add(providerPrefix+ref.String(), referencesOf(block.Body))
	case "removed":
		s.readRemoved(block, all)
	case "resource":
		key := block.Labels[0] + "." + block.Labels[1]
		s.add(key, ownReferences(block.Body))
		addr := statefile.Addr{Module: s.address, Mode: statefile.Managed, Type: block.Labels[0], Name: block.Labels[1]}
		if all[addr] == nil {
			all[addr] = &ResourceBlock{scope: s, block: s.blocks[key]}
		}
		all[addr].readMeta(block.Body)
		if outline := module.Resources[key]; outline != nil {
			provider, _ := module.Provider(outline.Provider) // With an error it has no Source.
			all[addr].Source = provider.Source
			all[addr].provider = provider
		}
	}
}

// readRemoved takes in the provisioners that run when the objects of a deleted block are destroyed.
func (s *moduleScope) readRemoved(block *hcl.Block, all map[statefile.Addr]*ResourceBlock) {
	address := endsOf(block).From
	if s.address != "" {
		address = string(s.address) + "." + address
	}
	addr, err := statefile.ParseAddr(address)
	if err != nil || addr.IsModule() {
		return
	}
	removed := &ResourceBlock{scope: s}
	removed.readMeta(block.Body)
	if removed.DestroyProvisioner {
		all[addr.Config()] = removed
	}
}

func (s *moduleScope) add(key string, references map[string][]hcl.Traversal) {
	if s.blocks[key] == nil {
		s.blocks[key] = &blockReferences{arguments: map[string][]hcl.Traversal{}}
	}
	for name, more := range references {
		s.blocks[key].arguments[name] = append(s.blocks[key].arguments[name], more...)
	}
}

func (r *ResourceBlock) readMeta(body hcl.Body) {
	content, _, _ := body.PartialContent(metaSchema)
	for _, block := range content.Blocks {
		args := arguments(block.Body)
		switch block.Type {
		case "provisioner":
			when := args["when"]
			onDestroy := when != nil && (hcl.ExprAsKeyword(when.Expr) == "destroy" || constant(when) == "destroy")
			r.DestroyProvisioner = r.DestroyProvisioner || onDestroy
			r.CreateProvisioner = r.CreateProvisioner || !onDestroy
			r.provisioning = append(r.provisioning, allReferences(block.Body)...)
		case "connection":
			r.provisioning = append(r.provisioning, allReferences(block.Body)...)
		case "lifecycle":
			r.Triggers = append(r.Triggers, triggersIn(block.Body)...)
			if setting := args["create_before_destroy"]; setting != nil {
				value, _ := setting.Expr.Value(nil)
				r.CreateBeforeDestroy = !value.RawEquals(cty.False)
			}
		}
	}
}

// ownReferences leaves out what gives the object no value.
func ownReferences(body hcl.Body) map[string][]hcl.Traversal {
	references := referencesOf(body)
	for _, name := range []string{"depends_on", "provider", "providers", "provisioner", "connection", "lifecycle"} {
		delete(references, name)
	}
	content, _, _ := body.PartialContent(lifecycleSchema)
	for _, lifecycle := range content.Blocks {
		references[enabledArgument] = referencesOf(lifecycle.Body)["enabled"]
	}
	return references
}

func referencesOf(body hcl.Body) map[string][]hcl.Traversal {
	references := map[string][]hcl.Traversal{}
	native, isNative := body.(*hclsyntax.Body)
	if !isNative { // In JSON a nested block reads as an argument.
		for name, attribute := range arguments(body) {
			references[name] = attribute.Expr.Variables()
		}
		return references
	}
	for name, attribute := range native.Attributes {
		references[name] = attribute.Expr.Variables()
	}
	for _, block := range native.Blocks {
		name := block.Type
		if name == "dynamic" && len(block.Labels) > 0 {
			name = block.Labels[0]
		}
		references[name] = append(references[name], allReferences(block.Body)...)
	}
	return references
}

func allReferences(body hcl.Body) []hcl.Traversal {
	byArgument := slices.Collect(maps.Values(referencesOf(body)))
	return slices.Concat(byArgument...)
}
