package compat

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/types/typeutil"
)

// program says which types each command hands to a JSON encoder. It reads the source, since no
// set of runs shows every optional field.
type program struct {
	declarations map[types.Object]*declaration
	// constructors are the declarations that make commands, by the command's own name.
	constructors map[string]*declaration
}

// declaration is a function or a package's variable.
type declaration struct {
	uses  []types.Object
	flows []flow
}

// flow is a value being put into a variable, parameter or field of type any.
type flow struct {
	to *types.Var
	// The value has a type of its own, or else comes from another such variable.
	concrete types.Type
	from     *types.Var
}

// encoded stands for the parameter of every JSON encoder that the commands call.
var encoded = types.NewVar(0, nil, "encoded", types.NewInterfaceType(nil, nil))

func readProgram(t *testing.T) *program {
	p := &program{map[types.Object]*declaration{}, map[string]*declaration{}}
	for _, name := range commandPackages {
		pkg := source(t, name)
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				r := reader{pkg.TypesInfo, p, &declaration{}, name == "internal/cli"}
				ast.Inspect(decl, r.visit)
				switch decl := decl.(type) {
				case *ast.FuncDecl:
					p.declarations[r.Defs[decl.Name]] = r.declaration
				case *ast.GenDecl:
					for _, spec := range decl.Specs {
						if values, ok := spec.(*ast.ValueSpec); ok {
							for _, name := range values.Names {
								p.declarations[r.Defs[name]] = r.declaration
							}
						}
					}
				}
			}
		}
	}
	return p
}

// reader fills in one declaration.
type reader struct {
	*types.Info
	*program
	*declaration
	prints bool
}

func (r reader) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.Ident:
		if function, ok := r.Uses[node].(*types.Func); ok {
			r.uses = append(r.uses, function.Origin())
		} else if o := r.Uses[node]; o != nil {
			r.uses = append(r.uses, o)
		}
	case *ast.AssignStmt:
		for i, left := range node.Lhs {
			if len(node.Lhs) == len(node.Rhs) {
				r.note(r.variable(left), node.Rhs[i])
			} else if results, ok := r.TypeOf(node.Rhs[0]).(*types.Tuple); ok && isAny(r.variable(left)) {
				r.flows = append(r.flows, flow{to: r.variable(left), concrete: results.At(i).Type()})
			}
		}
	case *ast.RangeStmt:
		if node.Value != nil {
			r.note(r.variable(node.Value), node.X)
		}
	case *ast.ValueSpec:
		for i, value := range node.Values {
			r.note(r.variable(node.Names[i]), value)
		}
	case *ast.CompositeLit:
		r.visitLiteral(node)
	case *ast.CallExpr:
		r.visitCall(node)
	}
	return true
}

const cobraCommand = "github.com/spf13/cobra.Command"

func (r reader) visitLiteral(literal *ast.CompositeLit) {
	fields, ok := r.TypeOf(literal).Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, value := range literal.Elts {
		field := fields.Field(i)
		if pair, keyed := value.(*ast.KeyValueExpr); keyed {
			field, value = r.variable(pair.Key), pair.Value
		}
		if r.note(field, value); field.Name() == "Use" && r.TypeOf(literal).String() == cobraCommand {
			r.noteCommand(value)
		}
	}
}

func (r reader) visitCall(call *ast.CallExpr) {
	callee := typeutil.StaticCallee(r.Info, call)
	if callee == nil || len(call.Args) == 0 {
		return
	}
	encoders := []string{"(*encoding/json.Encoder).Encode", "encoding/json.Marshal", "encoding/json.MarshalIndent", modulePath + "internal/base/termtext.JSON"}
	for i, arg := range call.Args {
		parameters := callee.Signature().Params()
		if parameters.Len() == 0 { // a method called through its type
			break
		}
		parameter := parameters.At(min(i, parameters.Len()-1))
		if r.prints && isAny(parameter) && slices.Contains(encoders, callee.FullName()) {
			parameter = encoded
		}
		r.note(parameter, arg)
	}
	if r.TypeOf(call).String() == "*"+cobraCommand { // a constructor that is told the name
		r.noteCommand(call.Args[0])
	}
}

func (r reader) noteCommand(use ast.Expr) {
	if value := r.Types[use].Value; value != nil && value.Kind() == constant.String {
		name, _, _ := strings.Cut(constant.StringVal(value), " ")
		r.constructors[name] = r.declaration
	}
}

func (r reader) note(to *types.Var, value ast.Expr) {
	switch from := r.variable(value); {
	case !isAny(to) || r.Types[value].IsNil():
	case isTypeParameter(r.TypeOf(value)): // A JSON line is an element of its command's document.
	case isAny(from):
		r.flows = append(r.flows, flow{to: to, from: from})
	default:
		r.flows = append(r.flows, flow{to: to, concrete: r.shapeOf(value)})
	}
}

// shapeOf is a value's type, except that a map written out with constant keys becomes the struct that encodes alike.
func (r reader) shapeOf(value ast.Expr) types.Type {
	literal, isLiteral := value.(*ast.CompositeLit)
	members, isMap := r.TypeOf(value).Underlying().(*types.Map)
	if !isLiteral || !isMap {
		return r.TypeOf(value)
	}
	var fields []*types.Var
	var tags []string
	for i, element := range literal.Elts {
		key := r.Types[element.(*ast.KeyValueExpr).Key].Value
		if key == nil {
			return members
		}
		fields, tags = append(fields, types.NewField(0, nil, fmt.Sprint("F", i), members.Elem(), false)), append(tags, "json:"+key.ExactString())
	}
	return types.NewStruct(fields, tags)
}

func (r reader) variable(e ast.Expr) *types.Var {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		e = selector.Sel
	}
	if name, ok := e.(*ast.Ident); ok {
		v, _ := r.ObjectOf(name).(*types.Var)
		return v
	}
	return nil
}

func isTypeParameter(t types.Type) bool {
	_, is := t.(*types.TypeParam)
	return is
}

// isAny is true of a list of any too, which stands for all its elements.
func isAny(v *types.Var) bool {
	if v == nil {
		return false
	}
	t := v.Type().Underlying()
	if list, ok := t.(*types.Slice); ok {
		t = list.Elem().Underlying()
	}
	methods, ok := t.(*types.Interface)
	return ok && methods.Empty()
}

// flows are those of one command.
type flows []flow

// reach returns the flows in all that start refers to, short of other commands.
func (p *program) reach(start []*declaration) (found flows) {
	seen := map[*declaration]bool{}
	for _, constructor := range p.constructors {
		seen[constructor] = true
	}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		found = append(found, queue[0].flows...)
		for _, used := range queue[0].uses {
			if d := p.declarations[used]; d != nil && !seen[d] {
				seen[d], queue = true, append(queue, d)
			}
		}
	}
	return found
}

// into returns the types of the values that can end up in v, and the variables on the way that nothing is seen to fill.
func (f flows) into(v *types.Var) (held []types.Type, unfilled []*types.Var) {
	sources := []*types.Var{v}
	for i := 0; i < len(sources); i++ {
		if !slices.ContainsFunc(f, func(step flow) bool { return step.to == sources[i] }) {
			unfilled = append(unfilled, sources[i])
		}
		for _, step := range f {
			switch {
			case step.to != sources[i]:
			case step.concrete != nil:
				held = append(held, step.concrete)
			case !slices.Contains(sources, step.from):
				sources = append(sources, step.from)
			}
		}
	}
	return held, unfilled
}
