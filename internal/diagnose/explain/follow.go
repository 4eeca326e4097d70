package explain

import (
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// trail is where a changed value comes from.
type trail struct {
	sources []string // addresses
	omitted []string // the locals or dynamic blocks on the way, if the sources were deduced
}

// argument returns the expression that sets path, and whether it sets nothing else.
func (e *engine) argument(s *subject, path statefile.Path) (argument *tfjson.ExpressionData, exact bool) {
	block := e.Plan.Block(s.ref.Addr)
	if block == nil {
		return nil, false
	}
	bodies := []map[string]*tfjson.Expression{block.Expressions}
	for i, step := range path {
		name, isName := step.Text()
		if !isName {
			continue // a set's order is not that of its blocks, so all of them count
		}
		var inner []map[string]*tfjson.Expression
		for _, body := range bodies {
			switch x := body[name]; {
			case x == nil || x.ExpressionData == nil:
			case len(x.NestedBlocks) > 0:
				inner = append(inner, x.NestedBlocks...)
			case argument == nil:
				argument = &tfjson.ExpressionData{References: slices.Clone(x.References)}
			default:
				argument.References = append(argument.References, x.References...)
			}
		}
		if argument != nil {
			return argument, i == len(path)-1 && len(bodies) == 1
		}
		bodies = inner
	}
	return nil, false
}

type tracer struct {
	*engine
	trail
	from  *subject
	row   row
	exact bool
	seen  map[*tfjson.Expression]bool
}

// follow finds the objects whose changes reach a row, through variables, outputs and for_each.
func (e *engine) follow(s *subject, r row) trail {
	argument, exact := e.argument(s, r.path)
	if argument == nil {
		return trail{}
	}
	t := &tracer{engine: e, from: s, row: r, exact: exact, seen: map[*tfjson.Expression]bool{}}
	t.walk(s.ref.Addr.Module.Steps(), &tfjson.Expression{ExpressionData: argument}, e.Plan.Block(s.ref.Addr).ForEachExpression)
	if len(t.sources) > 0 {
		t.omitted = nil
	} else if len(t.omitted) > 0 {
		return e.deduce(s, r, t.omitted...)
	}
	return t.trail
}

// deduce picks among an object's dependencies, for a value that comes by way of something that a plan omits.
func (e *engine) deduce(s *subject, r row, omitted ...string) trail {
	t := &tracer{engine: e, from: s, row: r, trail: trail{omitted: omitted}}
	for _, addr := range s.dependencies() {
		t.consider(addr, nil)
	}
	return t.trail
}

func (t *tracer) walk(module []statefile.ModuleStep, x, each *tfjson.Expression) {
	if x == nil || x.ExpressionData == nil || t.seen[x] {
		return
	}
	t.seen[x] = true
	for _, reference := range x.References {
		// Terraform lists each reference's prefixes too.
		if slices.ContainsFunc(x.References, func(other string) bool {
			return strings.HasPrefix(other, reference+".") || strings.HasPrefix(other, reference+"[")
		}) {
			continue
		}
		if path, err := statefile.ParsePath(reference); err == nil && len(path) > 1 {
			t.resolve(module, reference, path, each)
		}
	}
}

func (t *tracer) resolve(module []statefile.ModuleStep, reference string, path statefile.Path, each *tfjson.Expression) {
	// Only the spelling tells a key from an attribute: a plan omits some for_each expressions.
	keyed := func(rest statefile.Path) bool {
		return len(rest) > 0 && strings.HasPrefix(reference, path[:len(path)-len(rest)].String()+"[")
	}
	kind, _ := path[0].Text()
	name, _ := path[1].Text()
	switch kind {
	case "each":
		if name == "value" {
			t.walk(module, each, nil)
		}
	case "local":
		t.omitted = append(t.omitted, "local."+name)
	case "var":
		if call := t.Plan.Call(module); len(module) > 0 {
			t.walk(module[:len(module)-1], call.Expressions[name], call.ForEachExpression)
		}
	case "module":
		call := statefile.ModuleStep{Name: name}
		rest := path[2:]
		if keyed(rest) {
			call.Key = rest[0]
			rest = rest[1:]
		}
		inner := append(slices.Clip(module), call)
		for output, block := range t.Plan.Call(inner).Module.Outputs {
			if block != nil && (len(rest) == 0 || rest[0] == statefile.StringKey(output)) {
				t.walk(inner, block.Expression, nil)
			}
		}
	default:
		addr := statefile.Addr{Mode: statefile.Managed, Type: kind, Name: name}
		rest := path[2:]
		if kind == "data" && len(rest) > 0 {
			addr.Mode = statefile.Data
			addr.Type = name
			addr.Name, _ = rest[0].Text()
			rest = rest[1:]
		}
		for _, step := range module {
			addr.Module = addr.Module.Child(step.Name, step.Key)
		}
		if keyed(rest) {
			addr.Key = rest[0]
			rest = rest[1:]
		}
		t.consider(addr, rest)
	}
}

// consider adds the instances at addr whose change at path can account for the row.
func (t *tracer) consider(addr statefile.Addr, path statefile.Path) {
	candidates := t.byBlock[addr.Config()]
	// A plan omits a key that is computed. Most often it is the object's own.
	twin := addr
	if twin.Key.IsZero() {
		twin.Key = t.from.ref.Addr.Key
	}
	if s := t.byRef[statefile.Ref{Addr: twin}]; s != nil && t.feeds(s, path) {
		candidates = []*subject{s}
	}
	for _, s := range candidates {
		if s != t.from && within(addr, s.ref.Addr) && t.feeds(s, path) {
			t.sources = append(t.sources, s.ref.Addr.String())
		}
	}
}

// within compares the keys that a reference has with those of an instance of its block.
func within(reference, instance statefile.Addr) bool {
	return (reference.Key.IsZero() || reference.Key == instance.Key) &&
		slices.EqualFunc(reference.Module.Steps(), instance.Module.Steps(), func(a, b statefile.ModuleStep) bool { return a.Key.IsZero() || a.Key == b.Key })
}

func (t *tracer) feeds(s *subject, path statefile.Path) bool {
	source := row{values: s.values, unknown: s.unknown}
	for _, key := range path {
		if source.unknown != true {
			source.unknown = attr.Child(source.unknown, key)
		}
		for side, value := range source.values {
			source.values[side] = attr.Child(value, key)
		}
	}
	if t.row.pending() {
		return source.pending()
	}
	source.path = path
	return slices.ContainsFunc(source.leaves(), func(r row) bool {
		if r.pending() || alike(r.values[recorded], r.values[planned]) {
			return false
		}
		// Where the expression sets more than this row, the new value must show in it.
		return (t.exact && len(path) > 0) || carries(t.row.values[planned], r.values[planned])
	})
}

func carries(whole, part any) bool {
	text, _ := part.(string)
	return (part != nil && reflect.DeepEqual(whole, part)) || (text != "" && attr.AnyLeaf(whole, func(leaf any) bool {
		s, _ := leaf.(string)
		return strings.Contains(s, text)
	}))
}
