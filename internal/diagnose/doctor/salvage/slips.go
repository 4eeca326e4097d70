package salvage

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// retouched is a document without the slips of a hand edit. Its lines keep their numbers.
type retouched struct {
	body  []byte
	read  int  // how much of the text it stands for
	whole bool // otherwise it is cut short

	// The line of the first slip of each kind, from 1, or 0.
	comment, missingComma, trailingComma int
	// buried is the line of the first comment that holds a stored object or an ID.
	buried int
}

// retouch removes comments and supplies commas. It returns nil unless that is all
// that the document needs, apart from its end: amid other damage, either is a guess.
func retouch(text []byte) *retouched {
	t := &retouched{}
	if !t.copyFrom(text) || t.comment+t.missingComma == 0 {
		return nil
	}
	body, read, commas, err := scan(t.body, 0)
	if err != nil || read < len(t.body) {
		return nil
	}
	if len(commas) > 0 {
		t.trailingComma = lineAt(t.body, commas[0])
	}
	syntax, broken := errors.AsType[*jsonspan.SyntaxError](jsonspan.Validate(body))
	if broken && !syntax.Truncated {
		return nil
	}
	t.body = body
	t.whole = !broken
	return t
}

// copyFrom reads tokens until the brackets close. It reports false at a slip that has two readings.
func (t *retouched) copyFrom(text []byte) bool {
	var (
		previous          byte // the last byte of the last token
		previousEnd       int  // where that token ends in the body, once all is copied
		previousLine      int
		depth, copied, at int
		line              = 1
	)
	text = bytes.TrimRight(text, "\x00")
	flush := func() {
		t.body = append(t.body, text[copied:at]...)
		copied = at
	}
	for at < len(text) && (depth > 0 || at == 0) {
		b := text[at]
		size := 1
		switch b {
		case '\n':
			line++
			fallthrough
		case ' ', '\t', '\r':
			at++
			continue
		case '#', '/':
			comment := commentAt(text[at:])
			if comment == nil || (previousLine == line && mayEndString(previous, comment)) {
				return false
			}
			if t.comment == 0 {
				t.comment = line
			}
			if t.buried == 0 && (storedObject().Match(comment) || storedID.index(comment) < len(comment)) {
				t.buried = line
			}
			flush()
			t.body = bytes.TrimRight(t.body, " \t")
			t.body = append(t.body, spaceFor(comment, text[at+len(comment):])...)
			at += len(comment)
			line += bytes.Count(comment, []byte("\n"))
			copied = at
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',', ':':
		default:
			size = scalarSize(text[at:])
			if size == 0 {
				return false
			}
		}
		if at > 0 && !isOneOf(previous, "{[,:") && !isOneOf(b, "}],:") {
			// On one line, "a" "b" may be one string with bare quotes in it, and 1 2 one number.
			isKey := b == '"' && bytes.HasPrefix(bytes.TrimLeft(text[at+size:], blank), []byte(":"))
			if previousLine == line && !isKey && (!isOneOf(previous, "}]") || !isOneOf(b, "{[")) {
				return false
			}
			if t.missingComma == 0 {
				t.missingComma = previousLine
			}
			flush()
			t.body = append(t.body, 0)
			copy(t.body[previousEnd+1:], t.body[previousEnd:])
			t.body[previousEnd] = ','
		}
		at += size
		previous = text[at-1]
		previousLine = line
		previousEnd = len(t.body) + at - copied
	}
	t.read = at
	if t.comment+t.missingComma > 0 {
		flush()
	}
	return true
}

func isOneOf(b byte, set string) bool {
	for i := range len(set) {
		if set[i] == b {
			return true
		}
	}
	return false
}

// scalarSize measures the string, number or word that text starts with. It is 0 for a string that runs past its line.
func scalarSize(text []byte) int {
	if text[0] != '"' {
		if size := bytes.IndexAny(text, blank+`{}[],:"#/`); size >= 0 {
			return size
		}
		return len(text)
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		case '\n':
			return 0
		}
	}
	return len(text)
}

// commentAt returns the comment that text starts with, or nil. One with a NUL may hide a hole.
func commentAt(text []byte) (comment []byte) {
	switch {
	case text[0] == '#', bytes.HasPrefix(text, []byte("//")):
		comment = text
		if bytes.ContainsAny(text, "\r\n") {
			comment = text[:bytes.IndexAny(text, "\r\n")]
		}
	case bytes.HasPrefix(text, []byte("/*")):
		if end := bytes.Index(text[2:], []byte("*/")); end >= 0 {
			comment = text[:end+len("/**/")]
		}
	}
	if bytes.IndexByte(comment, 0) >= 0 {
		return nil
	}
	return comment
}

// mayEndString reports a comment that could be the rest of a string with a bare quote, as in "href="#top"".
func mayEndString(previous byte, comment []byte) bool {
	quotes := bytes.Count(comment, []byte(`"`))
	return quotes%2 == 1 || (quotes > 0 && previous == '"')
}

// spaceFor returns the line ends of a comment, or a space where tokens would otherwise join.
func spaceFor(comment, after []byte) (space []byte) {
	for _, b := range comment {
		if b == '\r' || b == '\n' {
			space = append(space, b)
		}
	}
	if space == nil && len(after) > 0 && !isOneOf(after[0], blank+",") {
		return []byte(" ")
	}
	return space
}

// noteSlips reports what was retouched in a document that starts on the given line.
func (r *Reading) noteSlips(t *retouched, line int) {
	if t.buried > 0 && r.buried == 0 {
		r.buried = line - 1 + t.buried
	}
	if t.comment > 0 && t.buried == 0 {
		r.note(Comment, line-1+t.comment, "JSON has no comments, so Terraform stops at this first one with a syntax error", "remove them all; none holds a stored object")
	}
	if t.missingComma > 0 {
		r.note(MissingComma, line-1+t.missingComma, "the entry that ends here runs into the next, so Terraform stops with a syntax error", "put a comma wherever one is missing")
	}
	if t.trailingComma > 0 {
		r.noteTrailingComma(line - 1 + t.trailingComma)
	}
}

func (r *Reading) noteTrailingComma(line int) {
	r.note(TrailingComma, line, "JSON allows no comma after the last entry, so Terraform stops with a syntax error", "remove it")
}

// askAboutBuried keeps a commented-out object from being dropped without a decision.
func (r *Reading) askAboutBuried() {
	if r.buried == 0 {
		return
	}
	if r.Dilemma != nil {
		r.Dilemma.Message += fmt.Sprintf("; a comment on line %d holds a stored object or an ID, which no option keeps", r.buried)
		r.Dilemma.Lossless = false
		return
	}
	summary := fmt.Sprintf("remove the comments with all that they hold, which leaves %s", objects(countObjects(r.Text)))
	fault := Fault{Code: Comment, Line: r.buried, Message: "a stored object or an ID is commented out, and removing the comment would forget it"}
	r.Dilemma = &Dilemma{Fault: fault, Options: []Option{{"drop", summary, r.Text}}}
	r.Text = nil
}
