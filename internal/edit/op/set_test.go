package op

import (
	"encoding/json"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	typedValues = `{"version":4,"terraform_version":"1.9.0","serial":1,"lineage":"l","outputs":{},"resources":[{"mode":"managed","type":"t_x","name":"a",` +
		`"provider":"provider[\"registry.terraform.io/hashicorp/t\"]","instances":[{"schema_version":1,"attributes":{` +
		`"any":{"value":{"l":[{"k":"a"}],"n":1,"t":["a",2]},"type":["object",{"l":["list",["object",{"k":"string"}]],"n":"number","t":["tuple",["string","number"]]}]},` +
		`"id":"i","keys":["a","b","c"],"note":null,"rule":[{"port":1}],"size":1.50,"stray":true,"tags":{"a.b":"\u003c"},"zones":["z"]},` +
		`"sensitive_attributes":[[{"type":"get_attr","value":"keys"},{"type":"index","value":{"value":1,"type":"number"}}]],"identity":{"name":"n"}},` +
		`{"deposed":"00000001","schema_version":1,"attributes":{"id":"old"}}]}]}` + "\n"
	valuesSchema = `{"version":1,"block":{"attributes":{"any":{"type":"dynamic"},"id":{"type":"string"},"keys":{"type":["list","string"]},"note":{"type":"string"},` +
		`"size":{"type":"number"},"tags":{"type":["map","string"]},"zones":{"type":["set","string"]}},` +
		`"block_types":{"rule":{"nesting_mode":"list","block":{"attributes":{"port":{"type":"number"}}}}}}}`
	flatValues = `{"version":3,"serial":1,"lineage":"l","modules":[{"path":["root"],"resources":{"t_x.a":{"type":"t_x","primary":{"id":"i","attributes":{` +
		`"id":"i","rule.#":"2","rule.77.port":"1","rule.88.port":"2","tags.%":"1","tags.a.b":"c"},"meta":{"schema_version":"1"}}}}}]}`
)

func valuesSchemaOf(t *testing.T) func(*statefile.Object) *tfjson.Schema {
	t.Helper()
	var schema tfjson.Schema
	if err := json.Unmarshal([]byte(valuesSchema), &schema); err != nil {
		t.Fatal(err)
	}
	return func(*statefile.Object) *tfjson.Schema { return &schema }
}

func TestValueOps(t *testing.T) {
	t.Parallel()
	at := func(path string) Place { return Place{Address: "t_x.a", Path: path} }
	set := func(path, text string) Set { return Set{Place: at(path), Value: Literal{Text: text}} }
	field := func(path, text string) Op { return SetField{Place: at(path), Value: Literal{Text: text}} }
	unset := func(path string) Op { return Unset{Place: at(path)} }
	const keyMark = `[{"type":"get_attr","value":"keys"},{"type":"index","value":{"value":1,"type":"number"}}]`
	const both, withSchema, without, flat = "schema bare", "schema", "bare", "flat"
	for _, c := range []struct {
		name, modes string
		op          Op
		edits       []string // pairs of old and new text: all else must stay
		err         string
	}{
		{"a string stands", both, set("id", "true"), []string{`"id":"i"`, `"id":"true"`}, ""},
		{"big number", both, set("size", "12345678901234567890123"), []string{`1.50`, `12345678901234567890123`}, ""},
		{"dotted key", both, set("tags.a.b", "1"), []string{`"\u003c"`, `"1"`}, ""},
		{"new dotted key", both, set("tags.k8s.io/x", "1"), []string{`"\u003c"`, `"\u003c","k8s.io/x":"1"`}, ""},
		{"append", both, set("rule.1", `{"port":2}`), []string{`{"port":1}`, `{"port":1},{"port":2}`}, ""},
		{"null by schema", withSchema, set("note", "3"), []string{`"note":null`, `"note":"3"`}, ""},
		{"null untyped", without, set("note", "3"), nil, "--as-json or --as-string"},
		{"wrong type", both, set("rule", `[{"port":"x"}]`), nil, "rule[0].port must be a number, not a string"},
		{"not JSON", both, set("size", "big"), nil, "must be a number in JSON"},
		{"duplicate key", both, set("tags", `{"a":"1","a":"2"}`), nil, "given twice"},
		{"gap", both, set("keys[7]", "x"), nil, "next free position is 3"},
		{"through a scalar", both, set("id.x", "x"), nil, "id is a string"},
		{"typo", both, set("rule[0].prt", "1"), nil, "nearest: port"},
		{"add", both, Set{Place: at("zz"), Value: Literal{Text: "x"}, Add: true}, []string{`["z"]`, `["z"],"zz":"x"`}, ""},
		{"deposed", both, Set{Place: Place{Address: "t_x.*", Deposed: "00000001", Path: "id"}, Value: Literal{Text: "x"}}, []string{`"old"`, `"x"`}, ""},
		{"wrong deposed key", both, Unset{Place: Place{Address: "t_x.a", Deposed: "2", Path: "id"}}, nil, "00000001"},
		{"dynamic changes type", both, Set{Place: at("any.n"), Value: Literal{Text: "1", Reading: AsString}}, []string{`"n":1`, `"n":"1"`, `"n":"number"`, `"n":"string"`}, ""},
		{"dynamic by stored path", both, set("any.value.l[0].k", "2"), []string{`{"k":"a"}`, `{"k":"2"}`}, ""},
		{"dynamic list keeps one type", both, Set{Place: at("any.l[0].z"), Value: Literal{Text: "x"}, Add: true}, nil, "one type"},
		{"dynamic tuple shrinks", both, unset("any.t[0]"), []string{`["a",2]`, `[2]`, `["string","number"]`, `["number"]`}, ""},
		{"dynamic object shrinks", both, unset("any.n"), []string{`"n":1,`, ``, `"n":"number",`, ``}, ""},
		{"unset nulls", both, unset("rule[0].port"), []string{`"port":1`, `"port":null`}, ""},
		{"unset removes a stray", withSchema, unset("stray"), []string{`"stray":true,`, ``}, ""},
		{"unset removes a key", both, unset("tags.a.b"), []string{`"a.b":"\u003c"`, ``}, ""},
		{"unset of no key", both, unset("tags.a.c"), nil, "nearest: a.b"},
		{"mark follows", both, unset("keys[0]"), []string{`"a","b"`, `"b"`, `"value":1,`, `"value":0,`}, ""},
		{"mark goes", both, unset("keys[1]"), []string{`"b",`, ``, keyMark, ``}, ""},
		{"mark stays", both, unset("keys[2]"), []string{`,"c"`, ``}, ""},
		{"unmark", both, Unmark{Place: at("keys")}, []string{keyMark, ``}, ""},
		{"mark a key", both, Mark{Place: at("tags.a.b")}, []string{keyMark, keyMark + `,[{"type":"get_attr","value":"tags"},{"type":"index","value":{"value":"a.b","type":"string"}}]`}, ""},
		{"mark in a set", withSchema, Mark{Place: at("zones[0]")}, []string{keyMark, keyMark + `,[{"type":"get_attr","value":"zones"}]`}, ""},
		{"identity member", both, field("identity.name", "7"), []string{`"name":"n"`, `"name":"7"`}, ""},
		{"identity goes", both, UnsetField{Place: at("identity")}, []string{`,"identity":{"name":"n"}`, ``}, ""},
		{"negative version", both, field("schema_version", "-1"), nil, "whole number"},
		{"private", both, field("private", "!"), nil, "base64"},
		{"keyed dependency", both, field("dependencies", `["t_x.b[0]"]`), nil, "no keys"},
		{"flag", both, field("create_before_destroy", "1"), nil, "must be a boolean"},
		{"other field", both, field("index_key", "1"), nil, "not a field"},
		{"flat key", flat, set("tags.x.y", "1"), []string{`"tags.%":"1"`, `"tags.%":"2"`, `"c"`, `"c","tags.x.y":"1"`}, ""},
		{"flat hash", flat, set("rule.88.port", "3"), []string{`port":"2"`, `port":"3"`}, ""},
		{"flat element", flat, unset("rule[0]"), []string{`"rule.#":"2","rule.77.port":"1"`, `"rule.#":"1"`}, ""},
		{"flat version", flat, field("schema_version", "0"), []string{`"schema_version":"1"`, `"schema_version":"0"`}, ""},
		{"flat id", flat, unset("id"), nil, "counts as gone"},
		{"flat mark", flat, Mark{Place: at("id")}, nil, "no sensitivity marks"},
	} {
		for mode := range strings.FieldsSeq(c.modes) {
			t.Run(c.name+"/"+mode, func(t *testing.T) {
				text, draft := typedValues, &Draft{}
				switch mode {
				case flat:
					text = flatValues
				case withSchema:
					draft.Secrets.Schema = valuesSchemaOf(t)
				}
				draft.Editor, _ = parseState(t, text).Edit()
				if err := draft.Apply(c.op); err != nil || c.err != "" {
					advice := hint.Text(hint.Offering{hint.AsJSON, hint.AsString, hint.Add, hint.Deposed}, err)
					if err == nil || c.err == "" || !strings.Contains(err.Error()+advice, c.err) {
						t.Fatalf("error %v, want %q", err, c.err)
					}
					return
				}
				got, err := draft.Editor.Bytes()
				if want := strings.NewReplacer(c.edits...).Replace(text); err != nil || string(got) != want {
					t.Errorf("error %v\n got %s\nwant %s", err, got, want)
				}
			})
		}
	}
}
