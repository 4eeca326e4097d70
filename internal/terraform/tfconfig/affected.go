package tfconfig

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Dependencies says which blocks depend on which. Unlike a Graph it leaves no reference out, and errs towards too many.
type Dependencies struct {
	needs, neededBy map[node][]node
	resources       map[node]statefile.Addr
	// keyed are the modules whose call has for_each.
	keyed []statefile.Module
}

// node is a block, a local, a variable or an output, by the name that a reference in its module begins with.
type node struct {
	module statefile.Module
	name   string
}

// Nodes that no block declares.
const (
	// callNode is what a module's call says about all of it: count, for_each and depends_on.
	callNode = "(call)"
	// contentNode depends on everything in a module.
	contentNode = "(content)"
)

// groundNode depends on the provider and import blocks, and every resource depends on it.
var groundNode = node{name: "(providers)"}

// Dependencies reads every module. In JSON not every reference can be told from a string, so that gives an error.
func (c *Config) Dependencies() (*Dependencies, error) {
	d := &Dependencies{needs: map[node][]node{}, neededBy: map[node][]node{}, resources: map[node]statefile.Addr{}}
	if err := d.readModule(c, "", nil); err != nil {
		return nil, err
	}
	// In module.m.blue.name, what reads as an output is a key.
	for _, used := range slices.Collect(maps.Keys(d.neededBy)) {
		if strings.HasPrefix(used.name, "output.") && slices.Contains(d.keyed, used.module) {
			d.link(used, node{used.module, contentNode})
		}
	}
	return d, nil
}

func (d *Dependencies) readModule(c *Config, address statefile.Module, path []string) error {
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
	for _, name := range names {
		src, err := tffile.Read(filepath.Join(module.Dir, name))
		if err != nil {
			return err
		}
		file, _ := tffile.Parse(name, src) // Loading the module has parsed it.
		body, isNative := file.Body.(*hclsyntax.Body)
		if !isNative {
			return errors.New(name + " is in JSON")
		}
		for _, block := range body.Blocks {
			d.readBlock(address, block)
		}
	}
	for _, name := range module.Calls() {
		child := address.Child(name, statefile.Key{})
		d.link(node{child, callNode}, node{address, callNode})
		d.link(node{child, contentNode}, node{child, callNode})
		d.link(node{address, contentNode}, node{child, contentNode})
		if err := d.readModule(c, child, slices.Concat(path, []string{name})); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dependencies) readBlock(module statefile.Module, block *hclsyntax.Block) {
	name := strings.Join(append([]string{block.Type}, block.Labels...), ".")
	switch {
	case block.Type == "provider", block.Type == "import":
		d.refer(groundNode, module, allReferences(block.Body))
	case block.Type == "locals":
		for local, references := range referencesOf(block.Body) {
			d.declare(node{module, "local." + local}, references)
		}
	case block.Type == "variable" && len(block.Labels) == 1:
		d.declare(node{module, "var." + block.Labels[0]}, allReferences(block.Body))
	case block.Type == "module" && len(block.Labels) == 1:
		d.readCall(module, module.Child(block.Labels[0], statefile.Key{}), block)
	case block.Type == "resource" && len(block.Labels) == 2:
		own := node{module, strings.Join(block.Labels, ".")}
		d.resources[own] = statefile.Addr{Module: module, Mode: statefile.Managed, Type: block.Labels[0], Name: block.Labels[1]}
		d.declare(own, allReferences(block.Body))
	default: // a data source, an ephemeral resource, an action, an output or a check
		d.declare(node{module, name}, allReferences(block.Body))
	}
}

func (d *Dependencies) readCall(caller, child statefile.Module, block *hclsyntax.Block) {
	if block.Body.Attributes["for_each"] != nil {
		d.keyed = append(d.keyed, child)
	}
	for argument, references := range referencesOf(block.Body) {
		if slices.Contains([]string{"count", "for_each", "depends_on", "providers", "lifecycle"}, argument) {
			d.refer(node{child, callNode}, caller, references)
		} else {
			d.refer(node{child, "var." + argument}, caller, references)
		}
	}
}

func (d *Dependencies) declare(own node, references []hcl.Traversal) {
	d.link(own, groundNode)
	d.link(own, node{own.module, callNode})
	d.link(node{own.module, contentNode}, own)
	d.refer(own, own.module, references)
}

// refer adds the references that stand in a module.
func (d *Dependencies) refer(from node, module statefile.Module, references []hcl.Traversal) {
	for _, reference := range references {
		names := namesIn(reference)
		if len(names) > 2 && names[0] == "resource" {
			names = names[1:]
		}
		switch {
		case len(names) < 2:
		case names[0] == "module" && len(names) > 2:
			child := module.Child(names[1], statefile.Key{})
			d.link(from, node{child, "output." + names[2]})
			d.link(from, node{child, "output." + keyAfterCall(reference)})
		case names[0] == "module":
			d.link(from, node{module.Child(names[1], statefile.Key{}), contentNode})
		case slices.Contains([]string{"data", "ephemeral", "action"}, names[0]):
			d.link(from, node{module, strings.Join(names[:min(3, len(names))], ".")})
		default:
			d.link(from, node{module, names[0] + "." + names[1]})
		}
	}
}

func (d *Dependencies) link(from, to node) {
	d.needs[from] = append(d.needs[from], to)
	d.neededBy[to] = append(d.neededBy[to], from)
}

// Unaffected returns the resource blocks that are none of the edited ones, do not depend on them, and are not needed by anything that does.
func (d *Dependencies) Unaffected(edited []statefile.Addr) map[statefile.Addr]bool {
	start := []node{groundNode}
	var own []node
	for _, addr := range edited {
		addr = addr.Config()
		name := addr.Type + "." + addr.Name
		if addr.Mode == statefile.Data {
			name = "data." + name
		}
		own = append(own, node{addr.Module, name})
	}
	for dependant := range reach(d.neededBy, own) {
		// A module's content matters only to what refers to it as a whole, and that is a dependant too.
		if dependant.name != contentNode {
			start = append(start, dependant)
		}
	}
	affected := reach(d.needs, start)
	unaffected := map[statefile.Addr]bool{}
	for block, addr := range d.resources {
		if !affected[block] {
			unaffected[addr] = true
		}
	}
	return unaffected
}

func reach(edges map[node][]node, start []node) map[node]bool {
	reached := map[node]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, edges[queue[0]]...)
		}
	}
	return reached
}

// keyAfterCall is the text in module.NAME["TEXT"], or "". It names an output if the call has no for_each.
func keyAfterCall(reference hcl.Traversal) string {
	index, isIndex := reference[2].(hcl.TraverseIndex)
	if !isIndex || index.Key.Type() != cty.String {
		return ""
	}
	return index.Key.AsString()
}
