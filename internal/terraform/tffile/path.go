package tffile

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Within returns the file that Terraform, working in dir, opens for path. Unlike
// filepath.Join, it takes a ".." after a symbolic link from where the link leads.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		dir = ""
	}
	if runtime.GOOS == "windows" { // which drops ".." before it looks at links
		return filepath.Join(dir, path)
	}
	if filepath.IsAbs(path) {
		dir = "/"
	}
	for part := range strings.SplitSeq(path, "/") {
		if part == ".." {
			dir = followed(dir)
		}
		dir = filepath.Join(dir, part)
	}
	return dir
}

// WorkingDir returns dir as an absolute path without links, so that any relative path can be joined to it.
func WorkingDir(dir string) (string, error) {
	if runtime.GOOS == "windows" {
		return filepath.Abs(dir)
	}
	if filepath.IsAbs(dir) {
		return followed(Within("", dir)), nil
	}
	current, err := os.Getwd()
	return followed(Within(current, dir)), err
}

// followed leaves a path that does not exist for its user to report.
func followed(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// IsWithin reports whether path is dir or lies below it.
func IsWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// DefaultDataDir is where init keeps its files, unless TF_DATA_DIR names another place.
const DefaultDataDir = ".terraform"

// DataDir is the data directory of a root module, given the value of TF_DATA_DIR.
func DataDir(dir, custom string) string {
	return Within(dir, filepath.Clean(cmp.Or(custom, DefaultDataDir)))
}
