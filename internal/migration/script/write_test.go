package script

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

var here = []Side{{Dir: ".", Workspace: "default"}}

func TestAppendKeepsTheLayout(t *testing.T) {
	for before, after := range map[string]string{
		`[]`:                             `["rm t.z"]`,
		`[ "rm t.a", ]`:                  `[ "rm t.a", "rm t.z", ]`,
		"[\n\t\"rm t.a\" # a, b ]\n]":    "[\n\t\"rm t.a\", # a, b ]\n\t\"rm t.z\",\n]",
		"[\r\n \"rm t.a\",\r\n// c\r\n]": "[\r\n \"rm t.a\",\r\n// c\r\n \"rm t.z\",\r\n]",
	} {
		const head, tail = "\uFEFF# why\nmigration   \"state\" \"n\" {\nactions=", "\n  force   = true\n}"
		got, _, err := reader.Append("m.hcl", []byte(head+before+tail), here, []string{"rm", "t.z"})
		if err != nil || string(got) != head+after+tail {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
}

func TestAppendRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{`dir = "other";actions = []`, "x", "record into another file"},
		{`workspace = "w";actions = []`, "x", "record into another file"},
		{`actions = [for a in ["t.a"] : "rm ${a}"]`, "x", "list in brackets"},
		{`actions = ["rm"]`, "x", "rm takes"},
		{`actions = []`, "e\u0301", "would not read back"},
		{`actions = []`, "\xff", "would not read back"},
	} {
		_, _, err := reader.Append("m.hcl", []byte(block("state", c[0])), here, []string{"import", "t.a", c[1]})
		wantError(t, c[0], err, c[2])
	}
}

func TestRecordingReadsBack(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		must(t, seed.Value.Set("7"))
	}
	pieces := rapid.SampledFrom(append(strings.Split("$%{}'\"\\`|;&<>()#*-~ \t\r\n\x00\x1btn1é😀\u2028", ""), "${", "%{", "$${", "%%{", "$$", "${env.STAGE}"))
	texts := rapid.Map(rapid.SliceOfN(pieces, 0, 8), func(p []string) string { return strings.Join(p, "") })
	rapid.Check(t, func(t *rapid.T) {
		file, values := rapid.SampledFrom([]string{"m.hcl", "m.json"}).Draw(t, "file"), rapid.SliceOfN(texts, 1, 8).Draw(t, "values")
		var content []byte
		for _, value := range values {
			var err error
			if content, _, err = reader.Append(file, content, here, []string{"set", "--", "t.a", "p", value}); err != nil {
				t.Fatal(err)
			}
		}
		s, err := Reader{}.Parse(file, content)
		if err != nil || len(s.Actions) != len(values) {
			t.Fatalf("%v\n%s", err, content)
		}
		for i, action := range s.Actions {
			if got := action.Ops[0].(op.Set).Value.Text; got != values[i] {
				t.Fatalf("got %q, want %q", got, values[i])
			}
		}
	})
}
