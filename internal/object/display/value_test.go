package display

import (
	"runtime"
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

func TestValue(t *testing.T) {
	got := Value([]byte(`{"long":[1,{"a":[]}],"b":{}}`))
	if want := "{\n  b    = {}\n  long = [\n    1,\n    {\n      a = []\n    },\n  ]\n}"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestADeepValueIsNotCopiedAtEachLevel(t *testing.T) {
	const depth = 900
	raw := []byte(strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	shown := Value(raw)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 20*uint64(len(shown)) {
		t.Errorf("%d bytes were allocated to show %d", allocated, len(shown))
	}
}
