package rest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ReadSecretFile reads the file that a setting names, relative to dir. Its error leaves
// out the path, which may be the secret itself, given to the wrong setting.
func ReadSecretFile(setting, dir, path string) ([]byte, error) {
	if below, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, below)
		}
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	content, err := os.ReadFile(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the file that %s names: %w", setting, failure.Err)
	}
	return content, err
}
