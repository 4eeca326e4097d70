package statefile

import (
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// State is a parsed state. It is safe for concurrent use. Byte slices that it and
// its objects return share its memory, and must not be modified.
type State struct {
	stored, text []byte
	encoding     string
	style        jsonspan.Style

	version          int
	serial           uint64
	lineage          string
	terraformVersion string

	root    jsonspan.Span            // the document's one value
	fields  map[string]jsonspan.Span // its members, by lower-case name
	entries []*entry                 // in file order
	modules []*legacyModule          // versions 1 to 3
	objects []*Object                // in list order
	first   *Object                  // in file order

	ambiguity error // why an edit could lose something

	moduleRuns func() []moduleRun
}

// entry is an element of version 4's resources, or a member of a legacy module's.
type entry struct {
	addr     Addr // a resource in version 4, an instance before
	span     jsonspan.Span
	text     jsonspan.Value
	provider string
	objects  []*Object // in file order
	module   *legacyModule
	// absoluteDependsOn is true where depends_on lists instances in full, as OpenTofu's does. Up to 0.13 it is relative to the module.
	absoluteDependsOn bool

	lastOutline atomic.Pointer[outline]
}

// moduleRun is the objects of one module instance.
type moduleRun struct {
	module  Module
	objects []*Object
}

// New returns an empty version 4 state with serial 0 and a new lineage.
func New() *State {
	// Every Terraform that reads version 4 accepts a file from this one.
	const oldestWriter = "0.12.0"
	text := fmt.Appendf(nil, `{"version":4,"terraform_version":%q,"serial":0,"lineage":%q,"outputs":{},"resources":[],"check_results":null}`,
		oldestWriter, uuid.NewString())
	state, err := Parse(append(jsonspan.Indented("  ").Format(text), '\n'))
	if err != nil {
		panic(err)
	}
	return state
}

// NewLike is New in a format that can take the objects of model: version 3 for a state from before Terraform 0.12.
func NewLike(model *State) *State {
	if !model.legacy() {
		return New()
	}
	return NewLegacy(uuid.NewString())
}

// NewLegacy returns an empty state of version 3, which Terraform 0.11 reads.
func NewLegacy(lineage string) *State {
	text := fmt.Appendf(nil, `{"version":3,"serial":0,"lineage":%s,"modules":[{"path":["root"],"outputs":{},"resources":{},"depends_on":[]}]}`,
		jsonspan.Quote(lineage))
	state, err := Parse(append(jsonspan.Indented("    ").Format(text), '\n'))
	if err != nil {
		panic(err)
	}
	return state
}

// Bytes returns what Parse was given.
func (s *State) Bytes() []byte { return s.stored }

// Text returns the state as plain UTF-8, which is all that Terraform reads.
func (s *State) Text() []byte { return s.text }

// Encoding names what sets Bytes apart from Text, such as "gzip" or "UTF-16LE". It is "" if nothing does.
func (s *State) Encoding() string { return s.encoding }

// Version returns the format version, from 1 to 4.
func (s *State) Version() int { return s.version }

// Serial returns the number of the state's last write.
func (s *State) Serial() uint64 { return s.serial }

// Lineage returns the ID that all versions of one state share. Old states have none.
func (s *State) Lineage() string { return s.lineage }

// TerraformVersion returns the version of the program that wrote the state, if it is recorded.
func (s *State) TerraformVersion() string { return s.terraformVersion }

// Objects returns every stored object, in the order of Ref.Compare. The slice must not be modified.
func (s *State) Objects() []*Object { return slices.Clip(s.objects) }

// Object returns the object that ref names, or nil.
func (s *State) Object(ref Ref) *Object {
	if i := s.search(ref); i < len(s.objects) && s.objects[i].ref == ref {
		return s.objects[i]
	}
	return nil
}

// Select returns the objects that addr contains, in order. The slice must not be modified.
func (s *State) Select(addr Addr) []*Object {
	if addr == (Addr{}) {
		return s.Objects()
	}
	if addr.IsModule() {
		return s.selectModule(addr.Module)
	}
	rest := s.objects[s.search(Ref{Addr: addr}):]
	return slices.Clip(rest[:sort.Search(len(rest), func(i int) bool { return !addr.Contains(rest[i].ref.Addr) })])
}

func (s *State) search(ref Ref) int {
	return sort.Search(len(s.objects), func(i int) bool { return compareRefs(&s.objects[i].ref, &ref) >= 0 })
}

func (s *State) selectModule(module Module) []*Object {
	runs := s.moduleRuns()
	var objects []*Object
	for _, run := range runs[sort.Search(len(runs), func(i int) bool { return runs[i].module >= module }):] {
		if !strings.HasPrefix(string(run.module), string(module)) {
			break
		}
		if module.Contains(run.module) {
			objects = append(objects, run.objects...)
		}
	}
	sortObjects(objects)
	return objects
}

func sortObjects(objects []*Object) {
	byRef := func(a, b *Object) int { return compareRefs(&a.ref, &b.ref) }
	if !slices.IsSortedFunc(objects, byRef) {
		slices.SortFunc(objects, byRef)
	}
}

// index orders the objects once they are all read.
func (s *State) index() {
	count := 0
	for _, e := range s.entries {
		count += len(e.objects)
	}
	s.objects = make([]*Object, 0, count)
	for _, e := range s.entries {
		s.objects = append(s.objects, e.objects...)
	}
	for _, o := range slices.Backward(s.objects) {
		o.next, s.first = s.first, o
	}
	sortObjects(s.objects)
	for i := 1; i < len(s.objects) && s.ambiguity == nil; i++ {
		if s.objects[i].ref == s.objects[i-1].ref {
			s.ambiguity = fmt.Errorf("%s is stored twice", s.objects[i].ref)
		}
	}
	s.moduleRuns = sync.OnceValue(func() (runs []moduleRun) {
		start := 0
		for i, o := range s.objects {
			if i+1 == len(s.objects) || s.objects[i+1].ref.Addr.Module != o.ref.Addr.Module {
				runs = append(runs, moduleRun{o.ref.Addr.Module, s.objects[start : i+1]})
				start = i + 1
			}
		}
		slices.SortFunc(runs, func(a, b moduleRun) int { return strings.Compare(string(a.module), string(b.module)) })
		return runs
	})
}

func (s *State) field(name string) jsonspan.Value {
	if span, ok := s.fields[name]; ok {
		return span.Of(s.text)
	}
	return nil
}

func (s *State) legacy() bool { return s.version < 4 }

// Output is an output value of the root module.
type Output struct {
	Name  string
	Value json.RawMessage
	// Type is as the state has it: a type constraint in version 4, and "string", "list" or "map" before.
	Type      json.RawMessage
	Sensitive bool
}

// Outputs returns the root module's outputs, by name.
func (s *State) Outputs() []Output {
	var outputs []Output
	for _, member := range s.storedOutputs().SortedMembers() {
		output := Output{Name: member.Key, Value: json.RawMessage(member.Value), Type: json.RawMessage(`"string"`)}
		if stored := member.Value; s.version > 1 {
			output.Value = json.RawMessage(stored.Field("value"))
			output.Type = json.RawMessage(stored.Field("type"))
			output.Sensitive = stored.Field("sensitive").IsTrue()
		}
		outputs = append(outputs, output)
	}
	return outputs
}

func (s *State) storedOutputs() jsonspan.Value {
	if !s.legacy() {
		return s.field("outputs")
	}
	for _, module := range slices.Backward(s.modules) {
		if module.path == "" {
			return module.span.Of(s.text).Field("outputs")
		}
	}
	return nil
}
