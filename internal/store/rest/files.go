package rest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// FilePath returns where a setting's path leads from dir. A leading "~" is the user's home, as in Terraform.
func FilePath(dir, path string) string {
	if below, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, below)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// ReadSecretFile reads the file that a setting names, relative to dir. Its error leaves
// out the path, which may be the secret itself, given to the wrong setting.
func ReadSecretFile(setting, dir, path string) ([]byte, error) {
	content, err := os.ReadFile(FilePath(dir, path))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the file that %s names: %w", setting, failure.Err)
	}
	return content, err
}
