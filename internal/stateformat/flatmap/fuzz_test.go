package flatmap_test

import (
	"maps"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/flatmap"
)

// Any flatmap expands to JSON of a size that its counts cannot inflate, and flattens to what it was.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"id":"a","rule.#":"2","rule.0.port":"80","rule.1.port":"443"}`,
		`{"set.#":"1","set.~1234.name":"x","empty.#":"0"}`,
		`{"tags.%":"2","tags.kubernetes.io/cluster":"x","tags.a":"b"}`,
		`{"m.%":"2","m.#":"x","m.cpu.%":"80"}`,
		`{"m.%":"1","m.#":"0","both.%":"0","both.#":""}`,
		`{"old.#":"1","old.key":"v"}`,
		`{"huge.#":"999999999999","huge.7":"x","wrong.#":"-1"}`,
		`{"a":"leaf","a.#":"1","a.0":"x","":"","..":"y"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		object, err := jsonspan.Parse(data)
		if err != nil {
			return
		}
		flat := flatmap.Read(object)
		node := flatmap.Parse(flat)
		expanded := node.JSON()
		if err := jsonspan.Validate(expanded); err != nil || len(expanded) > 100*len(data) {
			t.Fatalf("%v in %d bytes: %.200s", err, len(expanded), expanded)
		}
		if got := node.Flatten(); !maps.Equal(got, flat) {
			t.Fatalf("flattened to %q, want %q", got, flat)
		}
	})
}
