package display

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestHCLReadsAStringBackAndATerminalIgnoresIt(t *testing.T) {
	for _, text := range []string{"", "plain", `a["it's"]`, "$(true) `true` ${x} %{if} $${y} ~ * !", "=a", "\x1b[2J\u009b\u202e\r\n\t\x7f'\\", "日本"} {
		quoted := String(text)
		expression, diags := hclsyntax.ParseExpression([]byte(quoted), "", hcl.InitialPos)
		if value, _ := expression.Value(nil); diags.HasErrors() || value.AsString() != text {
			t.Errorf("HCL reads %s as %#v", quoted, value)
		}
		if strings.ContainsAny(quoted, "\x1b\u009b\u202e\r\n\t\x7f") {
			t.Errorf("%q is not inert", quoted)
		}
	}
}

func TestInlineValue(t *testing.T) {
	got := InlineValue([]byte(`{"b":[1.0,null],"a b":"(sensitive)","c":{}}`))
	if want := `{ "a b" = (sensitive), b = [1.0, null], c = {} }`; got != want {
		t.Errorf("got %s", got)
	}
}
