package tfconfig_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

func evaluate(t *testing.T, source tfconfig.Expr) string {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(tfconfig.Literal(source)), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %v", source, diags)
	}
	v, diags := expr.Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{"ref": cty.StringVal("ID")},
		Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc},
	})
	if diags.HasErrors() {
		t.Fatalf("%s: %v", source, diags)
	}
	return v.AsString()
}

func quoted(_ []string, text string) tfconfig.Expr { return tfconfig.Template(text, nil) }

func TestTemplateKeepsItsText(t *testing.T) {
	for _, text := range []string{"ID", "ID/*", "${aws:username}/ID/%{x}", "%ID{", "\"\\ID\n", "ID$", "$${a}ID"} {
		start := strings.Index(text, "ID")
		if got := evaluate(t, tfconfig.Template(text, []tfconfig.Interpolation{{Start: start, End: start + 2, Expr: "ref"}})); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	}
}

func TestJSONEncodeKeepsTheDocument(t *testing.T) {
	decode := func(text string) (v any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&v); err != nil {
			t.Fatal(err)
		}
		return v
	}
	for _, document := range []string{
		`{}`, ` [] `, `{"for":1,"null":null,"a b":[true,{"${k}":"${aws:username}"}],"":"<&>"}`,
		`{"big":123456789012345678901234567890,"small":-0.125,"tenth":0.1}`,
	} {
		expr, ok := tfconfig.JSONEncode(document, quoted)
		if !ok {
			t.Errorf("%s was refused", document)
		} else if got := evaluate(t, expr); !reflect.DeepEqual(decode(got), decode(document)) {
			t.Errorf("%s came back as %s", document, got)
		}
	}
}

func TestJSONEncodeRefusesWhatItWouldAlter(t *testing.T) {
	for _, text := range []string{"", "12", `"a"`, `{"a":1} x`, `{"a":1,"a":2}`, `[1.0]`, `[1e3]`, `["\ud800"]`, "[" + strings.Repeat("9", 200) + "]"} {
		if expr, ok := tfconfig.JSONEncode(text, quoted); ok {
			t.Errorf("%q became %s", text, expr)
		}
	}
}
