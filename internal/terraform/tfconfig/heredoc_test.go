package tfconfig

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func TestAHeredocGivesBackItsText(t *testing.T) {
	t.Parallel()
	pieces := []string{"a", "b c", "\n", "\n", "\n", " ", "  ", "\t", "$", "%", "{", "}", "${", "%{", "~", "EOT", `"`, `\`, "\r", "é", "#"}
	random := rand.New(rand.NewPCG(1, 0))
	scope := &hcl.EvalContext{Functions: map[string]function.Function{"chomp": stdlib.ChompFunc}}
	valueOf := func(src []byte) (string, bool) {
		file, diags := hclsyntax.ParseConfig(src, "", hcl.InitialPos)
		if diags.HasErrors() {
			return "", false
		}
		body, _ := file.Body.(*hclsyntax.Body)
		value, diags := body.Blocks[0].Body.Attributes["a"].Expr.Value(scope)
		if diags.HasErrors() {
			return "", false
		}
		return value.GetAttr("key").AsString(), true
	}
	render := func(value Expr) []byte {
		return Render(Block{Type: "b", Attrs: []Attr{{Name: "a", Value: map[string]any{"key": value, "next": "x"}}}})
	}
	heredocs := 0
	for range 5000 {
		var text strings.Builder
		for range 1 + random.IntN(10) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		quoted := Template(text.String(), nil)
		src := render(Heredoc(quoted))
		if !strings.Contains(string(src), "<<") {
			continue
		}
		heredocs++
		if got, parsed := valueOf(src); !parsed || got != text.String() || string(hclwrite.Format(src)) != string(src) {
			t.Fatalf("%q became %q in\n%s", text.String(), got, src)
		}
	}
	if heredocs < 500 {
		t.Errorf("only %d texts became heredocs", heredocs)
	}
}
