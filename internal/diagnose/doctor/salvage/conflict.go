package salvage

import (
	"bytes"
	"fmt"
	"strings"
)

// conflictSides rebuilds both sides of a git conflict. The line is 0 if there is none.
// The common ancestor, which the diff3 style shows, belongs to neither.
func conflictSides(text []byte) (ours, theirs []byte, firstLine int) {
	if !bytes.Contains(text, []byte("<<<<<<<")) {
		return nil, nil, 0
	}
	var section byte // the marker that opened it, or 0 outside a conflict
	var width int    // an ancestor may hold conflicts of its own, with longer markers
	number := 0
	for line := range bytes.Lines(text) {
		number++
		length := len(line) - len(bytes.TrimLeft(line, string(rune(line[0]&0x7f))))
		switch marker := line[0]; {
		case section == 0 && marker == '<' && length >= len("<<<<<<<"):
			section = marker
			width = length
			if firstLine == 0 {
				firstLine = number
			}
		case section != 0 && length == width && (marker == '|' || marker == '='):
			section = marker
		case section != 0 && length == width && marker == '>':
			section = 0
		default:
			if section == 0 || section == '<' {
				ours = append(ours, line...)
			}
			if section == 0 || section == '=' {
				theirs = append(theirs, line...)
			}
		}
	}
	return ours, theirs, firstLine
}

func (r *Reading) readConflict(ours, theirs []byte, line int) error {
	var documents []*document
	var remains []byte
	for i, text := range [][]byte{ours, theirs} {
		found, err := r.split(text)
		if err != nil {
			return err
		}
		side := []string{"ours", "theirs"}[i]
		for n, d := range found.documents {
			d.name = side
			if n > 0 {
				d.name = fmt.Sprintf("%s-%d", side, n+1)
			}
			d.title = strings.Replace(d.name, "s", " side", 1)
		}
		if len(found.documents) == 0 {
			found.remains = text
		}
		documents = append(documents, found.documents...)
		remains = append(remains, found.remains...)
	}
	r.reconcileSides(documents, remains, line)
	return nil
}
