package tffile

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
)

func nested(opening, middle, closing string, depth int) string {
	return strings.Repeat(opening, depth) + middle + strings.Repeat(closing, depth)
}

func wantTooDeep(t *testing.T, what string, diags hcl.Diagnostics) {
	t.Helper()
	if !diags.HasErrors() || !strings.Contains(diags.Error(), "limit of 1000 levels") {
		t.Errorf("%s: got %.200v", what, diags)
	}
}

func TestEveryKindOfNestingIsBounded(t *testing.T) {
	for _, parts := range [][3]string{
		{"[", "1", "]"},
		{"f(", "1", ")"},
		{"{a=", "1", "}"},
		{`"${`, "1", `}"`},
		{"<<E\n${", "1", "}\nE\n"},
		{"!", "true", ""},
		{"-", "1", ""},
		{"true ? 1 : ", "1", ""},
		{"1 + ", "1", ""},
		{"", "a", "[*]"},
		{"", "a", "[b]"},
	} {
		shallow := nested(parts[0], parts[1], parts[2], MaxDepth/3)
		if _, diags := Parse("a.tf", []byte("a = "+shallow+"\n")); diags.HasErrors() {
			t.Errorf("%q: %.200v", parts, diags)
		}
		deep := nested(parts[0], parts[1], parts[2], MaxDepth+1)
		_, diags := Parse("a.tf", []byte("a = "+deep+"\n"))
		wantTooDeep(t, parts[0]+parts[2], diags)
		_, diags = ParseExpression("", []byte(deep))
		wantTooDeep(t, parts[0]+parts[2], diags)
		_, diags = ParseTemplate("", []byte("${"+deep+"}"))
		wantTooDeep(t, parts[0]+parts[2], diags)
	}
	const depth = MaxDepth + 1
	for name, src := range map[string]string{
		"blocks.tf":          nested("a {\n", "", "}\n", depth),
		"unclosed.tf":        "a = " + nested("[)", "", "", depth),
		"directives.tf":      `a = "` + nested("%{if true}", "", "%{endif}", depth) + `"`,
		"parentheses.tf":     "a = (" + nested("!\n", "true", "", depth) + ")",
		"for.tf":             "a = {for k in b : k => " + nested("!\n", "true", "", depth) + "}",
		"arrays.tf.json":     nested("[", "", "]", depth),
		"open string.json":   "[\"a\n," + nested("[", "", "]", depth),
		"expression.tf.json": `{"a":"\u0024{` + nested("(", "1", ")", depth) + `}"}`,
	} {
		file, diags := Parse(name, []byte(src))
		wantTooDeep(t, name, diags)
		if attributes, _ := file.Body.JustAttributes(); len(attributes) > 0 {
			t.Errorf("%s has attributes", name)
		}
	}
}

func TestLongFilesAreNotDeep(t *testing.T) {
	const many = 2 * MaxDepth
	for name, src := range map[string]string{
		"limit.tf":      "a = " + nested("[", "", "]", MaxDepth) + "\n",
		"blocks.tf":     strings.Repeat("a {\n  b = !c[0] ? 1 : -1 # why\n}\n", many),
		"list.tf":       "a = [" + strings.Repeat("-1, [2],", many) + "]",
		"object.tf":     "a = {\n" + strings.Repeat("k : -1 # why\n", many) + "}",
		"text.tf":       `a = "` + strings.Repeat("[({-${b}%{if c}d%{endif}", many) + `" # ` + strings.Repeat("(", many),
		"limit.tf.json": `{"a":` + nested("[", "", "]", MaxDepth-1) + "}",
		"text.tf.json":  `{"a":"` + strings.Repeat(`[{\"`, many) + `"}`,
	} {
		if _, diags := Parse(name, []byte(src)); diags.HasErrors() {
			t.Errorf("%s: %.200v", name, diags)
		}
	}
}
