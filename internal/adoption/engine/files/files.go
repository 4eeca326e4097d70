// Package files collects additions to a configuration's files, in memory.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Secrets is the file that holds the values of generated sensitive variables.
const Secrets = "adopted.secrets.auto.tfvars"

// File is a file to create, or the whole new content of one to extend.
type File struct {
	// Path is relative to the root module.
	Path    string
	Content []byte
	Mode    fs.FileMode
	// Secret is true if the content must not be shown.
	Secret bool
	// Base is what the file held when it was read.
	Base []byte
}

// Set is the files that differ from those of a root module.
type Set struct {
	Layout tfrun.Layout
	Files  []File
}

// AtOrigin returns the files with the paths of the user's own, relative to a Terragrunt unit. Those of a plain root module are the same.
func AtOrigin(layout tfrun.Layout, files []File) ([]File, error) {
	if layout.Unit == nil {
		return files, nil
	}
	placed := slices.Clone(files)
	for i, file := range files {
		path, err := layout.Origin(file.Path)
		if err != nil {
			return nil, terragrunt.WithText(err, addedText(files))
		}
		if placed[i].Path, err = filepath.Rel(layout.Unit.Dir, path); err != nil {
			return nil, err
		}
	}
	return placed, nil
}

func addedText(files []File) (text []byte) {
	for _, file := range files {
		if tffile.IsConfig(filepath.Base(file.Path)) {
			text = tfconfig.Append(text, bytes.TrimPrefix(file.Content, file.Base))
		}
	}
	return text
}

// Append adds text to the end of a file.
func (s *Set) Append(path string, text []byte) error {
	file, err := s.open(path)
	if err == nil {
		file.Content = tfconfig.Append(file.Content, text)
	}
	return err
}

// AppendSecrets adds variable values to a file that only its owner reads and git ignores.
func (s *Set) AppendSecrets(text []byte) error {
	file, err := s.open(Secrets)
	if err != nil {
		return err
	}
	file.Content = tfconfig.Append(file.Content, text)
	file.Mode = 0o600
	file.Secret = true
	ignore, err := s.read(".gitignore")
	if err != nil || slices.Contains(strings.Fields(string(ignore.Content)), "/"+Secrets) {
		return err
	}
	return s.Append(".gitignore", []byte("/"+Secrets+"\n"))
}

// Content returns a file's new content, or nil if the set does not change it.
func (s *Set) Content(path string) []byte {
	if i := s.index(path); i >= 0 {
		return s.Files[i].Content
	}
	return nil
}

func (s *Set) index(path string) int {
	return slices.IndexFunc(s.Files, func(f File) bool { return f.Path == filepath.Clean(path) })
}

func (s *Set) open(path string) (*File, error) {
	if s.index(path) < 0 {
		file, err := s.read(path)
		if err != nil {
			return nil, err
		}
		s.Files = append(s.Files, file)
	}
	return &s.Files[s.index(path)], nil
}

func (s *Set) read(path string) (File, error) {
	if i := s.index(path); i >= 0 {
		return s.Files[i], nil
	}
	file := File{Path: filepath.Clean(path), Mode: 0o644, Base: []byte{}}
	full, err := s.Layout.Origin(file.Path)
	if err != nil { // AtOrigin reports that, once the text is known.
		full = filepath.Join(s.Layout.Dir, path)
	}
	info, err := os.Stat(full)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return file, err
	}
	file.Mode = info.Mode().Perm()
	file.Content, err = tffile.Read(full)
	if err == nil && bytes.ContainsRune(file.Content, 0) {
		err = fmt.Errorf("cannot add to %s: it is not UTF-8 text (UTF-16, perhaps); save it as UTF-8", path)
	}
	file.Base = append(file.Base, file.Content...)
	return file, err
}
