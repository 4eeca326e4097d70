package secret

import (
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/tfschema"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// position is what the state's marks, the schema and the names on the way say
// about one place in an object.
type position struct {
	marks  []statefile.Path // what is left of each marked path
	schema tfschema.Cursor
	// payload is set at the top of a type that exists to hold a secret.
	payload bool

	declared bool // by a mark or the schema
	named    bool
}

var (
	// Old states mark nothing, and these names are innocent elsewhere.
	payloadNames     = set("result", "value", "data", "binary_data", "data_json", "content", "content_base64", "payload", "base64", "hex")
	payloadTypeWords = set("password", "secret", "secrets", "sensitive")
	payloadTypes     = set("random_bytes", "aws_ssm_parameter", "tfe_variable", "gitlab_project_variable", "gitlab_group_variable")
)

var isPayloadType = memo(func(name string) bool {
	return payloadTypes[name] || slices.ContainsFunc(split(name), func(word string) bool { return payloadTypeWords[word] })
})

func top(o *statefile.Object, schema *tfjson.Schema) position {
	return position{marks: o.SensitivePaths(), schema: tfschema.Top(schema), payload: isPayloadType(o.Addr().Type)}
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
		next.schema = p.schema
		return next
	}
	var field tfschema.Field
	next.schema, field = p.schema.Into(name)
	next.declared = next.declared || field.Attribute != nil && field.Attribute.Sensitive
	next.named = next.named || p.payload && payloadNames[name] || Name(name)
	return next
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
