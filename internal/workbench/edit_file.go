package workbench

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

	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/textenc"
)

// EditFile is the text in the user's editor, alone in a private folder that takes its swap files too.
type EditFile struct {
	Path     string
	original []byte
}

// NewEditFile stores a state's text in one. The caller must Remove it, or tell the user where it is.
func NewEditFile(text []byte) (*EditFile, error) { return newEditFile("state.json", text) }

func newEditFile(name string, text []byte) (*EditFile, error) {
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
	file := &EditFile{Path: filepath.Join(dir, name), original: text}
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
func (e *EditFile) Edit(ctx context.Context, run func(*exec.Cmd) error) ([]byte, error) {
	words, err := editorCommand()
	if err != nil {
		return nil, err
	}
	editor := exec.CommandContext(ctx, words[0], append(words[1:], e.Path)...)
	// Given time, an editor restores the terminal and saves a recovery file.
	editor.Cancel, editor.WaitDelay = func() error { return editor.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	err = run(editor)
	_ = os.Chmod(e.Path, 0o600) // An editor may save by replacing the file.
	if err != nil {
		return nil, fmt.Errorf("the editor %s ($VISUAL or $EDITOR) failed: %w", words[0], cmp.Or(ctx.Err(), err))
	}
	saved, err := textenc.MaxState.ReadFile(e.Path)
	if err != nil || bytes.Equal(saved, e.original) {
		return nil, err
	}
	return saved, nil
}

// Changed reports whether the file holds work of the user's, or an interrupted editor has left a recovery file beside it.
func (e *EditFile) Changed() bool {
	if entries, _ := os.ReadDir(filepath.Dir(e.Path)); len(entries) > 1 {
		return true
	}
	text, err := textenc.MaxState.ReadFile(e.Path)
	return !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(text, e.original)
}

// Remove deletes the file and its folder.
func (e *EditFile) Remove() error { return os.RemoveAll(filepath.Dir(e.Path)) }
