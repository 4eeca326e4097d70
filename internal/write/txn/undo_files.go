package txn

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// restoredFile takes a transaction's change out of a file. Text that it appended is cut out even from a file that has changed since.
func (t *Txn) restoredFile(r *journal.Record, file journal.File) (File, error) {
	before, beforeErr := t.Journal().Load(r, file.Before)
	after, afterErr := t.Journal().Load(r, file.After)
	current, _, currentErr := readFile(file.Path)
	if err := errors.Join(beforeErr, afterErr, currentErr); err != nil {
		return File{}, err
	}
	restored := File{Path: file.Path, Content: before, Mode: file.ModeBefore, Secret: file.Secret, Base: append([]byte{}, current...)}
	appended, onlyAppended := bytes.CutPrefix(after, before)
	if sameContent(current, after) || sameContent(current, before) {
		return restored, nil
	}
	switch {
	case onlyAppended && current == nil: // The user has deleted it.
		restored.Content = nil
	case onlyAppended && len(appended) > 0 && bytes.Count(current, appended) == 1:
		restored.Content = cutOut(current, appended)
		restored.Mode = 0
	default:
		return File{}, hint.With(fmt.Errorf("cannot undo %s: %s has been edited since", r.ID, file.Path), "Pass %s to undo the state alone.", hint.KeepFiles)
	}
	return restored, nil
}

// cutOut removes text. If that had ended the line before it, the ending stays, or what follows would join a comment there.
func cutOut(content, text []byte) []byte {
	head, tail, _ := bytes.Cut(content, text)
	var ending []byte
	if len(head) > 0 && len(tail) > 0 && !bytes.HasSuffix(head, []byte("\n")) {
		ending = text[:len(text)-len(bytes.TrimPrefix(bytes.TrimPrefix(text, []byte("\r")), []byte("\n")))]
	}
	return bytes.Join([][]byte{head, ending, tail}, nil)
}

// sideHolding returns the side whose root module is nearest above path, or else the first.
func (t *Txn) sideHolding(path string) *Side {
	nearest := t.Sides[0]
	distance := len(path)
	for _, side := range t.Sides {
		if unit := side.Target.Unit; unit != nil && tffile.IsWithin(cmp.Or(unit.ModuleDir(), unit.Dir), path) {
			return side
		}
		relative, err := filepath.Rel(disk.RealPath(side.Target.RootDir), path)
		if err == nil && side.Target.RootDir != "" && filepath.IsLocal(relative) && len(relative) < distance {
			nearest = side
			distance = len(relative)
		}
	}
	return nearest
}
