// Package table reads lists as people save them: a spreadsheet's export, a Markdown table, or a pair on each line.
package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

const mostProblemsShown = 50

// File is the text of a list, and what has been found wrong with its lines.
type File struct {
	Name string
	// Text has \n for every line ending. It need not be UTF-8 throughout: a column that is skipped may hold anything.
	Text     string
	problems []problem
}

type problem struct {
	line int
	err  error
}

// Open decodes a list, or says why it is not text.
func Open(name string, data []byte) (*File, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, fmt.Errorf("%s is a workbook or an archive; save the sheet as CSV", name)
	}
	text, _, err := textenc.MaxText.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8 text: it holds NUL bytes. Save it as UTF-8", name)
	}
	lineEndings := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	return &File{Name: name, Text: lineEndings.Replace(string(text))}, nil
}

// Origin names a line as FILE:LINE.
func (f *File) Origin(line int) string { return fmt.Sprintf("%s:%d", f.Name, line) }

// Problem notes what is wrong with a line, so that one run reports every bad line.
func (f *File) Problem(line int, err error) { f.problems = append(f.problems, problem{line, err}) }

// Err lists the problems in the order of their lines. It is nil if there are none.
func (f *File) Err() error {
	slices.SortStableFunc(f.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for i, p := range f.problems {
		if i == mostProblemsShown {
			errs = append(errs, fmt.Errorf("and %d more", len(f.problems)-i))
			break
		}
		errs = append(errs, fmt.Errorf("%s: %w", f.Origin(p.line), p.err))
	}
	return errors.Join(errs...)
}
