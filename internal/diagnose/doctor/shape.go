package doctor

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// shape is the fields of one level of the format, in the order that Terraform writes them.
type shape struct {
	what   string
	depth  int // how many containers lie around it
	fields []field
}

type field struct {
	name string
	kind jsonspan.Kind // Absent allows any
	role role
}

// role decides what becomes of a field that is given twice, or is of the wrong kind.
type role uint8

const (
	plain      role = iota
	custom          // has a check of its own for its kind
	naming          // says which object is meant; checked like custom
	content         // is one object's data
	collection      // holds records, so two can be joined
	derived         // Terraform writes it afresh, so it can go
)

const (
	anyKind, boolKind, numberKind     = jsonspan.Absent, jsonspan.Bool, jsonspan.Number
	stringKind, arrayKind, objectKind = jsonspan.String, jsonspan.Array, jsonspan.Object
)

var (
	header = []field{{"version", numberKind, naming}, {"terraform_version", stringKind, custom}, {"serial", numberKind, custom}, {"lineage", stringKind, naming}}

	stateShape = &shape{"the state", 0, slices.Concat(header, []field{
		{"outputs", objectKind, collection}, {"resources", arrayKind, collection}, {"check_results", arrayKind, custom},
	})}
	outputShape = &shape{"the output", 2, []field{
		{"value", anyKind, plain}, {"type", anyKind, plain}, {"sensitive", boolKind, plain}, {"deprecated", stringKind, derived},
	}}
	resourceShape = &shape{"the resource", 2, []field{
		{"module", stringKind, naming}, {"mode", stringKind, naming}, {"type", stringKind, naming}, {"name", stringKind, naming},
		{"each", stringKind, derived}, {"provider", stringKind, naming}, {"instances", arrayKind, collection},
	}}
	instanceShape = &shape{"the instance", 4, []field{
		{"index_key", anyKind, naming}, {"status", stringKind, custom}, {"deposed", stringKind, naming}, {"provider", stringKind, naming},
		{"schema_version", numberKind, plain}, {"attributes", objectKind, content}, {"attributes_flat", objectKind, content},
		{"sensitive_attributes", arrayKind, custom}, {"identity_schema_version", numberKind, plain}, {"identity", objectKind, derived},
		{"private", stringKind, custom}, {"dependencies", arrayKind, derived}, {"depends_on", arrayKind, derived},
		{"create_before_destroy", boolKind, derived}, {"skip_destroy", boolKind, plain},
	}}

	legacyStateShape = &shape{"the state", 0, slices.Concat(header, []field{
		{"remote", objectKind, plain}, {"backend", objectKind, plain}, {"modules", arrayKind, collection},
	})}
	legacyModuleShape = &shape{"the module", 2, []field{
		{"path", arrayKind, naming}, {"outputs", objectKind, collection}, {"resources", objectKind, collection}, {"depends_on", arrayKind, derived},
	}}
	legacyResourceShape = &shape{"the resource", 4, []field{
		{"type", stringKind, plain}, {"depends_on", arrayKind, derived}, {"primary", objectKind, content},
		{"tainted", arrayKind, collection}, {"deposed", arrayKind, collection}, {"provider", stringKind, naming},
	}}
	legacyObjectShape = &shape{"the object", 5, []field{
		{"id", stringKind, content}, {"attributes", objectKind, content}, {"meta", objectKind, plain}, {"tainted", boolKind, plain},
	}}
)

// InstanceFieldKind returns the kind of a field of a version 4 instance, or Absent if it has no fixed one.
func InstanceFieldKind(name string) jsonspan.Kind {
	if i := instanceShape.index(name); i >= 0 {
		return instanceShape.fields[i].kind
	}
	return jsonspan.Absent
}

func (s *shape) index(name string) int {
	for i := range s.fields {
		if s.fields[i].name == name {
			return i
		}
	}
	return -1
}

// resembling returns the field that an unknown name, with a value of this kind, is a slip for, or -1.
func (s *shape) resembling(name string, kind jsonspan.Kind) int {
	return slices.IndexFunc(s.fields, func(f field) bool { return (f.kind == anyKind || f.kind == kind) && isSlip(name, f.name) })
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// isSlip allows other separators, and one wrong letter or swap; two in a long name.
func isSlip(typed, name string) bool {
	typed = separators.Replace(strings.ToLower(typed))
	name = separators.Replace(name)
	if len(typed) > len(name)+2 || len(name) < 4 {
		return typed == name
	}
	distance := levenshtein.Distance(typed, name, nil)
	swapped := func() bool {
		return slices.Equal(slices.Sorted(slices.Values([]byte(typed))), slices.Sorted(slices.Values([]byte(name))))
	}
	return distance <= 1 || (distance == 2 && (len(name) >= 9 || swapped()))
}
