package termtext

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// JSON writes one compact document, indented. It also escapes the controls that JSON
// allows in a string but a terminal would act on.
func JSON(w io.Writer, document json.RawMessage) error {
	if slices.ContainsFunc(document, func(b byte) bool { return b < ' ' || b > '~' }) {
		document = []byte(Line(string(document)))
	}
	return jsonspan.WriteIndented(w, document)
}

// JSONLine is JSON for a compact document that is to stay on one line.
func JSONLine(document json.RawMessage) string { return Line(string(document)) + "\n" }
