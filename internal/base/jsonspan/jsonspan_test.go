package jsonspan

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func same(t *testing.T, got Value, want string) {
	t.Helper()
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestReadsAsTerraformDoes(t *testing.T) {
	object := Value(`{"a": 1, "a.b": "dotted", "*": "star", "Serial": 7, "\u0061": 1.50, "list": [null, {"x": "y"}]}`)
	same(t, object.Key("a"), "1.50")
	same(t, object.Key("a.b"), `"dotted"`)
	same(t, object.Key("*"), `"star"`)
	same(t, object.Key("serial"), "")
	same(t, object.Field("serial"), "7")
	same(t, object.Key("list").Index(1).Key("x"), `"y"`)
	same(t, object.Key("list").Index(2), "")
	key, found := DuplicateKey(object)
	if !found {
		t.Fatal("the repeated key was missed")
	}
	same(t, key.Of(object), `"\u0061"`)
}

func TestValidateLocatesTheFault(t *testing.T) {
	for text, want := range map[string]SyntaxError{
		"{\n  \"é\": 1,,\n}": {Line: 2, Column: 10},
		`{"a": [1, 2`:        {Line: 1, Truncated: true},
		`{} {}`:              {Line: 1, Column: 4},
		strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1): {Line: 1, TooDeep: true},
	} {
		got, failed := errors.AsType[*SyntaxError](Validate([]byte(text)))
		if !failed || Valid([]byte(text)) {
			t.Fatalf("%.20s was accepted", text)
		}
		columnFits := want.Column == 0 || got.Column == want.Column
		if got.Line != want.Line || !columnFits || got.Truncated != want.Truncated || got.TooDeep != want.TooDeep {
			t.Errorf("%.20s: got %+v, want %+v", text, *got, want)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	const text = `{"a": [1, "b\"]", {"c": null}], "d": true}`
	for n := range len(text) {
		cursor := NewCursor([]byte(text[:n]))
		for range cursor.Members() {
			cursor.Skip()
		}
		if cursor.Err() == nil {
			t.Errorf("%q was accepted", text[:n])
		}
	}
}

func TestEqualIgnoresSpellingAlone(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1,"b":"<"}`, `{ "b": "\u003c", "a": 1.0 }`, true},
		{`{"a":1,"a":2}`, `{"a":2}`, true},
		{`1e3`, `1000`, true},
		{`9007199254740993`, `9007199254740992`, false},
		{`[1,2]`, `[2,1]`, false},
		{`"1"`, `1`, false},
		{`{"a":null}`, `{}`, false},
	} {
		if Equal(Value(c.a), Value(c.b)) != c.want {
			t.Errorf("%s and %s: want %v", c.a, c.b, c.want)
		}
	}
}

func TestEditsLeaveOtherBytes(t *testing.T) {
	object := Value("{\r\n\t\"a\":   1.50,\r\n\t\"c\": [1,  2]\r\n}")
	style := StyleOf(object)
	same(t, style.SetKey(object, "a", Value("2")), "{\r\n\t\"a\":   2,\r\n\t\"c\": [1,  2]\r\n}")
	same(t, style.SetKey(object, "b.*", Value("2")), "{\r\n\t\"a\":   1.50,\r\n\t\"b.*\": 2,\r\n\t\"c\": [1,  2]\r\n}")
	same(t, style.SetKey(object, "c", nil), "{\r\n\t\"a\":   1.50\r\n}")
	same(t, style.Graft(object, Value(`{"a":1.50,"c":[1,3]}`)), "{\r\n\t\"a\":   1.50,\r\n\t\"c\": [1,  3]\r\n}")
	same(t, Style{}.SetIndex(Value("[1]"), 1, Value("2")), "[1,2]")
}

func TestRemoveTakesOneComma(t *testing.T) {
	list := []byte("[1, 2, 3]")
	items := slices.Collect(Items(list, Span{End: len(list)}))
	for i, want := range []string{"[2, 3]", "[1, 3]", "[1, 2]"} {
		same(t, Splice(list, Remove(list, items[i].Span())), want)
	}
}

func TestSortedKeepsAValueBeforeItsType(t *testing.T) {
	same(t, Sorted(Value(`{"b": {"value": "<", "type": "string"}, "a": 1, "a": 2}`)), `{"a":2,"b":{"value":"\u003c","type":"string"}}`)
}
