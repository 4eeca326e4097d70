package secret

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// position is what the state's marks, the schema and the names on the way say about one place in an object.
type position struct {
	marks  []*pathTree // what is left of the marked paths
	tabled *pathTree
	schema tfschema.Cursor
	// holdsPayload is set at the top of a type that exists to hold a secret.
	holdsPayload bool
	// isCredential is set at the top of a type that is a token or a key, such as datadog_api_key.
	isCredential bool

	name   string // the last on the way
	naming naming
	// refers is set in a block that says where a secret is kept.
	refers bool
	// belowSecret is set within a block or a map that is named like a secret.
	belowSecret bool
	// declared is set where a mark or the schema says so. Even an empty value is hidden there.
	declared bool
	// presumed is set where the type says so, or the value that the object has there is a secret.
	presumed bool
}

var (
	// Old states mark nothing, and these names are innocent elsewhere.
	payloadNames     = []string{"result", "value", "data", "binary_data", "data_json", "content", "content_base64", "payload", "base64", "hex"}
	payloadTypeWords = []string{"password", "secret", "secrets", "sensitive"}
	payloadTypes     = []string{"tfe_variable", "gitlab_project_variable", "gitlab_group_variable"}
)

var knownPayloadTypes, knownCredentialTypes memo[bool]

func isPayloadType(name string) bool {
	return slices.Contains(payloadTypes, name) ||
		slices.ContainsFunc(split(name), func(word string) bool { return slices.Contains(payloadTypeWords, word) })
}

func isCredentialType(name string) bool {
	return (strings.HasSuffix(name, "token") || strings.HasSuffix(name, "key")) && namingOf(name) == secretive
}

// top is the position of the attributes of an object, without its schema.
func top(addr statefile.Addr, marks *pathTree) position {
	p := position{tabled: tabledPaths(addr), isCredential: knownCredentialTypes.get(addr.Type, isCredentialType)}
	p.holdsPayload = p.isCredential || knownPayloadTypes.get(addr.Type, isPayloadType)
	if marks != nil {
		p.marks = []*pathTree{marks}
	}
	return p
}

// leadsToSecret reports whether marks or the type say that something at or below p is a secret.
func (p position) leadsToSecret() bool {
	return p.declared || p.presumed || p.holdsPayload || len(p.marks) > 0 || p.tabled != nil
}

// mayLeadThrough spares a reader of marked values the step into each of an object's other attributes.
func (p position) mayLeadThrough(key []byte) bool {
	has := func(tree *pathTree) bool {
		return tree != nil && (tree.children[string(key)] != nil || tree.children[anyKey] != nil)
	}
	return p.holdsPayload || string(key) == "value" || has(p.tabled) || slices.ContainsFunc(p.marks, has)
}

func (p position) into(step statefile.Key) position {
	next := p
	next.holdsPayload = false
	next.isCredential = false
	next.marks = nil
	if len(p.marks) > 0 {
		next.followMarks(p.marks, stepName(step))
	}
	name, isName := step.Text()
	if !isName {
		return next
	}

	next.tabled = p.tabled.child(name)
	if next.tabled == nil {
		next.tabled = p.tabled.child(anyKey)
	}
	var field tfschema.Field
	next.schema, field = p.schema.Into(name)
	sensitiveInSchema := field.Attribute != nil && field.Attribute.Sensitive
	next.declared = next.declared || sensitiveInSchema || (next.tabled != nil && next.tabled.ends)
	isPayload := p.holdsPayload && slices.Contains(payloadNames, name)
	isCredential := p.isCredential && name == "key"
	next.presumed = p.presumed || isPayload || isCredential

	next.name = name
	next.naming = namingOf(name)
	next.belowSecret = p.belowSecret || p.naming == secretive
	if name == "value" {
		next.naming = p.naming // A value of no fixed type is stored in a {value, type} pair.
	}
	if next.naming >= keyLike && isConditionKey(p.name, name) {
		next.naming = innocent
	}
	next.refers = isReferenceBlock(p.name, name)
	if name == "secret" && (p.refers || next.refers) {
		next.naming = descriptive
	}
	return next
}

func (p *position) followMarks(marks []*pathTree, name string) {
	keep := func(mark *pathTree) {
		if !slices.Contains(p.marks, mark) {
			p.marks = append(p.marks, mark)
		}
	}
	for _, mark := range marks {
		if name == "value" {
			keep(mark) // Marks do not count the {value, type} pair.
		}
		if child := mark.child(name); child != nil {
			p.declared = p.declared || child.ends
			keep(child)
		}
	}
}

// isConditionKey recognises a key in a policy's condition, which names a secret and does not hold one.
func isConditionKey(operator, key string) bool {
	return strings.Contains(key, ":") && hasAnyPrefix(operator, "String", "Arn", "Numeric", "Date", "Bool", "Null", "ForA")
}

// hidesByName judges a string or a number.
func (p position) hidesByName(text string) bool {
	if p.naming.hides(text) {
		return true
	}
	if !p.belowSecret || !secretive.hides(text) {
		return false
	}
	if p.naming != descriptive {
		return true
	}
	return !isWordy(text) && looksGenerated(text) && !identifiesOther(p.name)
}
