package secret

import (
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// position is what the state's marks, the schema and the names on the way say
// about one place in an object.
type position struct {
	marks []statefile.Path // what is left of each marked path
	shape shape
	// payload is set at the top of a type that exists to hold a secret.
	payload bool

	declared bool // by a mark or the schema
	named    bool
}

// shape is the part of a schema that describes a position.
type shape struct {
	attributes map[string]*tfjson.SchemaAttribute
	blocks     map[string]*tfjson.SchemaBlockType
	keyed      bool // a map's key comes before the names
}

var (
	// Old states mark nothing, and these names are innocent elsewhere.
	payloadNames     = set("result", "value", "data", "binary_data", "data_json", "content", "content_base64", "payload")
	payloadTypeWords = set("password", "secret", "secrets", "sensitive")
	payloadTypes     = set("aws_ssm_parameter", "tfe_variable", "gitlab_project_variable", "gitlab_group_variable")
)

var isPayloadType = memo(func(name string) bool {
	return payloadTypes[name] || slices.ContainsFunc(split(name), func(word string) bool { return payloadTypeWords[word] })
})

func top(o *statefile.Object, schema *tfjson.Schema) position {
	p := position{marks: o.SensitivePaths(), payload: isPayloadType(o.Addr().Type)}
	if schema != nil && schema.Block != nil {
		p.shape = shape{attributes: schema.Block.Attributes, blocks: schema.Block.NestedBlocks}
	}
	return p
}

func (p position) into(step statefile.Key) position {
	next := position{declared: p.declared, named: p.named}
	name, isName := step.Text()
	for _, mark := range p.marks {
		if name == "value" {
			// Marks do not count the {value, type} pair around a dynamic value.
			next.marks = append(next.marks, mark)
		}
		switch {
		case stepName(mark[0]) != stepName(step):
		case len(mark) == 1:
			next.declared = true
		default:
			next.marks = append(next.marks, mark[1:])
		}
	}
	if !isName {
		next.shape = p.shape
		return next
	}
	var sensitive bool
	next.shape, sensitive = p.shape.into(name)
	next.declared = next.declared || sensitive
	next.named = next.named || p.payload && payloadNames[name] || Name(name)
	return next
}

func (s shape) into(name string) (next shape, sensitive bool) {
	if s.keyed {
		s.keyed = false
		return s, false
	}
	if block := s.blocks[name]; block != nil && block.Block != nil {
		return shape{block.Block.Attributes, block.Block.NestedBlocks, block.NestingMode == tfjson.SchemaNestingModeMap}, false
	}
	attribute := s.attributes[name]
	if attribute == nil {
		return shape{}, false
	}
	if nested := attribute.AttributeNestedType; nested != nil {
		next = shape{attributes: nested.Attributes, keyed: nested.NestingMode == tfjson.SchemaNestingModeMap}
	}
	return next, attribute.Sensitive
}

func (p position) hides(value any) bool {
	return p.declared && value != nil || p.named && !blank(value)
}

func stepName(step statefile.Key) string {
	if n, ok := step.Int(); ok {
		return strconv.Itoa(n)
	}
	name, _ := step.Text()
	return name
}
