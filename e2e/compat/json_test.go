package compat

import (
	"cmp"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/cli"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
)

// everyCommand is the name under which the fields of all documents are listed.
const everyCommand = "*"

func TestJSONFields(t *testing.T) {
	t.Parallel()
	var l list
	for command, s := range documents(t) {
		l.addShape(command, s)
	}
	l.check(t, "json.txt")
}

// The fixtures show that stored data is understood. This covers the fields that none of them has.
func TestStoredFields(t *testing.T) {
	t.Parallel()
	var l list
	for _, stored := range []struct{ what, pkg, name string }{
		{"journal record", "internal/store/journal", "Record"},
		{"history record", "internal/migration/script", "Record"},
		{"history's note of a run", "internal/migration/scriptrun", "Intent"},
	} {
		s := &shape{t: t}
		s.addMembers("", source(t, stored.pkg).Types.Scope().Lookup(stored.name).Type(), false)
		l.addShape(stored.what, s)
	}
	l.check(t, "stored.txt")
}

func (l *list) addShape(name string, s *shape) {
	for _, f := range s.fields {
		line := name + ": " + f.path + " " + f.kind
		if f.optional {
			l.addf("%s, optional", line)
		} else {
			l.lines, l.implied = append(l.lines, line), append(l.implied, line+", optional")
		}
	}
	for _, value := range s.values {
		l.addf("%s: %s", name, value)
	}
}

// documents returns, by command, the fields that its JSON can have.
func documents(t *testing.T) map[string]*shape {
	p := readProgram(t)
	inCLI := func(name string) *declaration {
		return p.declarations[source(t, "internal/cli").Types.Scope().Lookup(name)]
	}
	// One function makes the command of every verb, and these two add to it.
	const anyVerb = "(verb)"
	p.constructors[anyVerb] = inCLI("newVerbCommand")
	p.constructors["mv"] = inCLI("extendMove")
	p.constructors["rm"] = inCLI("extendRemove")
	starts := map[string][]*declaration{everyCommand: {inCLI("Run")}}
	for _, cmd := range commands(cli.Tree()) {
		name := nameOf(cmd)
		if verb.OfCommand(name) != nil {
			starts[name] = append(starts[name], p.constructors[anyVerb])
		}
		if start := p.constructors[cmd.Name()]; start != nil {
			starts[name] = append(starts[name], start)
		}
		if starts[name] == nil && !strings.HasPrefix(name, "completion") { // cobra's own
			t.Errorf("no function is seen to make the command %s; give its Use as a constant", name)
		}
	}
	shapes, listed := map[string]*shape{}, map[types.Type]bool{}
	for command, start := range starts {
		s := &shape{t: t, flows: p.reach(start)}
		held, _ := s.flows.into(encoded)
		for _, document := range held {
			listed[document] = true
			if !isRaw(document) { // Its parts were encoded before.
				s.addMembers("", document, false)
			}
		}
		shapes[command] = s
	}
	var all flows
	for _, d := range p.declarations {
		all = append(all, d.flows...)
	}
	held, unfilled := all.into(encoded)
	for _, v := range unfilled {
		t.Errorf("%s is encoded, but nothing is seen to fill it; teach flow_test.go how it gets its value", v)
	}
	for _, document := range held {
		if !listed[document] {
			t.Errorf("a %s is encoded, but no command is seen to lead there; refer to its function by name", document)
		}
	}
	return shapes
}

// shape is a command's documents, as encoding/json writes them.
type shape struct {
	t      *testing.T
	flows  flows
	fields []field
	values []string // the constants that a field can hold
	within []types.Type
}

// field has a path as in jq, with [] for every element and .* for every member of a map.
type field struct {
	path, kind string
	optional   bool // it may be absent or null
}

// anyKind is data of the user's, such as an attribute's value.
const anyKind = "any"

func (s *shape) add(path string, t types.Type, optional bool) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		s.add(path, pointer.Elem(), true)
		return
	}
	kind := s.kindOf(t)
	s.fields = append(s.fields, field{path, kind, optional})
	switch kind {
	case "object", "array":
		s.addMembers(path, t, false)
	case "string":
		s.addValues(path, t)
	}
}

func (s *shape) kindOf(t types.Type) string {
	switch {
	case isRaw(t):
		return anyKind
	case types.Unalias(t).String() == "time.Time":
		return "time"
	case hasMethod(t, "MarshalJSON"):
		s.t.Errorf("%s encodes itself, so its fields cannot be listed", t)
	case hasMethod(t, "MarshalText"), t.Underlying().String() == "[]byte":
		return "string"
	}
	switch t := t.Underlying().(type) {
	case *types.Struct, *types.Map:
		return "object"
	case *types.Slice, *types.Array:
		return "array"
	case *types.Basic:
		for info, kind := range map[types.BasicInfo]string{types.IsBoolean: "boolean", types.IsString: "string", types.IsInteger: "integer", types.IsFloat: "number"} {
			if t.Info()&info != 0 {
				return kind
			}
		}
	}
	return anyKind
}

func (s *shape) addMembers(path string, t types.Type, optional bool) {
	if slices.ContainsFunc(s.within, func(outer types.Type) bool { return types.Identical(outer, t) }) {
		return // A type that holds itself is listed once.
	}
	s.within = append(s.within, t)
	defer func() { s.within = s.within[:len(s.within)-1] }()
	switch inner := t.Underlying().(type) {
	case *types.Pointer:
		s.addMembers(path, inner.Elem(), optional)
	case *types.Struct:
		for i := range inner.NumFields() {
			s.addField(path, inner.Field(i), reflect.StructTag(inner.Tag(i)).Get("json"), optional)
		}
	case *types.Map:
		if path == "" {
			s.t.Errorf("a document is a %s, whose names cannot be listed; make it a struct", t)
		}
		s.add(path+".*", inner.Elem(), false)
	case interface{ Elem() types.Type }:
		s.add(path+"[]", inner.Elem(), false)
	default:
		s.t.Errorf("a document is a %s, whose fields cannot be listed; make it a struct", t)
	}
}

func (s *shape) addField(path string, v *types.Var, tag string, optional bool) {
	name, options, _ := strings.Cut(tag, ",")
	inner := v.Type().Underlying()
	pointer, isPointer := inner.(*types.Pointer)
	if isPointer {
		inner = pointer.Elem().Underlying()
	}
	if _, isStruct := inner.(*types.Struct); isStruct && v.Embedded() && tag == "" {
		s.addMembers(path, v.Type(), optional || isPointer)
		return
	}
	if tag == "-" || !v.Exported() {
		return
	}
	path, optional = path+"."+cmp.Or(name, v.Name()), optional || strings.Contains(options, "omit")
	held, _ := s.flows.into(v)
	if slices.Contains(strings.Split(options, ","), "string") {
		held = []types.Type{types.Typ[types.String]}
	} else if len(held) == 0 {
		held = []types.Type{v.Type()}
	}
	for _, t := range held {
		s.add(path, t, optional)
	}
}

// addValues lists the constants of a named string type.
func (s *shape) addValues(path string, t types.Type) {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return
	}
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), named) && c.Val().Kind() == constant.String {
			s.values = append(s.values, path+" can be "+c.Val().ExactString())
		}
	}
}

func isRaw(t types.Type) bool { return t.String() == "encoding/json.RawMessage" }

func hasMethod(t types.Type, name string) bool {
	return types.NewMethodSet(types.NewPointer(t)).Lookup(nil, name) != nil
}
