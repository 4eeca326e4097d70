package secret

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
)

var evidentSecrets = []func() *regexp.Regexp{
	lazy.Regexp(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY`),
	lazy.Regexp(`://[^/\s:@"]*:[^/\s@"]+@`),
	lazy.Regexp(`(?i)(?:password|passwd|\bpwd|accountkey|sharedaccesskey|secret|token|[?&]sig|x-amz-signature)=["']?[^\s;&"'$]`),
	lazy.Regexp(`\b(?:gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}|glpat-[\w-]{20}|xox[abpr]-[\w-]{20})`),
}

// Evident reports text that holds a secret whatever it is called, such as a private key or a URL with a password.
func Evident(text string) bool {
	// Most values fail these tests, which cost far less than the expressions.
	if !strings.Contains(text, "=") && !strings.Contains(text, "@") && !strings.Contains(text, "PRIVATE KEY") && !mayHoldToken(text) {
		return false
	}
	for _, pattern := range evidentSecrets {
		if pattern().MatchString(text) {
			return true
		}
	}
	return false
}

func mayHoldToken(text string) bool {
	return len(text) > 20 && (strings.Contains(text, "gh") || strings.Contains(text, "github_pat_") ||
		strings.Contains(text, "glpat-") || strings.Contains(text, "xox"))
}

// blank reports a value that tells nothing, so that a name alone does not hide it.
func blank(value any) bool {
	switch v := value.(type) {
	case string:
		return v == "" || v == "true" || v == "false" // a flatmap's booleans
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	case json.Number:
		return false
	}
	return true
}

var nameFields = []string{"name", "key", "Name", "Key"}

func isNameField(key string) bool { return slices.Contains(nameFields, key) }

func isValueField(key string) bool { return key == "value" || key == "Value" }

// namesSecret reports an object such as {name = "DB_PASSWORD", value = "…"}.
func namesSecret(object map[string]any) bool {
	for _, field := range nameFields {
		if name, ok := object[field].(string); ok && Name(name) {
			return true
		}
	}
	return false
}

// embedded decodes a string that holds a JSON document, as container_definitions does.
func embedded(text string) (any, bool) {
	document := documentIn(text)
	if document == nil || !jsonspan.Valid(document) {
		return nil, false
	}
	return read(jsonspan.NewCursor(document), document), true
}

// documentIn returns nil unless text starts like an object or an array.
func documentIn(text string) []byte {
	if text = strings.TrimSpace(text); text == "" || text[0] != '{' && text[0] != '[' {
		return nil
	}
	return []byte(text)
}

// eachLeaf visits the text of every string and number in value.
func eachLeaf(value any, visit func(string)) {
	switch v := value.(type) {
	case string:
		visit(v)
		if document, ok := embedded(v); ok {
			eachLeaf(document, visit)
		}
	case json.Number:
		visit(v.String())
	case []any:
		for _, item := range v {
			eachLeaf(item, visit)
		}
	case map[string]any:
		for key, item := range v {
			if key != "type" || !isDynamic(v) {
				eachLeaf(item, visit)
			}
		}
	}
}

// isDynamic reports the {value, type} pair in which a value of no fixed type is stored.
func isDynamic(object map[string]any) bool {
	_, hasValue := object["value"]
	return len(object) == 2 && hasValue && object["type"] != nil
}
