package upgrade

import (
	"strings"
	"testing"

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
