// Package termtext writes text for people. Whatever it is given from a state, a
// plan or a cloud comes out inert on a terminal.
package termtext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
)

// Line escapes all that a terminal would act on, line breaks and tabs included.
// The escapes are HCL's, so a quoted key still names the same object.
func Line(text string) string { return escape(text, "") }

// Text is Line that keeps line breaks and tabs.
func Text(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func escape(text, keep string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, shell.Active) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !shell.Active(r) || strings.ContainsRune(keep, r):
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// Quote makes text one word for a POSIX shell.
func Quote(text string) string { return shell.Quote(text) }

// Command is a command line that can be pasted into a shell.
func Command(words ...string) string { return shell.Command(words...) }

// Count gives "1 object" or "2 objects", for a regular noun.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "sh"):
		noun += "es"
	case len(noun) > 1 && strings.HasSuffix(noun, "y") && !strings.ContainsRune("aeiou", rune(noun[len(noun)-2])):
		noun = noun[:len(noun)-1] + "ies"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Some joins at most limit items with commas, and counts the rest.
func Some(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}
