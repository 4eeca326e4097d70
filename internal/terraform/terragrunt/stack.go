package terragrunt

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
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
	return fmt.Sprintf("Add %s to a .tf file in %s, or in a copy of that folder for this unit alone if others come from it too. "+
		"Then run `terragrunt stack generate` in %s", text, TemplateOf(unitDir), OutermostStack(unitDir))
}

// ChangedSinceGeneration names a file from which a stack generates the unit, if it is newer than the unit. Otherwise it is "".
// A run of the stack generates the unit again first, so its files as they stand then prove nothing.
func ChangedSinceGeneration(unitDir string) string {
	generated, err := os.Stat(filepath.Join(unitDir, stackManifest))
	if err != nil {
		return ""
	}
	for _, path := range generatorsOf(unitDir) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(generated.ModTime()) {
			return path
		}
	}
	return ""
}

// generatorsOf lists the files of the stacks above a unit, the files that those may read, and the local templates.
func generatorsOf(dir string) (paths []string) {
	stack := StackOf(dir)
	if stack == "" {
		return nil
	}
	paths = append(paths, StackFileOf(stack))
	_, src := blocksOf(StackFileOf(stack))
	if bytes.Contains(src, []byte("read_terragrunt_config")) {
		for above := stack; above != filepath.Dir(above); above = filepath.Dir(above) {
			paths = append(paths, filesEndingIn(above, ".hcl")...)
		}
	}
	for _, entry := range Entries(stack) {
		if slices.Contains(entry.places, dir) {
			template := tffile.Within(stack, entry.Source.Text)
			paths = append(paths, filesEndingIn(template, "")...)
			paths = append(paths, template) // Its own time shows that a file was deleted.
		}
	}
	if InStack(StackFileOf(stack)) {
		paths = append(paths, generatorsOf(stack)...)
	}
	return paths
}

// filesEndingIn leaves hidden files out, and lists nothing for a source that is computed or downloaded.
func filesEndingIn(dir, suffix string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && strings.HasSuffix(name, suffix) && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// OutermostStack is where `terragrunt stack generate` must run to renew a unit.
func OutermostStack(unitDir string) string {
	outermost := StackOf(unitDir)
	for outermost != "" && InStack(StackFileOf(outermost)) {
		outermost = StackOf(outermost)
	}
	return outermost
}
