package refactor

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// nesting takes blocks between a module and one that it calls. Values go down as variables, and come up as outputs.
type nesting struct {
	*crossing
	parent, child *module
	name          string
	// call is nil for a module that is new.
	call *block
	// variables has the name of the one that gets each expression. arguments are the call's new ones.
	variables map[string]string
	arguments []tfconfig.Attr
	outputs   *outputs
}

// callArguments are a module block's own, so no variable can have their names.
var callArguments = []string{"source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals"}

func (t *tree) nest(moves []blockMove) error {
	first := moves[0]
	names := renames{}
	for _, move := range moves {
		if !slices.Equal(move.fromHolder, first.fromHolder) || !slices.Equal(move.toHolder, first.toHolder) {
			return fmt.Errorf("the blocks of %s and %s take different ways. Move them in two commands", first.from(), move.from())
		}
		names[move.fromKey] = move.toKey
	}
	inward := len(first.toHolder) > len(first.fromHolder)
	outer := first.toHolder
	inner := first.fromHolder
	if inward {
		outer = first.fromHolder
		inner = first.toHolder
	}
	if len(inner) != len(outer)+1 || !slices.Equal(inner[:len(outer)], outer) {
		return fmt.Errorf("a block moves into or out of one module at a time, so %s cannot become %s at once. Move it in steps, through the module that holds both", first.from(), first.to())
	}
	n, err := t.openNesting(outer, inner)
	if err != nil {
		return err
	}
	if inward {
		err = n.moveIn(names, len(outer) == 0)
	} else {
		err = n.moveOut(names)
	}
	if err != nil {
		return err
	}
	n.finishCall()
	return nil
}

func (t *tree) openNesting(outer, inner []string) (*nesting, error) {
	parent, err := t.module(outer)
	if err != nil {
		return nil, err
	}
	n := &nesting{parent: parent, name: inner[len(outer)], variables: map[string]string{}}
	key := "module." + n.name
	if err := parent.refuseJSON(key); err != nil {
		return nil, err
	}
	n.call = parent.first(key)
	switch {
	case n.call == nil:
		n.child, err = t.newModule(parent, inner)
	case n.call.argument("count") != nil || n.call.argument("for_each") != nil:
		err = byHand("%s is called with count or for_each, so a block cannot move into or out of it alone", key)
	default:
		n.child, err = t.module(inner)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range callArguments {
		n.child.taken["var."+name] = true
	}
	if n.call != nil {
		for _, argument := range inOrder(n.call.syntax.Body.Attributes) {
			if n.child.first("var."+argument.Name) != nil {
				n.variables[n.call.file.text(spanOf(argument.Expr.Range()))] = argument.Name
			}
		}
	}
	return n, nil
}

func (t *tree) newModule(parent *module, holder []string) (*module, error) {
	name := holder[len(holder)-1]
	child, err := load(filepath.Join(parent.dir, "modules", name))
	if err != nil {
		return nil, err
	}
	if len(child.files) > 0 {
		return nil, fmt.Errorf("there is no block for module.%s, and a new module cannot go to %s, which has configuration. Add the module block first", name, child.dir)
	}
	t.modules[strings.Join(holder, ".")] = child
	t.notes = append(t.notes, "Run `terraform init` afterwards, since module."+name+" is new.")
	return child, nil
}

func (n *nesting) moveIn(names renames, fromRoot bool) (err error) {
	if names["module."+n.name] != "" {
		return fmt.Errorf("module.%s cannot move into itself", n.name)
	}
	n.crossing, err = newCrossing(n.parent, n.child, names)
	if err != nil {
		return err
	}
	n.paths = rebasing{back: pathBetween(n.child.dir, n.parent.dir), fromRoot: fromRoot}
	n.outputs = outputsOf(n.child, nil, nil)
	if err := n.followProviders(n.providerInside); err != nil {
		return err
	}
	return n.carry(n.down, n.up)
}

func (n *nesting) moveOut(names renames) (err error) {
	n.crossing, err = newCrossing(n.child, n.parent, names)
	if err != nil {
		return err
	}
	n.paths = rebasing{back: pathBetween(n.parent.dir, n.child.dir)}
	n.outputs = outputsOf(n.child, nil, nil)
	if err := n.followProviders(n.providerOutside); err != nil {
		return err
	}
	n.keepOrder()
	return n.carry(n.up, n.down)
}

// keepOrder has a block that leaves a module wait for what the module waits for, and has it waited for like the module.
func (n *nesting) keepOrder() {
	var awaited []string
	for _, r := range n.call.references {
		if r.argument == "depends_on" {
			awaited = append(awaited, n.call.file.text(span{r.at.start, r.end()}))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.names)) {
		b := n.child.first(key)
		if own := b.argument("depends_on"); own != nil && len(awaited) > 0 {
			opened := own.Expr.Range().Start.Byte + 1
			n.edits[b] = append(n.edits[b], splice{span{opened, opened}, strings.Join(awaited, ", ") + ", "})
		} else if len(awaited) > 0 {
			n.gains[b] = append(n.gains[b], "depends_on = ["+strings.Join(awaited, ", ")+"]")
		}
	}
	leaving := ", " + strings.Join(slices.Sorted(maps.Values(n.names)), ", ")
	for _, b := range n.parent.blocks {
		for _, r := range b.references {
			if r.argument == "depends_on" && r.key == n.call.key {
				b.file.replace(span{r.end(), r.end()}, leaving)
			}
		}
	}
}

// down lets the child read a block of the parent.
func (n *nesting) down(r *reference, target *block) []splice {
	if target == n.call && len(r.steps) > 0 {
		if output := n.child.first("output." + nameOf(r.steps[0])); output != nil && output.argument("value") != nil {
			return []splice{{span{r.at.start, r.steps[0].SourceRange().End.Byte}, output.operand(output.argument("value"))}}
		}
	}
	v := r.value(target, n.names.keyOf(r.key))
	if n.variables[v.expr] == "" {
		name := n.child.claim("var.", v.name)
		n.child.add("variables.tf", tfconfig.Block{Type: "variable", Labels: []string{name}, Attrs: v.marks()})
		n.arguments = append(n.arguments, tfconfig.Attr{Name: name, Value: tfconfig.Expr(v.expr)})
		n.variables[v.expr] = name
	}
	return v.splices("var." + n.variables[v.expr])
}

// up lets the parent read a block of the child.
func (n *nesting) up(r *reference, target *block) []splice {
	if name, isVariable := strings.CutPrefix(r.key, "var."); isVariable && n.call.argument(name) != nil && takesAsGiven(target) {
		return []splice{{r.at, n.call.operand(n.call.argument(name))}}
	}
	v := r.value(target, n.names.keyOf(r.key))
	return v.splices("module." + n.name + "." + n.outputs.give(v))
}

// takesAsGiven reports a variable that adds nothing to the argument that it gets.
func takesAsGiven(variable *block) bool {
	if variable.argument("sensitive") != nil || variable.argument("nullable") != nil {
		return false
	}
	constraint := variable.argument("type")
	return constraint == nil || variable.file.text(spanOf(constraint.Expr.Range())) == "string"
}

func (n *nesting) finishCall() {
	if n.call == nil {
		source := tfconfig.Attr{Name: "source", Value: localSource(pathBetween(n.parent.dir, n.child.dir))}
		n.parent.add("main.tf", tfconfig.Block{Type: "module", Labels: []string{n.name}, Meta: []tfconfig.Attr{source}, Attrs: n.arguments})
		return
	}
	var lines []string
	for _, argument := range n.arguments {
		lines = append(lines, argument.Name+" = "+tfconfig.Literal(argument.Value))
	}
	f := n.call.file
	f.splices = append(f.splices, f.argumentSplices(n.call.syntax, 0, lines)...)
}
