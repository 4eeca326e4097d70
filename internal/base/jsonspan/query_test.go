package jsonspan

import "testing"

func TestQueryFollowsAPath(t *testing.T) {
	document := Value(`{"items": [{"name": "a"}, {"name": "b"}], "none": null, "inner": "{\"keys\": [1]}", "cut": "{\"keys\": ["}`)
	same(t, document.Query("items.1.name"), `"b"`)
	same(t, document.Query("items.#.name"), `["a","b"]`)
	same(t, document.Query("items.#"), "2")
	same(t, document.Query("none"), "null")
	same(t, document.Query("missing").Query("name"), "")
	same(t, document.Query("inner.@fromstr.keys"), "[1]")
	same(t, document.Query("cut.@fromstr"), "")
}

func TestEveryKindReadsAsTextAndAsAList(t *testing.T) {
	for _, test := range []struct{ value, text, list string }{
		{``, ``, `[]`},
		{`null`, ``, `[]`},
		{`false`, `false`, `[false]`},
		{`1.5e3`, `1500`, `[1.5e3]`},
		{`12345678901234567890`, `12345678901234567890`, `[12345678901234567890]`},
		{`"a\/b"`, `a/b`, `["a\/b"]`},
		{`[1, null]`, `[1, null]`, `[1,null]`},
		{`{"a": 1}`, `{"a": 1}`, `[{"a": 1}]`},
	} {
		value := Value(test.value)
		same(t, Value(value.Text()), test.text)
		same(t, NewArray(value.AsList()...), test.list)
	}
}
