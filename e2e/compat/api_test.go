package compat

import (
	"fmt"
	"go/types"
	"strings"
	"testing"
)

func TestExportedNames(t *testing.T) {
	t.Parallel()
	a := api{t: t, names: map[*types.TypeName]string{}}
	var exported []types.Object
	for _, name := range publicPackages {
		scope := source(t, name).Types.Scope()
		for _, member := range scope.Names() {
			if o := scope.Lookup(member); o.Exported() {
				exported = append(exported, o)
			}
		}
	}
	for _, o := range exported {
		if _, isType := o.(*types.TypeName); isType {
			if named, ok := types.Unalias(o.Type()).(*types.Named); ok {
				a.names[named.Obj()] = qualified(o)
			}
		}
	}
	for _, o := range exported {
		switch name := qualified(o); o := o.(type) {
		case *types.Const:
			a.addf("%s const %s = %s", name, a.spell(o.Type()), o.Val().ExactString())
		case *types.Var:
			a.addf("%s var %s", name, a.spell(o.Type()))
		case *types.Func:
			a.addf("%s %s", name, a.spell(o.Type()))
		default:
			a.addType(name, o.Type())
		}
	}
	a.check(t, "api.txt")
}

func qualified(o types.Object) string { return o.Pkg().Name() + "." + o.Name() }

type api struct {
	list
	t *testing.T
	// names are what users call the types, which for one in an internal package is its alias.
	names map[*types.TypeName]string
}

func (a *api) addType(name string, t types.Type) {
	if types.Comparable(t) {
		a.addf("%s comparable", name)
	}
	if _, isStruct := t.Underlying().(*types.Struct); isStruct {
		a.addf("%s type struct", name)
		a.addFields(name, t)
	} else {
		a.addf("%s type %s", name, a.spell(t.Underlying()))
	}
	onValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if o := method.Obj(); o.Exported() {
			line := fmt.Sprintf("%s.%s method %s", name, o.Name(), a.spell(o.Type()))
			if onValue.Lookup(o.Pkg(), o.Name()) == nil {
				a.addf("%s, on a pointer", line)
			} else {
				a.lines, a.implied = append(a.lines, line), append(a.implied, line+", on a pointer")
			}
		}
	}
}

func (a *api) addFields(name string, t types.Type) {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for field := range fields.Fields() {
		if field.Exported() {
			a.addf("%s.%s field %s", name, field.Name(), a.spell(field.Type()))
		}
		if field.Embedded() {
			a.addFields(name, field.Type())
		}
	}
}

// spell writes a type without the names of parameters, which are free to change.
func (a *api) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Alias:
		if o := t.Obj(); o.Pkg() != nil && isStandard(o.Pkg()) {
			return o.Pkg().Path() + "." + o.Name()
		}
		return a.spell(types.Unalias(t))
	case *types.Named:
		return a.spellNamed(t)
	case *types.Pointer:
		return "*" + a.spell(t.Elem())
	case *types.Slice:
		return "[]" + a.spell(t.Elem())
	case *types.Map:
		return "map[" + a.spell(t.Key()) + "]" + a.spell(t.Elem())
	case *types.Signature:
		text := "func(" + a.spellTuple(t.Params(), t.Variadic()) + ")"
		if t.Results().Len() > 0 {
			text += " (" + a.spellTuple(t.Results(), false) + ")"
		}
		return text
	}
	return t.String() // An interface is one line, since a new method breaks those who implement it.
}

func (a *api) spellNamed(t *types.Named) string {
	name, public := a.names[t.Obj()]
	if !public {
		if pkg := t.Obj().Pkg(); pkg != nil && !isStandard(pkg) {
			a.t.Errorf("a public signature holds %s, which is neither public nor in the standard library", t)
		}
		name = t.Origin().String()
	}
	for argument := range t.TypeArgs().Types() {
		name += "[" + a.spell(argument) + "]"
	}
	return name
}

func (a *api) spellTuple(tuple *types.Tuple, variadic bool) string {
	var words []string
	for v := range tuple.Variables() {
		words = append(words, a.spell(v.Type()))
	}
	if last := len(words) - 1; variadic {
		words[last] = "..." + strings.TrimPrefix(words[last], "[]")
	}
	return strings.Join(words, ", ")
}

func isStandard(pkg *types.Package) bool {
	host, _, _ := strings.Cut(pkg.Path(), "/")
	return !strings.Contains(host, ".")
}
