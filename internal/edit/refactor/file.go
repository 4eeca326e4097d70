// Package refactor makes a configuration follow a move: it renames blocks, carries them into or out of a
// module, and splits a root module. It splices text by range, so every other byte stays. It writes nothing.
package refactor

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// File is a file's new content, and the content that it was made from.
type File struct {
	Path string
	// Before is empty for a new file. After is nil for one that is left with nothing in it.
	Before, After []byte
	// Secret is set for the values of variables.
	Secret bool
}

// span is a range of bytes.
type span struct{ start, end int }

func spanOf(r hcl.Range) span { return span{r.Start.Byte, r.End.Byte} }

func (s span) contains(other span) bool { return s.start <= other.start && other.end <= s.end }

// splice puts text in the place of a span.
type splice struct {
	span
	text string
}

// file is one that is being edited.
type file struct {
	path string
	src  []byte
	// body is nil for a file in JSON, which is never rewritten.
	body    *hclsyntax.Body
	splices []splice
	// added goes after all that is there, with a blank line before each part.
	added  []string
	secret bool
	// isSeeded means that the file is new, and that src is only what it starts from.
	isSeeded bool
}

func (f *file) parse(src []byte) error {
	f.src = src
	if strings.HasSuffix(f.path, ".json") {
		return nil
	}
	parsed, diags := tffile.ParseNative(f.path, src)
	if diags.HasErrors() {
		return fmt.Errorf("reading the configuration: %w", diags)
	}
	f.body, _ = parsed.Body.(*hclsyntax.Body)
	return nil
}

func (f *file) text(at span) string { return string(f.src[at.start:at.end]) }

func (f *file) replace(at span, text string) { f.splices = append(f.splices, splice{at, text}) }

// spliced returns the text of a span with splices made. One that lies within an earlier one is void.
func (f *file) spliced(within span, splices []splice) string {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var out strings.Builder
	done := within.start
	for _, s := range splices {
		if s.start >= done {
			out.WriteString(f.text(span{done, s.start}))
			out.WriteString(s.text)
		}
		done = max(done, s.end)
	}
	out.WriteString(f.text(span{done, within.end}))
	return out.String()
}

func (f *file) newline() string {
	if bytes.Contains(f.src, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// inOwnLines gives generated text the file's line endings.
func (f *file) inOwnLines(text string) string { return strings.ReplaceAll(text, "\n", f.newline()) }

// result reports false for a file that has no edits.
func (f *file) result() (File, bool) {
	if len(f.splices)+len(f.added) == 0 && !f.isSeeded {
		return File{}, false
	}
	text := f.spliced(span{0, len(f.src)}, f.splices)
	endsInRemoval := slices.ContainsFunc(f.splices, func(s splice) bool { return s.end == len(f.src) && s.text == "" })
	if endsInRemoval {
		text = strings.TrimRight(text, "\r\n") + f.newline()
	}
	if strings.TrimSpace(text) == "" {
		text = ""
	}
	for _, part := range f.added {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += f.newline()
		}
		if text != "" {
			text += f.newline()
		}
		text += part
	}
	edited := File{Path: f.path, Before: append([]byte{}, f.src...), Secret: f.secret}
	if f.isSeeded {
		edited.Before = []byte{}
	}
	if text != "" || f.isSeeded {
		edited.After = []byte(text)
	}
	return edited, true
}

const byteOrderMark = "\ufeff"

func (f *file) lineStart(offset int) int {
	start := bytes.LastIndexByte(f.src[:offset], '\n') + 1
	if start == 0 && bytes.HasPrefix(f.src[:offset], []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return start
}

func (f *file) nextLine(offset int) int {
	length := bytes.IndexByte(f.src[offset:], '\n')
	if length < 0 {
		return len(f.src)
	}
	return offset + length + 1
}

// withComments widens an item to whole lines, with the comment lines right above it and the comment that ends it.
func (f *file) withComments(item span) span {
	whole := item
	if start := f.lineStart(item.start); strings.TrimSpace(f.text(span{start, item.start})) == "" {
		whole.start = start
		for whole.start > len(byteOrderMark) {
			above := f.lineStart(whole.start - 1)
			if !isLineComment(f.text(span{above, whole.start})) {
				break
			}
			whole.start = above
		}
	}
	end := f.nextLine(item.end)
	if rest := f.text(span{item.end, end}); strings.TrimSpace(rest) == "" || isLineComment(rest) {
		whole.end = end
	}
	return whole
}

func isLineComment(line string) bool {
	line = strings.TrimSpace(line)
	startsAsOne := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
	return startsAsOne && !strings.Contains(line, "*/")
}

// withBlankLine is a block with its comments, and the blank line after it.
func (f *file) withBlankLine(b *hclsyntax.Block) span {
	whole := f.withComments(spanOf(b.Range()))
	if next := f.nextLine(whole.end); strings.TrimSpace(f.text(span{whole.end, next})) == "" {
		whole.end = next
	}
	return whole
}

func (f *file) removeBlock(b *hclsyntax.Block) { f.replace(f.withBlankLine(b), "") }

// argumentSplices add lines of arguments to the end of a block that is depth levels deep. Call it once for a block.
func (f *file) argumentSplices(b *hclsyntax.Block, depth int, arguments []string) []splice {
	if len(arguments) == 0 {
		return nil
	}
	indent := strings.Repeat("  ", depth+1)
	var lines strings.Builder
	for line := range strings.Lines(string(hclwrite.Format([]byte(strings.Join(arguments, "\n") + "\n")))) {
		lines.WriteString(indent + line)
	}
	opened := b.OpenBraceRange.End.Byte
	closing := b.CloseBraceRange.Start.Byte
	if b.OpenBraceRange.Start.Line != b.CloseBraceRange.Start.Line {
		at := f.lineStart(closing)
		return []splice{{span{at, at}, f.inOwnLines("\n" + lines.String())}}
	}
	// A block on one line holds one argument at most, so it must be opened up.
	inner := f.text(span{opened, closing})
	first := opened + len(inner) - len(strings.TrimLeft(inner, " \t"))
	last := opened + len(strings.TrimRight(inner, " \t"))
	end := f.inOwnLines("\n" + lines.String() + indent[2:])
	if first >= last {
		return []splice{{span{opened, closing}, end}}
	}
	return []splice{{span{opened, first}, f.newline() + indent}, {span{last, closing}, f.newline() + end}}
}
