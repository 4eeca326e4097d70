package secret

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// randomJSON draws on the names and values that the rules single out. Keys repeat.
func randomJSON(r *rand.Rand, depth int, object bool) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	kind := r.IntN(6)
	if !object && (depth == 0 || kind < 3) {
		return pick(`null`, `true`, `12345678`, `7`, `""`, `"plain"`, `"DB_PASSWORD"`, `"hunter2-hunter2"`, `"x hunter2-hunter2"`, `"pg://u:p\u0040h"`,
			`"token=abc"`, `"{broken"`, `"caf\u00e9"`, `["object",{"password":"string"}]`)
	}
	if !object && kind == 3 {
		return string(encode(" " + randomJSON(r, depth-1, true)))
	}
	items := make([]string, r.IntN(5))
	for i := range items {
		items[i] = randomJSON(r, max(depth-1, 0), false)
		if object || kind == 4 {
			items[i] = `"` + pick("a", "b", "pin", "name", "Key", "value", "Value", "type", "password", `p\u0061ss`) + `": ` + items[i]
		}
	}
	if object || kind == 4 {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func TestScreeningChangesNoResult(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 10000 {
		attributes := randomJSON(r, 3, true)
		marks := []string{"", `[{"type":"get_attr","value":"pin"}]`, `[{"type":"get_attr","value":"a"},{"type":"get_attr","value":"b"}]`}[i%3]
		o := stateWith(t, []string{"t", "aws_ssm_parameter"}[i%2], attributes, marks).Objects()[0]
		got, want := Policy{}.For(o), &Masker{object: o, top: top(o, nil)}
		whole, _ := decode(o.Attributes())
		want.learn(want.top, whole)
		if !reflect.DeepEqual(got.secrets, want.secrets) || !slices.Equal(got.Holders(), want.Holders()) || len(got.hidden) != len(want.hidden) {
			t.Fatalf("%s: learnt %v at %v, want %v at %v", attributes, got.secrets, got.hidden, want.secrets, want.hidden)
		}
		whole, _ = decode(o.Attributes())
		wantText := o.Attributes()
		if masked, changed := (walker{copied: want.copied, found: ignoreFound}).walk(want.top, nil, whole); changed {
			wantText = encode(masked)
		}
		if text := got.Attributes(); string(text) != string(wantText) {
			t.Fatalf("%s: masked as %s, want %s", attributes, text, wantText)
		}
	}
}
