package terragrunt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Entry is a unit or a stack that a stack generates.
type Entry struct {
	Source Reference
	// places are where it may be generated. There are none if its path is computed.
	places []string
}

// IsMissing reports an entry that has plainly not been generated.
func (e Entry) IsMissing() bool {
	for _, dir := range e.places {
		if ConfigOf(dir) != "" || IsStack(dir) {
			return false
		}
	}
	return len(e.places) > 0
}

// Entries lists what the stack in dir generates. It is empty if its file does not parse.
func Entries(dir string) []Entry {
	var entries []Entry
	blocks, src := blocksOf(StackFileOf(dir))
	for _, block := range blocks {
		if block.Type != "unit" && block.Type != "stack" {
			continue
		}
		entry := Entry{Source: referenceOf(block, "source", src)}
		path := referenceOf(block, "path", src)
		if path.IsPlain() && !strings.Contains(path.Text, "${") {
			entry.places = []string{filepath.Join(dir, stackFolder, path.Text), filepath.Join(dir, path.Text)}
		}
		entries = append(entries, entry)
	}
	return entries
}

// StackOf returns the nearest stack above a generated unit, or "".
func StackOf(unitDir string) string {
	for dir := filepath.Dir(unitDir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if IsStack(dir) {
			return dir
		}
	}
	return ""
}

// TemplateOf names, for a message, the folder from which a stack generates a unit.
func TemplateOf(unitDir string) string {
	stack := StackOf(unitDir)
	for _, entry := range Entries(stack) {
		if slices.Contains(entry.places, unitDir) {
			address, _, _ := strings.Cut(entry.Source.Text, "?")
			return fmt.Sprintf("%s (its source in %s)", withoutCredentials(address), StackFileOf(stack))
		}
	}
	return "its source in " + StackFileOf(stack)
}

// StackAdvice says how text gets into a unit that a stack generates.
func StackAdvice(unitDir, text string) string {
	outermost := StackOf(unitDir)
	for outermost != "" && InStack(StackFileOf(outermost)) {
		outermost = StackOf(outermost)
	}
	return fmt.Sprintf("Add %s to a .tf file in %s, or in a copy of that folder for this unit alone if others come from it too. "+
		"Then run `terragrunt stack generate` in %s", text, TemplateOf(unitDir), outermost)
}
