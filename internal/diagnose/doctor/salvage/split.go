package salvage

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// document is one state in the file.
type document struct {
	name, title string // for an option, and for a sentence
	text        []byte // valid JSON
	line        int

	damage   *Fault // nil if the document was whole
	gap      string // what the damage may have taken
	complete bool   // the damage came after the last resource

	state *statefile.State // set for reconciling; nil if the text does not parse
}

// contents is a text taken apart.
type contents struct {
	documents []*document
	// remains is the text outside the documents that looks like part of a state.
	remains     []byte
	remainsLine int
}

const topField = `"(?i:version|terraform_version|serial|lineage|outputs|resources|modules|check_results)"\s*:`

var (
	opening = lazy.Regexp(`\{(?:\s|(?://|#).*\n|/\*(?s:.*?)\*/)*` + topField)
	// header is strict enough to be looked for inside a broken document.
	header     = newPattern(`\{\s*"version"\s*:\s*\d+\s*,\s*"(?:terraform_version|serial)"`, "{", `"version"`)
	jsonMember = lazy.Regexp(`"(?:id|attributes|attributes_flat|instances|primary|schema_version|check_results)"\s*:|\A\s*[\]},]+\s*\z|(?m)^\s*[\]}],?\s*\n\s*[\]}]`)
	envelope   = lazy.Regexp(`"encrypted_data"\s*:|"meta"\s*:\s*\{\s*"key_provider\.`)
)

// split finds the states in text, and notes what lies around them.
func (r *Reading) split(text []byte) (*contents, error) {
	found := &contents{}
	outside := 0
	attempts := 0 // outside is where the text after the last document begins
	for from := 0; from < len(text); {
		start := nextOpening(text, from)
		if start < 0 {
			break
		}
		body, end, commas, err := scan(text, start)
		if err != nil {
			return nil, err
		}
		broken := !jsonspan.Valid(body)
		from = end
		if !broken && !isState(body) {
			continue
		}
		attempts++
		if attempts > MaxDocuments {
			return nil, &statefile.ParseError{Problem: statefile.TooLarge, Message: fmt.Sprintf("the file holds more than the limit of %d documents", MaxDocuments)}
		}
		d := &document{text: body, line: lineAt(text, start)}
		if broken {
			read := end
			end = start + 1 + header.index(text[start+1:])
			if end < read {
				body, read, _, _ = scan(text[:end], start) // no deeper than the first time
			}
			if t := retouch(text[start:end]); t != nil && isState(t.body) {
				r.noteSlips(t, d.line)
				body = t.body
				read = end
				commas = nil
				broken = !t.whole
				if t.whole {
					end = start + t.read
				}
			}
			from = end
			if broken {
				breaksAt, err := d.mend(append(body[:len(body):len(body)], text[read:end]...))
				if err != nil {
					return nil, err
				}
				if d.damage.Code == BrokenJSON && !isState(d.text) && countObjects(d.text) == 0 {
					from = min(end, start+max(breaksAt, 1))
					continue
				}
			}
		}
		if !broken {
			d.text = r.asUTF8(append(body[:len(body):len(body)], lineEnd(text[end:])...), d.line)
		}
		if len(commas) > 0 {
			r.noteTrailingComma(lineAt(text, commas[0]))
		}
		r.noteOutside(text, outside, start, found)
		r.noteHeader(d)
		found.documents = append(found.documents, d)
		outside = end
	}
	if len(found.documents) > 0 {
		r.noteOutside(text, outside, len(text), found)
	}
	return found, nil
}

func nextOpening(text []byte, from int) int {
	if rest := bytes.TrimLeft(text, blank); from == 0 && len(rest) > 0 && rest[0] == '{' {
		return len(text) - len(rest)
	}
	if at := opening().FindIndex(text[from:]); at != nil {
		return from + at[0]
	}
	return -1
}

// isState tells a state from a log line in JSON.
func isState(text []byte) bool {
	v := root(text)
	return v.Field("lineage") != nil || (v.Field("version").Kind() == jsonspan.Number &&
		(v.Field("serial") != nil || v.Field("terraform_version") != nil || v.Field("resources") != nil || v.Field("modules") != nil))
}

func root(text []byte) jsonspan.Value { return bytes.Trim(text, blank) }

func lineEnd(after []byte) string {
	if bytes.HasPrefix(after, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func (r *Reading) noteHeader(d *document) {
	var serial, lineage jsonspan.Value
	for name, value := range root(d.text).Members() { // one pass for both
		if strings.EqualFold(name, "serial") {
			serial = value
		} else if strings.EqualFold(name, "lineage") {
			lineage = value
		}
	}
	if serial, err := strconv.ParseUint(serial.Scalar(), 10, 64); err == nil {
		r.Serial = max(r.Serial, serial)
	}
	if r.Lineage == "" {
		r.Lineage = lineage.Str()
	}
}

func (r *Reading) noteOutside(text []byte, start, end int, found *contents) {
	between := text[start:end]
	if at := bytes.IndexByte(between, 0); at >= 0 {
		r.note(NULBytes, lineAt(text, start+at), "a crash or a full disk leaves NUL bytes like these, and Terraform stops at them with a syntax error", "remove them")
	}
	content := bytes.TrimLeft(between, blank+"\x00")
	switch line := lineAt(text, end-len(content)); {
	case len(content) == 0:
	case jsonMember().Match(content):
		if found.remains == nil {
			found.remainsLine = line
		}
		found.remains = append(append(found.remains, content...), 0) // nothing joins across a NUL
	default:
		r.note(LogLines, line, "what starts here is no part of the state, as when a command's whole output is saved, and Terraform stops at it with a syntax error", "remove it")
	}
}

// scan follows the brackets from start to where they close, or to where that cannot go on.
// The body is what it passed, without the trailing commas, whose offsets it lists.
func scan(text []byte, start int) (body []byte, end int, commas []int, err error) {
	depth := 0
	comma := -1
	inString := false
	var previous byte
scanning:
	for end = start; end < len(text) && (depth > 0 || end == start); end++ {
		switch b := text[end]; {
		case b == 0, inString && b < ' ':
			break scanning
		case inString:
			inString = b != '"'
			if b == '\\' && end+1 < len(text) {
				end++
			}
			continue
		case b == ' ', b == '\n', b == '\r', b == '\t':
			continue
		case b == '"':
			inString = true
		case b == '{', b == '[':
			depth++
			if depth > jsonspan.MaxDepth {
				return nil, 0, nil, tooDeep(lineAt(text, end))
			}
		case b == '}', b == ']':
			depth--
			if comma >= 0 {
				commas = append(commas, comma)
			}
		}
		comma = -1
		if text[end] == ',' && previous != ',' && previous != '[' && previous != '{' {
			comma = end
		}
		previous = text[end]
	}
	if commas == nil {
		return text[start:end], end, nil, nil
	}
	for _, at := range commas {
		body = append(body, text[start:at]...)
		start = at + 1
	}
	return append(body, text[start:end]...), end, commas, nil
}

func tooDeep(line int) error {
	return &statefile.ParseError{Problem: statefile.TooLarge, Line: line, Column: 1, Message: fmt.Sprintf("the JSON nests deeper than the limit of %d levels", jsonspan.MaxDepth)}
}
