package salvage_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
)

func TestEveryMissingCommaIsSupplied(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"clean", "crlf"} {
		clean := fixture(t, name)
		atLineEnd := regexp.MustCompile(",(\r?\n)")
		for _, at := range atLineEnd.FindAllStringIndex(clean, -1) {
			got, line := read(t, clean[:at[0]]+clean[at[0]+1:]), strings.Count(clean[:at[0]], "\n")+1
			if string(got.Text) != clean || len(got.Cleaned) != 1 || got.Cleaned[0].Code != salvage.MissingComma || got.Cleaned[0].Line != line {
				t.Fatalf("%s, line %d: got %v and %v", name, line, got.Cleaned, got.Dilemma)
			}
		}
		if got := read(t, atLineEnd.ReplaceAllString(clean, " // note$1")); string(got.Text) != clean {
			t.Errorf("%s with comments for all its commas: got %v and %s", name, got.Dilemma, got.Text)
		}
	}
}

func TestSlips(t *testing.T) {
	t.Parallel()
	with := func(value string) string { return strings.Replace(stateOf(1, "a=1=V"), `"V"`, value, 1) }
	for slip, want := range map[string]string{ // "" for no cure
		`{"a":1 "b":2}`:                   `{"a":1, "b":2}`,
		`[{} {}]`:                         `[{}, {}]`,
		"[1 # it's one\n]":                "[1\n]",
		"[1, // was \"2\"\n3]":            "[1,\n3]",
		"[1,\n  // 2, } \"\n]":            "[1\n\n]",
		"[1/* a\nb */,2]":                 "[1\n,2]",
		`["http://a#b","/* c */"/* d */]`: `["http://a#b","/* c */" ]`,
		`["a" "b"]`:                       "",
		`[1 2]`:                           "",
		`[1/**/2]`:                        "",
		"{\"a\"\n\"b\"}":                  "",
		"\"href=\"#top\"\"\n":             "",
		"[\"a\", #b\",\n1]":               "",
		"1 /* never closed":               "",
		"[1, // a\x00\x00b\n2]":           "",
		"[1, // a\n oops]":                "",
	} {
		got := read(t, with(slip))
		if want == "" && (got.Dilemma == nil || got.Dilemma.Code != salvage.BrokenJSON || got.Dilemma.Lossless) || want != "" && string(got.Text) != with(want) {
			t.Errorf("%q: got %v and %s", slip, got.Dilemma, got.Text)
		}
	}
}

func TestSlipsBesideOtherDamage(t *testing.T) {
	t.Parallel()
	abc := stateOf(1, "a=1 b=2 c=3")
	b, noCommas := strings.TrimSpace(resources("b=2"))+",", strings.ReplaceAll(abc, ",\n", "\n")
	cut, _, _ := strings.Cut(noCommas, `"id":"3"`)
	for name, c := range map[string]struct {
		text string
		code salvage.Code
		want string
	}{
		"object in a line comment":  {strings.Replace(abc, b, "// "+b, 1), salvage.Comment, "drop(a=1 c=3)"},
		"object in a block comment": {strings.Replace(abc, b, "/*\n"+b+"\n*/", 1), salvage.Comment, "drop(a=1 c=3)"},
		"and cut after the list":    {strings.Replace(abc[:len(abc)-2], b, "# "+b, 1), salvage.Truncated, "salvage(a=1 c=3)"},
		"commas and a cut":          {cut, salvage.Truncated, "salvage(a=1 b=2)"},
		"commas and another state":  {noCommas + stateOf(0, "a=1"), salvage.Concatenated, "! 1(a=1 b=2 c=3) 2(a=1)"},
	} {
		if d := read(t, c.text).Dilemma; d == nil {
			t.Errorf("%s: no dilemma", name)
		} else if got := offered(t, d); got != c.want || d.Code != c.code {
			t.Errorf("%s: got %s %s", name, d.Code, got)
		}
	}
	if got := read(t, "# above\n{ # inside\n"+abc[1:]+"# below\n"); string(got.Text) != "{\n"+abc[1:] {
		t.Errorf("comments around the opening brace: got %v and %s", got.Dilemma, got.Text)
	}
}

func TestWrappedStates(t *testing.T) {
	t.Parallel()
	clean := fixture(t, "clean")
	encoded, zipped := base64.StdEncoding.EncodeToString([]byte(clean)), base64.StdEncoding.EncodeToString([]byte(fixture(t, "gzip")))
	quoted := string(jsonspan.Quote(clean))
	for _, c := range []struct{ text, named string }{
		{encoded + "\n", "inside base64,"},
		{regexp.MustCompile(".{76}").ReplaceAllString(encoded, "$0\r\n"), "inside base64,"},
		{base64.RawURLEncoding.EncodeToString([]byte(fixture(t, "gzip"))), "base64, then gzip"},
		{quoted + "\n", "inside a quoted JSON string,"},
		{`"` + zipped + `"`, "string, then base64, then gzip"},
		{`[{"LockIndex":0,"Key":"k","Flags":0,"Value":"` + encoded + `","CreateIndex":5,"ModifyIndex":9}]`, "Consul"},
		{`{"apiVersion":"v1","data":{"tfstate":"` + zipped + `"},"kind":"Secret"}`, "Kubernetes"},
	} {
		got := read(t, c.text)
		if string(got.Text) != clean || len(got.Cleaned) != 1 || got.Cleaned[0].Code != salvage.Wrapped || !strings.Contains(got.Cleaned[0].Message, c.named) {
			t.Errorf("%s: got %v and %v", c.named, got.Cleaned, got.Dilemma)
		}
	}
	for _, text := range []string{encoded, quoted} {
		for cut := len(text) / 2; cut < len(text)/2+100; cut++ {
			if d := read(t, text[:cut]).Dilemma; d == nil || d.Code != salvage.Truncated || d.Lossless || len(d.Options) != 1 {
				t.Fatalf("cut at %d: got %+v", cut, d)
			}
		}
	}
	if d := read(t, encoded+"="+encoded).Dilemma; d == nil || d.Lossless {
		t.Errorf("a second state would be dropped unasked: %+v", d)
	}
	for _, other := range []string{`"hello"`, base64.StdEncoding.EncodeToString([]byte(`{"a":1}`))} {
		if got := read(t, other); len(got.Cleaned) > 0 {
			t.Errorf("%s holds no state: %v", other, got.Cleaned)
		}
	}
}

// Salvage looks for the error only after the last whole object.
func TestBreaksAreLocatedAsInTheWholeText(t *testing.T) {
	t.Parallel()
	clean := fixture(t, "clean")
	for at := strings.Index(clean, `"outputs"`); at < len(clean)-2; at += 7 {
		text := clean[:at] + "?" + clean[at:]
		if syntax, broken := errors.AsType[*jsonspan.SyntaxError](jsonspan.Validate([]byte(text))); broken {
			if d := read(t, text).Dilemma; d.Line != syntax.Line || !strings.Contains(d.Message, fmt.Sprintf("column %d: %s", syntax.Column, syntax.Reason)) {
				t.Fatalf("got %v, want %v", d.Fault, syntax)
			}
		}
	}
}
