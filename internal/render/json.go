package render

import (
	"bytes"
	"encoding/json"
	"io"
)

// JSON writes one document, indented. It also escapes the controls that JSON
// allows in a string but a terminal would act on.
func JSON(w io.Writer, document json.RawMessage) error {
	var buffer bytes.Buffer
	if err := json.Indent(&buffer, []byte(JSONLine(document)), "", "  "); err != nil {
		return err
	}
	_, err := buffer.WriteTo(w)
	return err
}

// JSONLine is JSON for a compact document that is to stay on one line.
func JSONLine(document json.RawMessage) string { return Line(string(document)) + "\n" }
