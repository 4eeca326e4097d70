package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestNothingIsLeftOutUnsaid(t *testing.T) {
	t.Parallel()
	const record = `{"x_a.b":{"type":"x_a","primary":{"id":"1","attributes":{"id":"1","l.#":"1","l.0":"p"}}}}`
	const sound = `{"version":3,"serial":1,"lineage":"l","modules":[{"path":["root"],"resources":` + record + `}]}`
	for _, c := range []struct{ old, damaged, refusal, note string }{
		{`"primary"`, `"primry"`, "primry", ""},
		{`"resources"`, `"resourcs"`, "resourcs", ""},
		{`"resources"`, `"parked":` + record + `,"resources"`, "parked", ""},
		{`"version":3`, `"version":4`, "modules", ""},
		{`"serial"`, `"terraform_vrsion":"0.11.14","serial"`, "", ""},
		{`"l.0":"p"`, `"l.0":"p","l.1":"q"`, "", "size does not match"},
	} {
		state, err := statefile.Parse([]byte(strings.Replace(sound, c.old, c.damaged, 1)))
		if err != nil {
			t.Fatal(err)
		}
		result, err := Run(t.Context(), state, Options{})
		switch {
		case (err != nil) != (c.refusal != ""), err != nil && !strings.Contains(err.Error(), c.refusal):
			t.Errorf("%s: %v", c.damaged, err)
		case err == nil && !strings.Contains(result.Notes[len(result.Notes)-1].Text, c.note):
			t.Errorf("%s: %v", c.damaged, result.Notes)
		}
	}
}

func TestMapKeysThatLookLikeSizesAreKept(t *testing.T) {
	t.Parallel()
	for flat, want := range map[string]string{
		`"m.%":"2","m.#":"x","m.a":"1"`:                    `{"m":{"#":"x","a":"1"}}`,
		`"m.%":"2","m.build.#":"42","m.build.name":"x"`:    `{"m":{"build.#":"42","build.name":"x"}}`,
		`"l.#":"1","l.0.m.%":"1","l.0.m.cpu.%":"80"`:       `{"l":[{"m":{"cpu.%":"80"}}]}`,
		`"m.%":"2","m.a.#":"1","m.a.0":"x","m.none.#":"0"`: `{"m":{"a":["x"],"none":[]}}`,
		`"m.%":"2","m.#":"0","m.a":"1"`:                    `{"m":{"#":"0","a":"1"}}`,
		`"m.%":"1","m.#":"1","m.a":"1"`:                    `{"m":{"a":"1"}}`,
		`"m.%":"1","m.none.#":"0"`:                         `{"m":{"none":[]}}`,
	} {
		// A note would mean that doctor finds a wrong size, and so that repair overwrites the value.
		result, err := Run(t.Context(), flatState(t, "{"+flat+"}"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.State.Objects()[0].Attributes(); !jsonspan.Equal(jsonspan.Value(got), jsonspan.Value(want)) || strings.Contains(fmt.Sprint(result.Notes), "size") {
			t.Errorf("%s gives %s, with notes %v", flat, got, result.Notes)
		}
	}
}
