package extedit

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ValueFile is an EditFile of one attribute: a string as it stands, if an editor can hold it, and anything else as JSON.
type ValueFile struct {
	*File
	present op.Literal
}

// NewValueFile stores the value at path, unmasked.
func NewValueFile(target locate.Target, o *statefile.Object, path statefile.Path) (ValueFile, error) {
	present := op.LiteralAt(o, path)
	name := "value.txt"
	if value := jsonspan.Value(present.Text); present.Reading == op.AsJSON && value.Kind() == jsonspan.String && !strings.ContainsFunc(value.Str(), unsafeInEditor) {
		present = op.Literal{Text: value.Str(), Reading: op.AsString}
	}
	text := present.Text
	if indented := new(bytes.Buffer); present.Reading == op.AsJSON && json.Indent(indented, []byte(text), "", "  ") == nil {
		text = indented.String()
		name = "value.json"
	}
	file, err := newFile(target, name, []byte(strings.TrimSuffix(text, "\n")+"\n"))
	return ValueFile{file, present}, err
}

func unsafeInEditor(r rune) bool {
	return (r != '\n' && r != '\t' && !unicode.IsPrint(r)) || r == unicode.ReplacementChar
}

// Literal reads what Edit returned. The last line break is the editor's, unless the string had one.
func (f ValueFile) Literal(saved []byte) op.Literal {
	text := string(saved)
	if compact := new(bytes.Buffer); f.present.Reading == op.AsJSON && json.Compact(compact, saved) == nil {
		text = compact.String()
	} else if line, broken := strings.CutSuffix(text, "\n"); broken && !strings.HasSuffix(f.present.Text, "\n") {
		text = strings.TrimSuffix(line, "\r")
	}
	return op.Literal{Text: text, Reading: f.present.Reading}
}
