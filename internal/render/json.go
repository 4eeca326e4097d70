package render

import (
	"bytes"
	"encoding/json"
	"io"
)

// JSON writes one indented document. It also escapes the controls that JSON
// allows in a string but a terminal would act on.
func JSON(w io.Writer, document any) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, escape(buffer.String(), "\n"))
	return err
}
