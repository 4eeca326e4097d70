package inventory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// listKeys are the members under which a document may hold its rows.
var listKeys = []string{"objects", "inventory", "import"}

// jsonFile counts lines as values are read, which is always forwards.
type jsonFile struct {
	*list
	text         []byte
	offset, line int
}

func (j *jsonFile) lineAt(offset int) int {
	offset = min(offset, len(j.text))
	if offset > j.offset {
		j.line += bytes.Count(j.text[j.offset:offset], []byte("\n"))
		j.offset = offset
	}
	return j.line
}

// member is a value in a document, with its key if it has one.
type member struct {
	key    string
	value  json.RawMessage
	offset int
}

// readJSON reads any number of documents, each a row, an array of rows, or an object that holds such an array.
func (l *list) readJSON(text []byte) error {
	if !utf8.Valid(text) {
		return fmt.Errorf("%s is not UTF-8; save it as UTF-8", l.Name)
	}
	j := &jsonFile{list: l, text: text, line: 1}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			offset := len(text)
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				offset = int(syntax.Offset)
			}
			l.Problem(j.lineAt(offset), fmt.Errorf("this is not valid JSON: %w", err))
			return nil
		}
		j.document(member{value: document, offset: int(decoder.InputOffset()) - len(document)})
	}
}

func (j *jsonFile) document(document member) {
	inner := members(document)
	if document.value[0] == '[' {
		for _, item := range inner {
			j.row(item)
		}
		return
	}
	has := func(key string) bool { return slices.ContainsFunc(inner, func(m member) bool { return m.key == key }) }
	holder := slices.IndexFunc(inner, func(m member) bool { return slices.Contains(listKeys, m.key) && m.value[0] == '[' })
	switch {
	case has("format_version") && has("error") && holder < 0:
		j.Problem(j.lineAt(document.offset), errors.New("the command that printed this failed; run it again"))
	case holder < 0:
		j.row(document)
	case inner[holder].key == "import" && bytes.Contains(inner[holder].value, []byte("${")):
		j.Problem(j.lineAt(inner[holder].offset), errors.New("expressions in JSON import blocks cannot be evaluated; give literal values, or use the native syntax"))
	default:
		j.document(inner[holder])
	}
}

// members lists what a valid array or object holds.
func members(parent member) (all []member) {
	decoder := json.NewDecoder(bytes.NewReader(parent.value))
	opening, _ := decoder.Token()
	if _, composite := opening.(json.Delim); !composite {
		return nil
	}
	for decoder.More() {
		var m member
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			m.key, _ = key.(string)
		}
		if decoder.Decode(&m.value) != nil {
			break
		}
		m.offset = parent.offset + int(decoder.InputOffset()) - len(m.value)
		all = append(all, m)
	}
	return all
}

func (j *jsonFile) row(item member) {
	line := j.lineAt(item.offset)
	var keys []string
	inner := members(item)
	for _, m := range inner {
		keys = append(keys, m.key)
	}
	layout, err := format.Layout(keys)
	if layout == nil {
		err = errors.New(`an object needs "address" or "type", and "id" or "identity"`)
	}
	if err != nil {
		j.Problem(line, err)
		return
	}
	values := make([]string, len(layout))
	for column, position := range layout {
		if position < 0 {
			continue
		}
		values[column], err = inner[position].text(column)
		if err != nil {
			j.Problem(line, err)
			return
		}
	}
	j.add(line, rowOf(values))
}

// text returns a member's value as a table would hold it in that column.
func (m member) text(column int) (string, error) {
	var text string
	switch {
	case json.Unmarshal(m.value, &text) == nil: // null too
		return text, nil
	case column == identity:
		var compact bytes.Buffer
		err := json.Compact(&compact, m.value)
		return compact.String(), err
	case column == id && strings.Trim(string(m.value), "0123456789") == "":
		return string(m.value), nil
	}
	return "", fmt.Errorf("%q must be a string", m.key)
}
