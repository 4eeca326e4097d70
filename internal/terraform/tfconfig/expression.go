package tfconfig

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// Interpolation puts an expression in place of text[Start:End].
type Interpolation struct {
	Start, End int
	Expr       Expr
}

// Template writes text as a string with interpolations, which are in order
// and do not follow a dollar sign. One that covers all the text stands alone.
func Template(text string, parts []Interpolation) Expr {
	if len(parts) == 1 && parts[0].Start == 0 && parts[0].End == len(text) {
		return parts[0].Expr
	}
	var out strings.Builder
	literal := func(part string) {
		quoted := Quote(part)
		out.WriteString(quoted[1 : len(quoted)-1])
	}
	done := 0
	for _, part := range parts {
		literal(text[done:part.Start])
		out.WriteString("${" + string(part.Expr) + "}")
		done = part.End
	}
	literal(text[done:])
	return Expr(`"` + out.String() + `"`)
}

// JSONEncode writes a JSON object or array as a call of jsonencode, with its members in their order.
// leaf gives the expression for each string, from the keys that lead to it. The result is false for any
// other text, and for a document that the call would alter in more than layout and order.
func JSONEncode(document string, leaf func(keys []string, text string) Expr) (Expr, bool) {
	trimmed := strings.TrimSpace(document)
	if trimmed == "" || (trimmed[0] != '{' && trimmed[0] != '[') || !json.Valid([]byte(trimmed)) {
		return "", false
	}
	// A dry run first, so that leaf sees nothing of a document that is refused.
	if _, ok := newTranscriber(trimmed, func([]string, string) Expr { return "" }).value(nil); !ok {
		return "", false
	}
	text, _ := newTranscriber(trimmed, leaf).value(nil)
	return "jsonencode(" + text + ")", true
}

type transcriber struct {
	decoder *json.Decoder
	leaf    func([]string, string) Expr
}

func newTranscriber(document string, leaf func([]string, string) Expr) transcriber {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	return transcriber{decoder, leaf}
}

// Terraform would write 1.0 as 1 and 1e3 as 1000, and round what is longer than this.
var stableNumber = lazy.Regexp(`^(0|-?[1-9]\d{0,59}|-?\d{1,30}\.\d{0,29}[1-9])$`)

// deepest bounds the nesting of a document that is worth laying out.
const deepest = 32

func (t transcriber) value(keys []string) (Expr, bool) {
	token, err := t.decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		if token == '{' {
			return t.object(keys)
		}
		return t.array(keys)
	case string: // The decoder puts RuneError for half a surrogate pair.
		return t.leaf(keys, token), !strings.ContainsRune(token, utf8.RuneError)
	case json.Number:
		return Expr(token), stableNumber().MatchString(string(token))
	}
	return Expr(valueText(token)), err == nil
}

func (t transcriber) array(keys []string) (Expr, bool) {
	var items []any
	for t.decoder.More() {
		item, ok := t.value(keys)
		if !ok {
			return "", false
		}
		items = append(items, item)
	}
	_, err := t.decoder.Token()
	return Expr(listText(items)), err == nil
}

func (t transcriber) object(keys []string) (Expr, bool) {
	var members strings.Builder
	seen := map[string]bool{}
	for t.decoder.More() {
		token, _ := t.decoder.Token() // The document is valid.
		key, _ := token.(string)
		item, ok := t.value(append(keys[:len(keys):len(keys)], key))
		if !ok || seen[Quote(key)] || len(keys) > deepest {
			return "", false
		}
		seen[Quote(key)] = true
		members.WriteString(keyText(key) + " = " + string(item) + "\n")
	}
	_, err := t.decoder.Token()
	if len(seen) == 0 {
		return "{}", err == nil
	}
	return Expr("{\n" + members.String() + "}"), err == nil
}
