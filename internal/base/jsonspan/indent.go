package jsonspan

import (
	"bufio"
	"io"
	"strings"
)

// WriteIndented writes a compact, valid document as json.Indent lays it out with two spaces, and a line break.
// It neither validates nor holds the result, which makes it several times faster on a large document.
func WriteIndented(w io.Writer, doc []byte) error {
	out := bufio.NewWriterSize(w, 64<<10)
	lineStarts := "\n"
	depth := 0
	written := 0
	breakAt := func(offset int) {
		if len(lineStarts) < 1+2*depth {
			lineStarts += strings.Repeat(" ", 2*depth)
		}
		_, _ = out.Write(doc[written:offset]) // Flush reports any error.
		_, _ = out.WriteString(lineStarts[:1+2*depth])
		written = offset
	}
	for i := 0; i < len(doc); i++ {
		switch doc[i] {
		case '"':
			i = stringEnd(doc, i) - 1
		case ':':
			_, _ = out.Write(doc[written : i+1])
			_ = out.WriteByte(' ')
			written = i + 1
		case ',':
			breakAt(i + 1)
		case '{', '[':
			if doc[i+1] == '}' || doc[i+1] == ']' {
				i++
				continue
			}
			depth++
			breakAt(i + 1)
		case '}', ']':
			depth--
			breakAt(i)
		}
	}
	breakAt(len(doc))
	return out.Flush()
}
