package schema

import (
	"encoding/json"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func testNode(t *testing.T) *Node {
	t.Helper()
	var s tfjson.Schema
	err := json.Unmarshal([]byte(`{"block":{"attributes":{
	 "arn":{"type":"string","computed":true}, "any":{"type":"dynamic","optional":true},
	 "key_wo":{"type":"string","optional":true,"write_only":true},
	 "tags":{"type":["map","string"],"optional":true}, "tags_all":{"type":["map","string"],"optional":true,"computed":true},
	 "spec":{"optional":true,"nested_type":{"nesting_mode":"list","attributes":{"size":{"type":"number","required":true},"uid":{"type":"string","computed":true}}}}},
	 "block_types":{"rule":{"nesting_mode":"set","block":{"attributes":{"port":{"type":"number","optional":true}}}}}}}`), &s)
	if err != nil {
		t.Fatal(err)
	}
	return Resource(&s)
}

func decode(t *testing.T, text string) any {
	t.Helper()
	v, err := attr.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestStoredForm(t *testing.T) {
	node := testNode(t)
	stored := node.ToState(decode(t, `{"any":["a"],"key_wo":"s","spec":[{"size":12345678901234567890}]}`))
	want := decode(t, `{"arn":null,"any":{"value":["a"],"type":["tuple",["string"]]},"key_wo":null,"tags":null,"tags_all":null,
	 "spec":[{"size":12345678901234567890,"uid":null}],"rule":[]}`)
	if !attr.Equal(stored, want) || attr.Get(node.FromState(stored), attr.Element(attr.Top("any"), 0)) != "a" {
		t.Errorf("got %v", stored)
	}
}

func TestDifferencesAreCausesOnNarrowPaths(t *testing.T) {
	differences := testNode(t).Differences(&tfjson.Change{
		Before:       decode(t, `{"arn":"a","tags":{"k":"1","same":"s"},"tags_all":{"k":"1"},"spec":[{"size":1,"uid":"u"}],"rule":[{"port":1}]}`),
		After:        decode(t, `{"tags":{"k":"2","same":"s"},"tags_all":{"k":"2"},"spec":[{"size":2}],"rule":[{"port":2}]}`),
		AfterUnknown: decode(t, `{"arn":true,"spec":[{"uid":true}]}`),
		ReplacePaths: decode(t, `[["spec",0,"size"]]`).([]any),
	})
	got := ""
	for _, d := range differences {
		if got += " " + d.Path.String(); d.Replaces {
			got += "!"
		}
	}
	if got != " rule spec[0].size! tags.k" {
		t.Errorf("got%s", got)
	}
}

func TestTypedInput(t *testing.T) {
	node := testNode(t)
	if path, err := node.Resolve([]string{"tags", "0"}); err != nil || attr.IsIndex(path[1]) {
		t.Errorf("a map key became %v, %v", path, err)
	}
	if _, err := node.Resolve([]string{"spec", "0", "typo"}); err == nil {
		t.Error("an unknown attribute was accepted")
	}
	for text, fits := range map[string]bool{`[{"size":1}]`: true, `[{"size":"big"}]`: false, `{"size":1}`: false, `[] x`: false} {
		if _, err := node.Fields["spec"].Parse(text); (err == nil) != fits {
			t.Errorf("%s: %v", text, err)
		}
	}
}
