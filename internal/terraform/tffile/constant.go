package tffile

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Constant returns the text of an expression that needs no variable or function. It reports false for any other.
func Constant(expr hcl.Expression) (string, bool) {
	// Without a context, a template in a JSON file would be taken for plain text.
	value, diags := expr.Value(&hcl.EvalContext{})
	if diags.HasErrors() || !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

// Text is Constant, with "" for any other expression.
func Text(expr hcl.Expression) string {
	text, _ := Constant(expr)
	return text
}

// IsLocalSource reports a module's source that is a path from its caller.
func IsLocalSource(source string) bool {
	source = filepath.ToSlash(source)
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}
