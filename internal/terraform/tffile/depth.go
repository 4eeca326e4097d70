package tffile

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// MaxDepth is the deepest nesting that is parsed. Each operator of a chain is a level, as it is in the syntax tree.
const MaxDepth = 1000

type lexer func(src []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// level is a bracket, a string or an interpolation that is open.
type level struct {
	closer hclsyntax.TokenType
	// base is the depth at its start, and chain what the item being read has added.
	base, chain   int
	endsAtNewline bool
}

// lineTooDeep returns the line on which src passes MaxDepth, or 0. The lexer does not recurse.
func lineTooDeep(src []byte, lex lexer, outermost level) int {
	if !mayBeTooDeep(src) {
		return 0
	}
	tokens, _ := lex(src, "", hcl.InitialPos) // The parser reports what is wrong with them.
	open := []level{outermost}
	for i, token := range tokens {
		current := &open[len(open)-1]
		if len(open) > 1 && token.Type == current.closer {
			open = open[:len(open)-1]
			if token.Type == hclsyntax.TokenCBrack {
				open[len(open)-1].chain++ // What follows an index has all before it as its operand.
			}
			continue
		}
		current.follow(token, tokens[i+1:])
		depth := current.base + current.chain
		if closer := closerOf(token.Type); closer != hclsyntax.TokenNil {
			depth++
			holdsItems := token.Type == hclsyntax.TokenOBrace && firstWord(tokens[i+1:]) != "for"
			open = append(open, level{closer: closer, base: depth, endsAtNewline: holdsItems})
		}
		if depth > MaxDepth {
			return token.Range.Start.Line
		}
	}
	return 0
}

// mayBeTooDeep spares most files a second pass of the lexer. Every level takes one of these characters.
func mayBeTooDeep(src []byte) bool {
	marks := 0
	for _, b := range src {
		if strings.IndexByte(`([{"<>=!?&|+-*/%]`, b) >= 0 {
			marks++
		}
	}
	return marks > MaxDepth
}

// follow counts the levels that no bracket encloses: operators, and a template's directives.
func (l *level) follow(token hclsyntax.Token, rest hclsyntax.Tokens) {
	switch token.Type {
	case hclsyntax.TokenComma:
		l.chain = 0
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		if l.endsAtNewline && bytes.HasSuffix(token.Bytes, []byte("\n")) {
			l.chain = 0
		}
	case hclsyntax.TokenTemplateControl:
		switch firstWord(rest) {
		case "if", "for":
			l.chain++
		case "endif", "endfor":
			l.chain = max(l.chain-1, 0)
		}
	case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr,
		hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
		l.chain++
	}
}

func closerOf(opener hclsyntax.TokenType) hclsyntax.TokenType {
	switch opener {
	case hclsyntax.TokenOBrace:
		return hclsyntax.TokenCBrace
	case hclsyntax.TokenOBrack:
		return hclsyntax.TokenCBrack
	case hclsyntax.TokenOParen:
		return hclsyntax.TokenCParen
	case hclsyntax.TokenOQuote:
		return hclsyntax.TokenCQuote
	case hclsyntax.TokenOHeredoc:
		return hclsyntax.TokenCHeredoc
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return hclsyntax.TokenTemplateSeqEnd
	default:
		return hclsyntax.TokenNil
	}
}

func firstWord(tokens hclsyntax.Tokens) string {
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			return string(token.Bytes)
		}
	}
	return ""
}

// jsonLineTooDeep is lineTooDeep for JSON, which need not be valid: HCL's parser reads on after an error.
func jsonLineTooDeep(src []byte) int {
	depth := 0
	for i := 0; i < len(src); i++ {
		tooDeep := false
		switch src[i] {
		case '[', '{':
			depth++
			tooDeep = depth > MaxDepth
		case ']', '}':
			depth = max(depth-1, 0)
		case '"':
			literal := stringAt(src[i:])
			tooDeep = isDeepTemplate(literal)
			i += len(literal) - 1
		}
		if tooDeep {
			return 1 + bytes.Count(src[:i], []byte("\n"))
		}
	}
	return 0
}

// stringAt returns the string that src starts with. As for HCL, a control character ends one that is left open.
func stringAt(src []byte) []byte {
	for i := 1; i < len(src); i++ {
		switch {
		case src[i] == '"':
			return src[:i+1]
		case src[i] < ' ':
			return src[:i]
		case src[i] == '\\':
			i++
		}
	}
	return src
}

// isDeepTemplate looks into a JSON string, which HCL parses as a template when it is evaluated.
func isDeepTemplate(literal []byte) bool {
	var text string
	if len(literal) <= MaxDepth || json.Unmarshal(literal, &text) != nil {
		return false
	}
	return lineTooDeep([]byte(text), hclsyntax.LexTemplate, level{}) > 0
}
