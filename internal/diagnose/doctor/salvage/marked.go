package salvage

import (
	"bytes"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// Marked is three whole states in one file, between conflict markers in git's diff3 style. The merge driver
// leaves that after a conflict, so that Terraform refuses the file and `git add` loses neither side.
type Marked struct {
	Ours, Theirs []byte
	// Base is empty if both branches added the file.
	Base []byte
}

const (
	oursMarker   = "<<<<<<< ours (to finish this merge, run: tfsurgeon merge --git)\n"
	baseMarker   = "||||||| base\n"
	theirsMarker = "=======\n"
	endMarker    = ">>>>>>> theirs\n"
)

// Bytes returns the file.
func (m Marked) Bytes() []byte {
	return bytes.Join([][]byte{
		[]byte(oursMarker), asLines(m.Ours),
		[]byte(baseMarker), asLines(m.Base),
		[]byte(theirsMarker), asLines(m.Theirs),
		[]byte(endMarker),
	}, nil)
}

// asLines returns a state as UTF-8 that a marker can follow.
func asLines(data []byte) []byte {
	text, _, err := textenc.MaxState.Decode(data)
	if err != nil {
		text = data
	}
	if len(text) == 0 || bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return append(bytes.Clone(text), '\n')
}

// Unmark takes such a file apart, whichever line endings git gave it. It returns nil for any other.
func Unmark(data []byte) *Marked {
	m := &Marked{}
	markers := []string{oursMarker, baseMarker, theirsMarker, endMarker}
	sections := []*[]byte{&m.Ours, &m.Base, &m.Theirs}
	seen := 0
	for line := range bytes.Lines(data) {
		if seen == len(markers) {
			return nil // Something was added after the conflict.
		}
		if string(bytes.TrimRight(line, "\r\n"))+"\n" == markers[seen] {
			seen++
			continue
		}
		if seen == 0 {
			return nil
		}
		section := sections[seen-1]
		*section = append(*section, line...)
	}
	if seen < len(markers) {
		return nil
	}
	return m
}
