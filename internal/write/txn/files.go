package txn

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// File is the whole new content of a file that changes along with a state.
type File struct {
	Path    string      // absolute, or relative to the side's root module
	Content []byte      // nil deletes the file
	Mode    fs.FileMode // zero keeps the file's own; a new one gets 0644, or 0600 if Secret
	Secret  bool        // the content must not be shown
	// Base, unless nil, is the content that Content was made from (empty for no
	// file). Propose refuses if the file holds anything else by now.
	Base []byte
}

// FileChange is a proposed File and what it replaces. Its Path is absolute, with links followed.
type FileChange struct {
	File
	Before     []byte // nil if there is no such file
	ModeBefore fs.FileMode
}

// Appended adds blocks to the end of a configuration file, as files leave it or else as it is.
func Appended(files []File, path string, blocks []byte) ([]File, error) {
	if i := slices.IndexFunc(files, func(f File) bool { return f.Path == path }); i >= 0 {
		files = slices.Clone(files)
		files[i].Content = tfconfig.Append(files[i].Content, blocks)
		return files, nil
	}
	content, err := tffile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return append(slices.Clip(files), File{Path: path, Content: tfconfig.Append(content, blocks), Base: append([]byte{}, content...)}), nil
}

func planFiles(rootDir string, files []File) ([]FileChange, error) {
	var changes []FileChange
	for _, file := range files {
		if !filepath.IsAbs(file.Path) {
			file.Path = filepath.Join(rootDir, file.Path)
		}
		path, err := filepath.Abs(file.Path)
		if err != nil {
			return nil, err
		}
		file.Path = disk.RealPath(path)
		if name := filepath.Base(file.Path); tffile.IsConfig(name) && terragrunt.InCache(file.Path) {
			return nil, fmt.Errorf("%s is in Terragrunt's cache, where a change would not last", file.Path)
		}
		change := FileChange{File: file}
		change.Before, change.ModeBefore, err = readFile(file.Path)
		if err != nil {
			return nil, err
		}
		if file.Base != nil && !bytes.Equal(file.Base, change.Before) {
			return nil, fmt.Errorf("%w. Run the command again", fileChangedError(file.Path))
		}
		newMode := fs.FileMode(0o644)
		if file.Secret {
			newMode = 0o600
		}
		change.Mode = cmp.Or(file.Mode.Perm(), change.ModeBefore, newMode)
		if file.Content == nil {
			change.Mode = 0
		}
		if sameContent(change.Before, file.Content) && change.Mode == change.ModeBefore {
			continue
		}
		// A rename would replace it all the same.
		if change.Before != nil && change.ModeBefore&0o222 == 0 {
			return nil, fmt.Errorf("%s is read-only. Make it writable, and run the command again", file.Path)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// fileChangedError counts as backend.ErrChanged, since trying again can succeed.
type fileChangedError string

func (e fileChangedError) Error() string        { return string(e) + " was changed meanwhile" }
func (e fileChangedError) Is(target error) bool { return target == backend.ErrChanged }

// readFile returns nil for a missing file, and never for an empty one.
func readFile(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, nil
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	data, err := os.ReadFile(path)
	return append([]byte{}, data...), info.Mode().Perm(), err
}

func sameContent(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func putFile(path string, content []byte, mode fs.FileMode) error {
	if content == nil {
		return disk.Remove(path)
	}
	if _, err := disk.MakeDirs(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	replaced, statErr := os.Stat(path)
	err := disk.Replace(path, content, mode)
	if err == nil && statErr == nil {
		keepOwner(path, replaced)
	}
	return err
}

func (c FileChange) checkUnchanged() error {
	current, _, err := readFile(c.Path)
	if err == nil && !sameContent(current, c.Before) {
		return fileChangedError(c.Path)
	}
	return err
}

func (c FileChange) write() error {
	if err := c.checkUnchanged(); err != nil {
		return err
	}
	return putFile(c.Path, c.Content, c.Mode)
}

func (c FileChange) entry() journal.File {
	return journal.File{
		Path: c.Path, Secret: c.Secret, ModeBefore: c.ModeBefore, ModeAfter: c.Mode,
		Before: journal.NewCopy(c.Before), After: journal.NewCopy(c.Content),
	}
}

// rollBackFiles restores those of r's files that hold what r wrote. It returns
// them, and those that it left alone because they hold something else.
func rollBackFiles(j *journal.Journal, r *journal.Record) (restored, kept []string, err error) {
	for _, file := range r.Files {
		outcome, fileErr := rollBackFile(j, r, file)
		switch {
		case fileErr != nil:
			err = errors.Join(err, fmt.Errorf("cannot put back %s: %w", file.Path, fileErr))
		case outcome == holdsNew:
			restored = append(restored, file.Path)
		case outcome == holdsForeign:
			kept = append(kept, file.Path)
		}
	}
	return restored, kept, err
}

// rollBackFile returns what the file held. It restores only one that held what r wrote.
func rollBackFile(j *journal.Journal, r *journal.Record, file journal.File) (holding, error) {
	_ = os.Remove(disk.TempName(file.Path))
	current, mode, readErr := readFile(file.Path)
	before, beforeErr := j.Load(r, file.Before)
	after, afterErr := j.Load(r, file.After)
	if err := errors.Join(readErr, beforeErr, afterErr); err != nil {
		return "", err
	}
	hasOldContent := sameContent(current, before)
	isAsBefore := hasOldContent && mode == file.ModeBefore
	switch {
	case sameContent(current, after) && !isAsBefore:
		return holdsNew, putFile(file.Path, before, file.ModeBefore)
	case hasOldContent:
		return holdsOld, nil
	}
	return holdsForeign, nil
}
