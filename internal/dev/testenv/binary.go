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

// processPath names something that a process's tests share. It lies beside the test program, so that `go test` removes both.
func processPath(name string) (string, error) {
	self, err := os.Executable()
	return filepath.Join(self+".d", name), err
}

var buildBinary = sync.OnceValues(func() (string, error) {
	path, err := processPath("tfsurgeon")
	if err != nil {
		return "", err
	}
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
