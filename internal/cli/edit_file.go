package cli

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
)

// editFile is the text in the user's editor, alone in a private folder that takes its swap files too.
type editFile struct {
	path     string
	original []byte
}

func newEditFile(text []byte) (*editFile, error) {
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
	file := &editFile{path: filepath.Join(dir, "state.json"), original: text}
	if err := os.WriteFile(file.path, text, 0o600); err != nil {
		return nil, errors.Join(err, file.remove())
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

// edit runs the editor, and returns what it saved.
func (e *editFile) edit(ctx context.Context, f *factory) ([]byte, error) {
	words, err := editorCommand()
	if err != nil {
		return nil, err
	}
	f.progress.Stop()
	editor := exec.CommandContext(ctx, words[0], append(words[1:], e.path)...)
	editor.Stdin, editor.Stdout, editor.Stderr = f.in, f.out.w, f.errOut
	if f.flags.json {
		editor.Stdout = f.errOut
	}
	// Given time, an editor restores the terminal and saves a recovery file.
	editor.Cancel, editor.WaitDelay = func() error { return editor.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	err = editor.Run()
	_ = os.Chmod(e.path, 0o600) // An editor may save by replacing the file.
	if err != nil {
		return nil, fmt.Errorf("the editor %s ($VISUAL or $EDITOR) failed: %w", words[0], cmp.Or(ctx.Err(), err))
	}
	return os.ReadFile(e.path)
}

func (e *editFile) changed() bool {
	text, err := os.ReadFile(e.path)
	return !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(text, e.original)
}

func (e *editFile) remove() error { return os.RemoveAll(filepath.Dir(e.path)) }
