package tfconfig

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Heredoc rewrites a quoted template of several lines as a heredoc. Any other expression, and a text that a heredoc
// would alter, stays as it is. Only a line break may follow the result.
func Heredoc(quoted Expr) Expr {
	parsed, diags := tffile.ParseExpression("", []byte(quoted))
	template, isTemplate := parsed.(*hclsyntax.TemplateExpr)
	if diags.HasErrors() || !isTemplate {
		return quoted
	}
	var body strings.Builder
	for _, part := range template.Parts {
		if literal, isLiteral := part.(*hclsyntax.LiteralValueExpr); isLiteral {
			body.WriteString(EscapeTemplate(literal.Val.AsString()))
		} else {
			body.WriteString("${" + string(part.Range().SliceBytes([]byte(quoted))) + "}")
		}
	}
	text, endsInBreak := strings.CutSuffix(body.String(), "\n")
	if !strings.Contains(text, "\n") || !survivesHeredoc(text) {
		return quoted
	}
	marker := "EOT"
	for strings.Contains(text, marker) {
		marker += "_"
	}
	heredoc := "<<" + marker + "\n" + text + "\n" + marker
	if !endsInBreak {
		return Expr("chomp(" + heredoc + "\n)")
	}
	return Expr(heredoc)
}

// EscapeTemplate keeps text from being read as a template, where it stands without quotes or in JSON.
var EscapeTemplate = strings.NewReplacer("${", "$${", "%{", "%%{").Replace

// survivesHeredoc is false for what an editor or git would change unseen, and for the runs of signs that HCL cannot escape.
func survivesHeredoc(text string) bool {
	isUnseen := func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }
	hasTrailingSpace := strings.Contains(text+"\n", " \n") || strings.Contains(text+"\n", "\t\n")
	return !strings.ContainsFunc(text, isUnseen) && !hasTrailingSpace && !strings.Contains(text, "$$${") && !strings.Contains(text, "%%%{")
}

// indentHeredocs moves each heredoc's lines in under its argument, unless taking the indent off again would take more.
func indentHeredocs(src []byte) []byte {
	if !bytes.Contains(src, []byte("<<EOT")) {
		return src
	}
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	lines := strings.SplitAfter(string(src), "\n")
	var opening hclsyntax.Token
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOHeredoc:
			opening = token
		case hclsyntax.TokenCHeredoc:
			indent(lines[opening.Range.Start.Line-1:token.Range.Start.Line], string(opening.Bytes))
		}
	}
	return []byte(strings.Join(lines, ""))
}

// indent takes a heredoc's lines, with those of its markers.
func indent(lines []string, opening string) {
	body := lines[1 : len(lines)-1]
	startsAtMargin := func(line string) bool { return !unicode.IsSpace(rune(line[0])) }
	if strings.HasPrefix(opening, "<<-") || !slices.ContainsFunc(body, startsAtMargin) {
		return
	}
	margin := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " "))]
	lines[0] = strings.TrimSuffix(lines[0], opening) + "<<-" + opening[len("<<"):]
	for i, line := range body {
		if line != "\n" {
			body[i] = margin + "  " + line
		}
	}
	lines[len(lines)-1] = margin + lines[len(lines)-1]
}
