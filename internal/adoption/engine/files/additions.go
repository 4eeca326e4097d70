package files

import "bytes"

// Default is the file that gets new blocks unless the user names another or they are grouped.
const Default = "adopted.tf"

// Imports gets the import blocks. They are apart from the resource blocks, so that it can be deleted after the apply.
const Imports = "imports.tf"

// OfGroup is the file for one group of a batch. The hyphen keeps any name from making it an override file.
func OfGroup(name string) string { return "adopted-" + name + ".tf" }

// Additions gathers blocks by file, so that each file is extended once.
type Additions struct {
	paths  []string
	blocks map[string][][]byte
}

// Add queues text for the end of a file. Empty text is passed over.
func (a *Additions) Add(path string, text []byte) {
	if len(text) == 0 {
		return
	}
	if a.blocks == nil {
		a.blocks = map[string][][]byte{}
	}
	if a.blocks[path] == nil {
		a.paths = append(a.paths, path)
	}
	a.blocks[path] = append(a.blocks[path], text)
}

// AppendTo adds the queued text to set, with a blank line between blocks.
func (a *Additions) AppendTo(set *Set) error {
	for _, path := range a.paths {
		if err := set.Append(path, bytes.Join(a.blocks[path], []byte("\n"))); err != nil {
			return err
		}
	}
	return nil
}
