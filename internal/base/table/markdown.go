package table

import "strings"

// isMarkdownRow tells a Markdown table's row from one that only uses | between its cells, where a backslash is plain text.
func isMarkdownRow(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	line = Trim(line)
	isEnclosed := strings.HasPrefix(line, "|") && strings.HasSuffix(line, "|")
	return !strings.Contains(line, `|"`) && (isEnclosed || strings.Contains(line, " | "))
}

// markdownEscapes are those that editors add. A backslash before a quote or another backslash belongs to an instance key.
var markdownEscapes = strings.NewReplacer(`\\`, `\\`, `\|`, "|", `\_`, "_", `\*`, "*", `\[`, "[", `\]`, "]", `\#`, "#", `\<`, "<", `\>`, ">", `\~`, "~")

// markdownText returns what a cell shows.
func markdownText(cell string) string {
	// With a dot, the stars may be a pattern of addresses.
	if !strings.Contains(cell, ".") {
		cell = Unwrap(cell, "**")
	}
	if code := Unwrap(cell, "`"); code != cell {
		return strings.ReplaceAll(code, `\|`, "|")
	}
	return markdownEscapes.Replace(cell)
}
