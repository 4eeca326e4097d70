package textenc

import "strings"

// Value reads a file that holds one value. Unless keepNewline is set, it drops the line ending that echo or an editor
// adds to one line. Longer text, such as a PEM key, keeps its own.
func Value(data []byte, keepNewline bool) (string, error) {
	text, err := MaxText.Text(data)
	if err != nil {
		return "", err
	}
	value := string(text)
	line := strings.TrimSuffix(strings.TrimSuffix(value, "\n"), "\r")
	if keepNewline || strings.ContainsAny(line, "\r\n") {
		return value, nil
	}
	return line, nil
}
