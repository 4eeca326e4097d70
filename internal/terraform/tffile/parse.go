package tffile

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// HCL's parsers recurse without a limit, and Go cannot recover from a stack overflow.
// So all HCL is parsed here, after a check of its depth. e2e/layers_test.go enforces that.

// Read reads a file of configuration or variables, unless it is too large.
func Read(path string) ([]byte, error) { return textenc.MaxText.ReadFile(path) }

// Parse reads src in the syntax that name gives. With errors, the file holds as much as parsed.
func Parse(name string, src []byte) (*hcl.File, hcl.Diagnostics) {
	if !strings.HasSuffix(name, ".json") {
		return ParseNative(name, src)
	}
	if diags := CheckJSON(name, src); diags.HasErrors() {
		return &hcl.File{Body: hcl.EmptyBody()}, diags
	}
	return hcljson.Parse(src, name)
}

// ParseNative is Parse for the native syntax, whatever the name. The body is always a *hclsyntax.Body.
func ParseNative(name string, src []byte) (*hcl.File, hcl.Diagnostics) {
	if diags := CheckNative(name, src); diags.HasErrors() {
		return &hcl.File{Body: &hclsyntax.Body{}}, diags
	}
	return hclsyntax.ParseConfig(src, name, hcl.InitialPos)
}

// ParseExpression reads a value in the native syntax.
func ParseExpression(name string, src []byte) (hclsyntax.Expression, hcl.Diagnostics) {
	// A lone expression goes on over line breaks, as one in parentheses does.
	if line := lineTooDeep(src, hclsyntax.LexExpression, level{}); line > 0 {
		return unknown(), tooDeep(name, line)
	}
	return hclsyntax.ParseExpression(src, name, hcl.InitialPos)
}

// ParseTemplate reads text as the inside of a string.
func ParseTemplate(name string, src []byte) (hclsyntax.Expression, hcl.Diagnostics) {
	if line := lineTooDeep(src, hclsyntax.LexTemplate, level{}); line > 0 {
		return unknown(), tooDeep(name, line)
	}
	return hclsyntax.ParseTemplate(src, name, hcl.InitialPos)
}

// Check refuses a file that is too deep to parse, in the syntax that name gives.
func Check(name string, src []byte) hcl.Diagnostics {
	if strings.HasSuffix(name, ".json") {
		return CheckJSON(name, src)
	}
	return CheckNative(name, src)
}

// CheckNative is Check for the native syntax, of any version of HCL.
func CheckNative(name string, src []byte) hcl.Diagnostics {
	if line := lineTooDeep(src, hclsyntax.LexConfig, level{endsAtNewline: true}); line > 0 {
		return tooDeep(name, line)
	}
	return nil
}

// CheckJSON is Check for HCL's JSON syntax.
func CheckJSON(name string, src []byte) hcl.Diagnostics {
	if line := jsonLineTooDeep(src); line > 0 {
		return tooDeep(name, line)
	}
	return nil
}

func unknown() hclsyntax.Expression { return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal} }

func tooDeep(name string, line int) hcl.Diagnostics {
	place := hcl.Pos{Line: line, Column: 1}
	return hcl.Diagnostics{{
		Severity: hcl.DiagError,
		Summary:  fmt.Sprintf("Nested deeper than the limit of %d levels", MaxDepth),
		Detail:   "Look for brackets that are never closed, or split the expression.",
		Subject:  &hcl.Range{Filename: name, Start: place, End: place},
	}}
}
