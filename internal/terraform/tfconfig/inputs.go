package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Input is something outside the code that gives a plan its values: a variable of the root module, or a data source.
type Input struct {
	// Variable is "" for a data source.
	Variable string
	// Data is the data source's block.
	Data statefile.Addr
}

// String spells the input as an expression or a state does.
func (in Input) String() string {
	if in.Variable != "" {
		return "var." + in.Variable
	}
	return in.Data.String()
}

// Inputs returns what an argument of the resource draws on, through locals, module calls, outputs and other resources.
func (r *ResourceBlock) Inputs(argument string) []Input {
	t := tracer{seen: map[tracedArgument]bool{}}
	t.argument(r.scope, r.block, argument)
	return t.sorted()
}

// AllInputs returns what any of the resource's arguments draws on.
func (r *ResourceBlock) AllInputs() []Input {
	t := tracer{seen: map[tracedArgument]bool{}}
	t.wholeBlock(r.scope, r.block)
	return t.sorted()
}

// InstanceInputs returns what decides which instances the resource has: its count or for_each, and those of the calls above it.
func (r *ResourceBlock) InstanceInputs() []Input {
	t := tracer{seen: map[tracedArgument]bool{}}
	t.repetition(r.scope, r.block)
	for s := r.scope; s != nil && s.parent != nil; s = s.parent {
		t.repetition(s.parent, s.call)
	}
	return t.sorted()
}

type tracedArgument struct {
	block *blockReferences
	name  string
}

type tracer struct {
	seen  map[tracedArgument]bool
	found []Input
	reads []Read
	// stopsAtResources leaves out what the managed resources that are read draw on themselves.
	stopsAtResources bool
}

func (t *tracer) sorted() []Input {
	slices.SortFunc(t.found, func(a, b Input) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(t.found)
}

func (t *tracer) argument(s *moduleScope, block *blockReferences, name string) {
	key := tracedArgument{block, name}
	if block == nil || t.seen[key] {
		return
	}
	t.seen[key] = true
	for _, reference := range block.arguments[name] {
		t.follow(s, block, namesIn(reference))
	}
}

func (t *tracer) wholeBlock(s *moduleScope, block *blockReferences) {
	if block == nil {
		return
	}
	for name := range block.arguments {
		t.argument(s, block, name)
	}
}

func (t *tracer) repetition(s *moduleScope, block *blockReferences) {
	t.argument(s, block, "count")
	t.argument(s, block, "for_each")
	t.argument(s, block, enabledArgument)
}

// follow goes to whatever a reference in block names.
func (t *tracer) follow(s *moduleScope, block *blockReferences, names []string) {
	if len(names) < 2 {
		return
	}
	switch names[0] {
	case "each":
		// An instance's key is in its address, so only the value can have been another.
		if names[1] != "key" {
			t.argument(s, block, "for_each")
		}
	case "var":
		if s.parent == nil {
			t.found = append(t.found, Input{Variable: names[1]})
		} else {
			t.argument(s.parent, s.call, names[1])
		}
	case "local":
		t.argument(s, s.blocks[localsKey], names[1])
	case "module":
		t.output(s, names[1], names[2:])
	case "data":
		if len(names) > 2 {
			t.found = append(t.found, Input{Data: statefile.Addr{Module: s.address, Mode: statefile.Data, Type: names[1], Name: names[2]}})
			t.wholeBlock(s, s.blocks[strings.Join(names[:3], ".")])
		}
	case "ephemeral":
		if len(names) > 2 {
			t.wholeBlock(s, s.blocks[strings.Join(names[:3], ".")])
		}
	default:
		t.resource(s, names)
	}
}

// resource follows a reference that begins with a managed resource's type and name.
func (t *tracer) resource(s *moduleScope, names []string) {
	block := s.blocks[names[0]+"."+names[1]]
	if block == nil {
		return
	}
	read := Read{Resource: statefile.Addr{Module: s.address, Mode: statefile.Managed, Type: names[0], Name: names[1]}}
	if len(names) > 2 {
		read.Attribute = names[2]
	}
	t.reads = append(t.reads, read)
	if t.stopsAtResources {
		return
	}
	if read.Attribute == "" {
		t.repetition(s, block)
		return
	}
	t.argument(s, block, read.Attribute)
	if read.Resource.Type == "terraform_data" && read.Attribute == "output" {
		t.argument(s, block, "input")
	}
}

// output follows the output that rest begins with, or else every output of the call.
func (t *tracer) output(s *moduleScope, call string, rest []string) {
	child := s.children[call]
	if child == nil {
		return
	}
	if len(rest) > 0 {
		t.argument(child, child.blocks[outputsKey], rest[0])
		return
	}
	t.repetition(s, child.call)
	t.wholeBlock(child, child.blocks[outputsKey])
}

// namesIn leaves out a reference's indexes.
func namesIn(reference hcl.Traversal) []string {
	var names []string
	for _, step := range reference {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	return names
}
