// Package extedit hands a state or a value to the user's editor, in a private file.
package extedit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/mattn/go-shellwords"

	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// File is the text in the user's editor, alone in a private folder that takes its swap files too.
type File struct {
	// Path is "" for the text of an encrypted state, which is on disk only while the editor runs.
	Path     string
	name     string
	original []byte
	unkept   []byte // the text, if it has no Path
}

// NewFile holds a state's text in one. The caller must Remove it, or tell the user where it is.
func NewFile(target locate.Target, text []byte) (*File, error) {
	return newFile(target, "state.json", text)
}

func newFile(target locate.Target, name string, text []byte) (*File, error) {
	if target.Encrypted() {
		return &File{name: name, original: text, unkept: text}, nil
	}
	home, err := journal.Home()
	if err != nil {
		return nil, err
	}
	parent := filepath.Join(home, "edits")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, time.Now().UTC().Format("20060102-150405-"))
	if err != nil {
		return nil, err
	}
	file := &File{Path: filepath.Join(dir, name), original: text}
	if err := os.WriteFile(file.Path, text, 0o600); err != nil {
		return nil, errors.Join(err, file.Remove())
	}
	return file, nil
}

func editorCommand() ([]string, error) {
	setting := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	if path, err := exec.LookPath(setting); err == nil {
		return []string{path}, nil // Its spaces and backslashes are part of the path.
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(setting)
	if err != nil || len(words) == 0 || parser.Position >= 0 {
		return nil, fmt.Errorf("the editor %q is not a program with arguments; correct $VISUAL or $EDITOR", setting)
	}
	return words, nil
}

// Edit has run give the editor its streams and run it, and returns what was saved: nil for the original text.
func (e *File) Edit(ctx context.Context, run func(*exec.Cmd) error) ([]byte, error) {
	var saved []byte
	var err error
	if e.Path == "" {
		saved, err = e.editUnkept(ctx, run)
	} else {
		saved, err = editAt(ctx, e.Path, run)
	}
	if err != nil || bytes.Equal(saved, e.original) {
		return nil, err
	}
	return saved, nil
}

// editUnkept uses a scratch folder, which the next command removes if this one is killed.
func (e *File) editUnkept(ctx context.Context, run func(*exec.Cmd) error) (saved []byte, err error) {
	dir, err := scratchdir.Make()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, scratchdir.Remove(dir)) }()
	path := filepath.Join(dir, e.name)
	if err := os.WriteFile(path, e.unkept, 0o600); err != nil {
		return nil, err
	}
	saved, err = editAt(ctx, path, run)
	// An editor that fails may have saved first.
	if text, readErr := textenc.MaxState.ReadFile(path); readErr == nil {
		e.unkept = text
	}
	return saved, err
}

func editAt(ctx context.Context, path string, run func(*exec.Cmd) error) ([]byte, error) {
	words, err := editorCommand()
	if err != nil {
		return nil, err
	}
	editor := exec.CommandContext(ctx, words[0], append(words[1:], path)...)
	// Given time, an editor restores the terminal and saves a recovery file.
	editor.Cancel = func() error { return editor.Process.Signal(syscall.SIGTERM) }
	editor.WaitDelay = 5 * time.Second
	err = run(editor)
	_ = os.Chmod(path, 0o600) // An editor may save by replacing the file.
	if err != nil {
		return nil, fmt.Errorf("the editor %s ($VISUAL or $EDITOR) failed: %w", words[0], cmp.Or(ctx.Err(), err))
	}
	return textenc.MaxState.ReadFile(path)
}

// Changed reports whether the file holds work of the user's, or an interrupted editor has left a recovery file beside it.
func (e *File) Changed() bool {
	if e.Path == "" {
		return !bytes.Equal(e.unkept, e.original)
	}
	if entries, _ := os.ReadDir(filepath.Dir(e.Path)); len(entries) > 1 {
		return true
	}
	text, err := textenc.MaxState.ReadFile(e.Path)
	return !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(text, e.original)
}

// Remove deletes the file and its folder.
func (e *File) Remove() error {
	if e.Path == "" {
		return nil
	}
	return os.RemoveAll(filepath.Dir(e.Path))
}
