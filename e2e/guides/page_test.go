package guides

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// block is a run of prose, or one fenced block.
type block struct {
	fenced   bool
	language string
	lines    []string
}

// readPage takes a path from the repository's root.
func readPage(t *testing.T, name string) []block {
	t.Helper()
	blocks := splitBlocks(readFile(t, name))
	if blocks[len(blocks)-1].fenced {
		t.Fatalf("%s ends inside a fenced block", name)
	}
	return blocks
}

// readExample returns the worked example that a page opens with, or nil if it has none.
func readExample(t *testing.T, name string) []block {
	t.Helper()
	example, _, found := strings.Cut(readFile(t, name), "\n## Reference\n")
	if !found {
		return nil
	}
	return splitBlocks(example)
}

func splitBlocks(page string) []block {
	blocks := []block{{}}
	for line := range strings.SplitSeq(page, "\n") {
		last := &blocks[len(blocks)-1]
		if language, fence := strings.CutPrefix(strings.TrimSpace(line), "```"); fence {
			blocks = append(blocks, block{fenced: !last.fenced, language: language})
		} else {
			last.lines = append(last.lines, line)
		}
	}
	return blocks
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(testenv.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// pages lists the README and all Markdown under docs.
func pages(t *testing.T) []string {
	t.Helper()
	names := []string{"README.md"}
	err := fs.WalkDir(os.DirFS(testenv.Root(t)), "docs", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".md") {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}
