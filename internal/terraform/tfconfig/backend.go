package tfconfig

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// FileEdit is a file's new content, and the content that it was made from.
type FileEdit struct {
	Path          string
	Before, After []byte // Before is empty for a new file
}

const backendFile = "backend.tf"

var (
	backendBlockTypes = []string{"backend", "cloud", "state_store"}
	jsonBackend       = lazy.Regexp(`(?s)"terraform"\s*:.*"(backend|cloud|state_store)"\s*:\s*[{\[]`)
)

// SetBackend puts block in place of the backend block of the root module in dir, and
// keeps every other byte. A module that has none gets it in backend.tf. The zero Block removes it.
func SetBackend(dir string, block Block) (FileEdit, error) {
	names, err := tffile.List(dir)
	if err != nil {
		return FileEdit{}, err
	}
	fresh := FileEdit{Path: filepath.Join(dir, backendFile), Before: []byte{}}
	var edits []FileEdit
	var places []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		src, err := tffile.Read(path)
		if err != nil {
			return FileEdit{}, err
		}
		// OpenTofu ignores backend.tf beside backend.tofu, whose name sorts later.
		if name == backendFile || name == "backend.tofu" {
			fresh = FileEdit{Path: path, Before: src}
		}
		ranges, err := backendRanges(name, src)
		if err != nil {
			return FileEdit{}, err
		}
		for _, r := range ranges {
			edits = append(edits, FileEdit{path, src, spliceBlock(src, r, block)})
			places = append(places, fmt.Sprintf("%s:%d", name, r.Start.Line))
		}
	}
	switch len(edits) {
	case 0:
		fresh.After = fresh.Before
		if block.Type != "" {
			fresh.After = Append(fresh.Before, Render(Block{Type: "terraform", Blocks: []Block{block}}))
		}
		return fresh, nil
	case 1:
		return edits[0], nil
	}
	return FileEdit{}, fmt.Errorf("a backend is configured more than once (%s)", strings.Join(places, ", "))
}

// HasBackend reports whether a configuration file has a backend block, or one that stands for it.
func HasBackend(name string, src []byte) bool {
	if strings.HasSuffix(name, ".json") {
		return jsonBackend().Match(src)
	}
	ranges, _ := backendRanges(name, src) // A file that does not parse has none that counts.
	return len(ranges) > 0
}

func backendRanges(name string, src []byte) (ranges []hcl.Range, err error) {
	if strings.HasSuffix(name, ".json") {
		if jsonBackend().Match(src) {
			return nil, fmt.Errorf("%s configures the backend in JSON, which tfsurgeon does not edit", name)
		}
		return nil, nil
	}
	file, diags := tffile.ParseNative(name, src)
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok || diags.HasErrors() {
		return nil, fmt.Errorf("%s does not parse: %w", name, diags)
	}
	for _, outer := range body.Blocks {
		for _, inner := range outer.Body.Blocks {
			if outer.Type == "terraform" && slices.Contains(backendBlockTypes, inner.Type) {
				ranges = append(ranges, inner.Range())
			}
		}
	}
	return ranges, nil
}

// spliceBlock writes block over a range, in the file's own indentation and line endings.
func spliceBlock(src []byte, r hcl.Range, block Block) []byte {
	lineStart := src[bytes.LastIndexByte(src[:r.Start.Byte], '\n')+1 : r.Start.Byte]
	indent := string(lineStart[:len(lineStart)-len(bytes.TrimLeft(lineStart, " \t"))])
	newline := "\n"
	if bytes.Contains(src, []byte("\r\n")) {
		newline = "\r\n"
	}
	if rest, alone := bytes.CutPrefix(src[r.End.Byte:], []byte(newline)); block.Type == "" && alone && len(indent) == len(lineStart) {
		return slices.Concat(src[:r.Start.Byte-len(indent)], rest)
	}
	lines := strings.Split(strings.TrimSuffix(string(Render(block)), "\n"), "\n")
	for i, line := range lines {
		if text := strings.TrimLeft(line, " "); i > 0 && text != "" && indent != "" {
			lines[i] = strings.Repeat(indent, 1+(len(line)-len(text))/2) + text
		}
	}
	return slices.Concat(src[:r.Start.Byte], []byte(strings.Join(lines, newline)), src[r.End.Byte:])
}
