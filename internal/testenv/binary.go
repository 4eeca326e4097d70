package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Binary returns the path of the real tfsurgeon program: TFSURGEON_TEST_BINARY,
// or else one built once for this test process.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv(testBinaryVar); path != "" {
		return path
	}
	must(t, errRoot)
	path, err := buildBinary()
	must(t, err)
	return path
}

var buildBinary = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	// Beside the test program, so that `go test` removes both.
	path := filepath.Join(self+".d", "tfsurgeon")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/tfsurgeon")
	cmd.Dir = root
	cmd.Env = startEnv
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tfsurgeon: %w\n%s", err, out)
	}
	dependOnSources()
	return path, nil
})

// dependOnSources lists every source directory. `go test` notes that, and so
// drops a cached result when code changes that the test runs but does not import.
func dependOnSources() {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return nil
	})
}
