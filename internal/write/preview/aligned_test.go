package preview_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// listState has one object whose attribute v is a list. The elements at the marked positions have a sensitive p.
func listState(t *testing.T, elements string, marked ...int) *statefile.State {
	t.Helper()
	var marks []string
	for _, position := range marked {
		marks = append(marks, fmt.Sprintf(`[{"type":"get_attr","value":"v"},{"type":"index","value":{"value":%d,"type":"number"}},{"type":"get_attr","value":"p"}]`, position))
	}
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"resources":[{"mode":"managed","type":"t","name":"a","instances":[
		{"attributes":{"id":"1","v":[%s]},"sensitive_attributes":[%s]}]}]}`, elements, strings.Join(marks, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func attributeLines(t *testing.T, before, after *statefile.State) (lines []string) {
	t.Helper()
	var out strings.Builder
	if err := compare(before, after).Changes.Text(&out, termtext.Style{}, preview.Full); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if strings.HasPrefix(line, "    v[") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func TestListsAreAligned(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"two insertions":       {`1,2,3`, `0,1,2,9,3`, []string{"v[0]: (absent) -> 0", "v[3]: (absent) -> 9"}},
		"one in, one out":      {`1,2,3`, `0,1,2`, []string{"v[0]: (absent) -> 0", "v[2]: 3 -> (absent)"}},
		"repeated elements":    {`1,1,2,1,1`, `0,1,1,2,1`, []string{"v[0]: (absent) -> 0", "v[4]: 1 -> (absent)"}},
		"a moved element":      {`1,2,3,4`, `2,3,4,1`, []string{"v[0]: 1 -> (absent)", "v[3]: (absent) -> 1"}},
		"other spellings":      {`1.0,"\u0061",3`, `0,1,"a"`, []string{"v[0]: (absent) -> 0", "v[2]: 3 -> (absent)"}},
		"empty values differ":  {`null,1`, `"",1`, []string{`v[0]: null -> ""`}},
		"a nested insertion":   {`[1,2],7`, `[0,1,2,3],7`, []string{"v[0][0]: (absent) -> 0", "v[0][3]: (absent) -> 3"}},
		"in, beside a changed": {`{"k":"a","n":1}`, `{"k":"z"},{"k":"a","n":2}`, []string{`v[0]: (absent) -> { k = "z" }`, "v[1].n: 1 -> 2"}},
	} {
		got := attributeLines(t, listState(t, c.before), listState(t, c.after))
		if difference := cmp.Diff(c.want, got); difference != "" {
			t.Errorf("%s (-want +got):\n%s", name, difference)
		}
	}
}

func TestEachOfManyInsertionsIsOneLine(t *testing.T) {
	var before, after []string
	for i := range 3000 {
		if i%10 == 0 {
			after = append(after, fmt.Sprintf(`"new %d"`, i))
		}
		before = append(before, fmt.Sprint(i))
		after = append(after, fmt.Sprint(i))
	}
	lines := attributeLines(t, listState(t, strings.Join(before, ",")), listState(t, strings.Join(after, ",")))
	if len(lines) != 300 || lines[299] != `v[3289]: (absent) -> "new 2990"` {
		t.Errorf("got %d lines, ending in %s", len(lines), lines[len(lines)-1])
	}
}

func TestAMarkOnEitherSideFollowsItsElement(t *testing.T) {
	const before = `{"k":"a","p":"old"},"end"`
	const after = `"new",{"k":"a","p":"now"},"end"`
	want := []string{`v[0]: (absent) -> "new"`, "v[1].p: (sensitive) -> (sensitive)"}
	for name, got := range map[string][]string{
		"before": attributeLines(t, listState(t, before, 0), listState(t, after)),
		"after":  attributeLines(t, listState(t, before), listState(t, after, 1)),
	} {
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("marked %s (-want +got):\n%s", name, difference)
		}
	}
}

func TestJSONComparesListsByPosition(t *testing.T) {
	var got []string
	for _, value := range compare(listState(t, `1,2,3`), listState(t, `0,1,2`)).Changes.Objects[0].Attributes {
		got = append(got, fmt.Sprintf("%s %s %s", value.Path, value.Before, value.After))
	}
	if difference := cmp.Diff([]string{"v[0] 1 0", "v[1] 2 1", "v[2] 3 2"}, got); difference != "" {
		t.Error(difference)
	}
}

func TestNoLineOfASecretShowsInChangedText(t *testing.T) {
	text := func(setting, middle string) string {
		lines := strings.Repeat("bm90IGEgcmVhbCBrZXk\n", 5)
		return "mode: " + setting + "\n-----BEGIN PRIVATE KEY-----\n" + lines + middle + "\n" + lines + "-----END PRIVATE KEY-----\n"
	}
	var out strings.Builder
	changes := compare(stateOf(t, text("fast", "b2xkIGxpbmU")), stateOf(t, text("slow", "bmV3IGxpbmU"))).Changes
	if err := changes.Text(&out, termtext.Style{}, preview.Full); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "- mode: fast\n      + mode: slow\n") {
		t.Errorf("the changed line is missing:\n%s", &out)
	}
	for _, line := range []string{"bm90IGEgcmVhbCBrZXk", "b2xkIGxpbmU", "bmV3IGxpbmU"} {
		if strings.Contains(out.String(), line) {
			t.Errorf("%s shows:\n%s", line, &out)
		}
	}
}
