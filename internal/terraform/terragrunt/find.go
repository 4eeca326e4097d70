// Package terragrunt asks the real Terragrunt about a unit: where its state and its source are,
// and how it would run a plan. It evaluates none of Terragrunt's files itself.
package terragrunt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

const (
	cacheFolder = ".terragrunt-cache"
	stackFolder = ".terragrunt-stack"
	stackFile   = "terragrunt.stack.hcl"
	// Terragrunt leaves these lists of files in a unit's working copy, in any copy of a source, and in a unit that a stack generated.
	moduleManifest = ".terragrunt-module-manifest"
	sourceManifest = ".terragrunt-source-manifest"
	stackManifest  = ".terragrunt-stack-manifest"
)

// ConfigNames are the names of the file that makes a directory a unit.
func ConfigNames() []string {
	if custom := setting("CONFIG"); filepath.IsLocal(custom) {
		return []string{custom}
	}
	return []string{"terragrunt.hcl", "terragrunt.hcl.json"}
}

// ConfigOf returns the Terragrunt file in dir, or "".
func ConfigOf(dir string) string {
	for _, name := range ConfigNames() {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
	}
	return ""
}

// Find returns the unit that dir is, or whose working copy it is. It returns "" for a directory
// that is none of Terragrunt's, and an error for one that is, but leads to no unit. dir must be absolute.
func Find(dir string) (string, error) {
	unit, cached := aboveCache(dir)
	isCopy := exists(filepath.Join(dir, moduleManifest))
	switch {
	case cached && isCopy && ConfigOf(unit) != "":
		return unit, nil
	case cached, isCopy:
		return "", fmt.Errorf("%s is in Terragrunt's cache, and its unit cannot be told from there. Name the unit's own directory", dir)
	case ConfigOf(dir) != "":
		return dir, nil
	case IsStack(dir):
		return "", fmt.Errorf("%s is a Terragrunt stack, which has no state of its own. Run `terragrunt stack generate`, and name one of its units, such as %s",
			dir, filepath.Join(stackFolder, "UNIT"))
	}
	return "", nil
}

// IsStack reports a directory from which Terragrunt generates units.
func IsStack(dir string) bool { return exists(StackFileOf(dir)) }

// StackFileOf is the file that makes dir a stack.
func StackFileOf(dir string) string { return filepath.Join(dir, stackFile) }

// InCache reports a path that goes when Terragrunt's cache is deleted.
func InCache(path string) bool {
	_, cached := aboveCache(path)
	return cached || IsCopy(filepath.Dir(path))
}

// IsCopy reports a folder that Terragrunt has filled from a unit or its source, in whatever download directory.
func IsCopy(dir string) bool {
	return exists(filepath.Join(dir, moduleManifest)) || exists(filepath.Join(dir, sourceManifest))
}

// InStack reports a path in a unit that `terragrunt stack generate` writes anew.
func InStack(path string) bool {
	return slices.Contains(folders(path), stackFolder) || exists(filepath.Join(filepath.Dir(path), stackManifest))
}

// aboveCache returns the directory that holds the cache in which path lies.
func aboveCache(path string) (dir string, cached bool) {
	parts := folders(path)
	at := slices.Index(parts, cacheFolder)
	if at < 0 {
		return "", false
	}
	return filepath.Clean(strings.Join(parts[:at], "/") + "/"), true
}

func folders(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

// IsProgram reports whether a binary that the user named is Terragrunt, and not the tool that it runs.
func IsProgram(binary string) bool { return strings.HasPrefix(filepath.Base(binary), "terragrunt") }

// setting reads one of Terragrunt's variables, under its present name or its former one.
func setting(name string) string {
	if value := os.Getenv("TG_" + name); value != "" {
		return value
	}
	return os.Getenv("TERRAGRUNT_" + strings.Replace(name, "TF_PATH", "TFPATH", 1))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolve makes a path that Terragrunt reported absolute, without links.
func resolve(dir, path string) string {
	resolved, _ := tffile.WorkingDir(tffile.Within(dir, path)) // An absolute path gives no error.
	return resolved
}
