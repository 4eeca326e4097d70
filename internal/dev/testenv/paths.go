// Package testenv gives tests the pinned tools, an environment that reaches
// nothing outside the test, and servers that die with the test process.
package testenv

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

const (
	requireToolsVar = "TFSURGEON_REQUIRE_TOOLS"
	testBinaryVar   = "TFSURGEON_TEST_BINARY"
)

// Found at start-up, before any test changes directory.
var root, errRoot = findRoot()

func findRoot() (string, error) {
	dir, err := os.Getwd()
	for err == nil {
		if exists(filepath.Join(dir, "go.mod")) {
			return dir, nil
		}
		if filepath.Dir(dir) == dir {
			return "", errors.New("no go.mod above the working directory: run tests from inside the repository")
		}
		dir = filepath.Dir(dir)
	}
	return "", err
}

// Root returns the repository's top directory.
func Root(t testing.TB) string {
	t.Helper()
	must(t, errRoot)
	return root
}

// Tool returns the path of a program in .tools/bin. The test is skipped under -short. If
// the program is missing it is skipped too, or fails when TFSURGEON_REQUIRE_TOOLS=1.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return installed(t, "bin", name)
}

// LegacyProviders returns the -plugin-dir for an old Terraform series such as "0.11".
func LegacyProviders(t testing.TB, series string) string {
	t.Helper()
	return installed(t, "legacy-providers", series)
}

func installed(t testing.TB, dir, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("needs %s, and -short runs no external tool", name)
	}
	path := filepath.Join(toolsDir(t), dir, name)
	if !exists(path) {
		stop := t.Skipf
		if os.Getenv(requireToolsVar) == "1" {
			stop = t.Fatalf
		}
		stop("%s is not installed: run `make tools`", path)
	}
	return path
}

func toolsDir(t testing.TB) string {
	t.Helper()
	return filepath.Join(Root(t), ".tools")
}

// Fixture returns the path of a file or directory under fixtures/.
func Fixture(t testing.TB, relpath string) string {
	t.Helper()
	path := filepath.Join(Root(t), "fixtures", relpath)
	_, err := os.Stat(path)
	must(t, err)
	return path
}

// Shared returns a path under ../shared, which holds optional data that is not
// ours to distribute. The test is always skipped when the path is absent.
func Shared(t testing.TB, relpath string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", relpath)
	if !exists(path) {
		t.Skipf("optional data %s is absent", path)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
