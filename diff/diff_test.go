package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// v4 builds a state from "NAME=INSTANCE" pairs.
func v4(resources ...string) string {
	for i, resource := range resources {
		name, instance, _ := strings.Cut(resource, "=")
		resources[i] = fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":"provider.t","instances":[%s]}`, name, instance)
	}
	return `{"version":4,"resources":[` + strings.Join(resources, ",") + `]}`
}

func describe(t *testing.T, before, after string) (lines []string) {
	t.Helper()
	a, errA := statefile.Parse([]byte(before))
	b, errB := statefile.Parse([]byte(after))
	if errA != nil || errB != nil {
		t.Fatal(errA, errB)
	}
	result := diff.Compare(a, b)
	for _, change := range result.Objects {
		line := fmt.Sprint(change.Kind, " ", change.Ref())
		if change.Kind == diff.Moved {
			line += " from " + change.Before.Ref().String()
		}
		for _, value := range append(change.Attributes, change.Fields...) {
			line += fmt.Sprintf("; %s: %s > %s", value.Path, value.Before, value.After)
		}
		lines = append(lines, line)
	}
	for _, change := range result.Outputs {
		lines = append(lines, fmt.Sprint(change.Kind, " output.", change.Name))
	}
	return lines
}

func TestCompare(t *testing.T) {
	id := func(id string) string { return `{"attributes":{"id":"` + id + `"}}` }
	legacy := `{"version":3,"modules":[{"path":["root"],"outputs":{"n":{"type":"string","value":"1"}},"resources":{"t.a":{"provider":"provider.t",
		"primary":{"id":"1","attributes":{"n":"8","on":"true","s.#":"2","s.11":"y","s.22":"x","m.%":"0","e":""},"meta":{"schema_version":"2"}}}}}]}`
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"layout, key order, escapes and number spelling": {
			v4(`a={"attributes":{"id":"<","n":1.0},"sensitive_attributes":[],"identity_schema_version":0}`), v4(`a={ "attributes": { "n": 1, "id": "\u003c" } }`), nil,
		},
		"numbers beyond a float": {
			v4(`a={"attributes":{"n":9007199254740993}}`), v4(`a={"attributes":{"n":9007199254740992}}`), []string{"changed t.a; n: 9007199254740993 > 9007199254740992"},
		},
		"space inside a string":  {v4("a=" + id("x y")), v4("a=" + id("xy")), []string{`changed t.a; id: "x y" > "xy"`}},
		"added and removed":      {v4("a=" + id("1")), v4("b=" + id("2")), []string{"removed t.a", "added t.b"}},
		"swap":                   {v4("a="+id("1"), "b="+id("2")), v4("a="+id("2"), "b="+id("1")), []string{"moved t.a from t.b", "moved t.b from t.a"}},
		"moved over a forgotten": {v4("a="+id("1"), "b="+id("2")), v4("b=" + id("1")), []string{"removed t.b", "moved t.b from t.a"}},
		"moved and changed": {
			v4(`a={"attributes":{"id":"1","m":{"a.b":1}}}`), v4(`b={"status":"tainted","attributes":{"id":"1","m":{"a.b":2}}}`),
			[]string{`moved t.b from t.a; m["a.b"]: 1 > 2; status:  > "tainted"`},
		},
		"a shared ID proves no move": {
			v4(`a={"attributes":{"id":"-","n":1}}`, `b={"attributes":{"id":"-","n":2}}`), v4(`c={"attributes":{"id":"-","n":3}}`), []string{"removed t.a", "removed t.b", "added t.c"},
		},
		"a placeholder ID proves no move": {
			v4(`a={"attributes":{"id":"none","result":"x"}}`), v4(`b={"attributes":{"id":"none","result":"y"}}`), []string{"removed t.a", "added t.b"},
		},
		"one insertion is one change": {v4(`a={"attributes":{"l":[1,2,3]}}`), v4(`a={"attributes":{"l":[1,9,2,3]}}`), []string{"changed t.a; l[1]:  > 9"}},
		"across formats": {
			legacy, strings.Replace(v4(`a={"schema_version":2,"attributes":{"id":"1","n":9,"on":true,"s":["x","y"],"m":null,"new":[]},"private":"e30="}`),
				`"resources"`, `"outputs":{"n":{"type":"number","value":1},"x":{"type":"number","value":1}},"resources"`, 1),
			[]string{`changed t.a; n: "8" > 9`, "added output.x"},
		},
	} {
		if difference := cmp.Diff(c.want, describe(t, c.before, c.after)); difference != "" {
			t.Errorf("%s (-want +got):\n%s", name, difference)
		}
	}
}
