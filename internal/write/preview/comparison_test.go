package preview_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// stateOf has an instance of t.a for each value, which is its attribute v.
func stateOf(t *testing.T, values ...string) *statefile.State {
	t.Helper()
	instances := make([]string, len(values))
	for i, value := range values {
		quoted, _ := json.Marshal(value)
		instances[i] = fmt.Sprintf(`{"index_key":%d,"attributes":{"id":"%d","v":%s}}`, i, i, quoted)
	}
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"resources":[{"mode":"managed","type":"t","name":"a","instances":[%s]}]}`, strings.Join(instances, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func compare(a, b *statefile.State) *preview.Comparison {
	return preview.NewComparison(preview.NewSource("a\n```\n@all", a), preview.NewSource("b", b), preview.New(diff.Compare(a, b), secret.Policy{}))
}

func TestLongValuesShowWhatChanged(t *testing.T) {
	pad := strings.Repeat("é", 100)
	for name, c := range map[string]struct{ before, after, want string }{
		"short":    {"a", "b", `"a" -> "b"`},
		"policy":   {`{"Statement":[{"Action":["get"],"Sid":"1"}]}`, `{"Statement": [{"Sid": "1", "Action": ["get", "put"]}]}`, "(JSON)\n      Statement[0].Action[1]: (absent) -> \"put\""},
		"layout":   {`{"a":1,"b":2}`, `{"b": 2, "a": 1}`, "(the same JSON, laid out differently)"},
		"lines":    {"1\n2\n3\n4\n5\n6", "1\n2\n3\n4\n5\n\x1b[2J", "(text)\n      @@ -3,4 +3,4 @@\n        3\n        4\n        5\n      - 6\n      + \\u001b[2J"},
		"one line": {pad + "a" + pad, pad + "b" + pad, fmt.Sprintf(`..."%[1]sa%[1]s"... -> ..."%[1]sb%[1]s"...`, pad[:40])},
		"a secret in JSON": {
			`{"password":"hunter2-old","n":1}`, `{"password":"hunter2-new","n":2}`,
			"(JSON)\n      n: 1 -> 2\n      (its sensitive parts are not compared here)",
		},
		"a secret in text": {
			"a\npassword=hunter2", "b\npassword=hunter2",
			"(text)\n      @@ -1,2 +1,2 @@\n      - a\n      + b\n        password=(sensitive)\n      (its sensitive parts are not compared here)",
		},
	} {
		var out strings.Builder
		if err := compare(stateOf(t, c.before), stateOf(t, c.after)).Changes.Text(&out, termtext.Style{}, preview.Full); err != nil {
			t.Fatal(err)
		}
		if difference := cmp.Diff("~ t.a[0]\n    v: "+c.want+"\n", out.String()); difference != "" {
			t.Errorf("%s (-want +got):\n%s", name, difference)
		}
	}
}

func TestMarkdownIsOneBoundedCodeBlock(t *testing.T) {
	before, after := make([]string, 500), make([]string, 500)
	for i := range after {
		after[i] = "x\n````\n<img src=x> | @team " + strings.Repeat("`", i)
	}
	var out strings.Builder
	if err := compare(stateOf(t, before...), stateOf(t, after...)).Markdown(&out); err != nil {
		t.Fatal(err)
	}
	if out.Len() >= 60000 {
		t.Errorf("the comment has %d bytes", out.Len())
	}
	opening, _, _ := strings.Cut(strings.Split(out.String(), "\n")[2], "diff")
	parts := strings.Split(out.String(), opening)
	if len(parts) != 3 || parts[0] != "**State diff:** 500 changed.\n\n" || !strings.Contains(parts[1], "@team") || !strings.HasPrefix(parts[2], "\n\nCut short by ") {
		t.Errorf("the fence %q cuts the comment in %d, starting %q", opening, len(parts), parts[0])
	}
}
