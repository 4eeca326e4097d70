// Package tfconfig reads the outline of a Terraform configuration and generates
// new blocks. It never reformats a user's file: new text is appended, or spliced in by range.
package tfconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Config is a root module. The modules it calls are read on demand.
type Config struct {
	Root     *Module
	openTofu bool
	moves    map[*Module][]Move
}

// Load reads the root module in dir. With openTofu it also reads .tofu files,
// which hide the .tf files of the same name.
func Load(dir string, openTofu bool) (*Config, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, err := loadModule(abs, openTofu)
	if err != nil {
		return nil, err
	}
	return &Config{Root: root, openTofu: openTofu, moves: map[*Module][]Move{}}, nil
}

// Module returns the module reached from the root through the named calls.
func (c *Config) Module(path []string) (*Module, error) {
	m := c.Root
	for i, name := range path {
		call := m.calls[name]
		if call == nil {
			return nil, fmt.Errorf("the configuration does not call module.%s", strings.Join(path[:i+1], ".module."))
		}
		if err := c.loadCall(m, call, path[:i+1]); err != nil {
			return nil, err
		}
		m = call.module
	}
	return m, nil
}

// ModuleAt returns nil for a module that is no longer called.
func (c *Config) ModuleAt(address statefile.Module) (module *Module, err error) {
	module = c.Root
	var path []string
	for _, step := range address.Steps() {
		if !module.HasCall(step.Name) {
			return nil, nil
		}
		path = append(path, step.Name)
		if module, err = c.Module(path); err != nil {
			return nil, err
		}
	}
	return module, nil
}

func (c *Config) loadCall(parent *Module, call *moduleCall, path []string) error {
	if call.module != nil {
		return nil
	}
	dir := filepath.Join(parent.Dir, filepath.FromSlash(call.source))
	if !call.local() {
		var err error
		if dir, err = c.installedDir(path); err != nil {
			return err
		}
	}
	child, err := loadModule(dir, c.openTofu)
	if err != nil {
		return err
	}
	child.parent = parent
	child.call = call
	child.path = append([]string(nil), path...)
	call.module = child
	return nil
}

// installedDir finds where init put a module.
func (c *Config) installedDir(path []string) (string, error) {
	dataDir := tffile.DataDir(c.Root.Dir, os.Getenv("TF_DATA_DIR"))
	var manifest struct{ Modules []struct{ Key, Dir string } }
	data, err := os.ReadFile(filepath.Join(dataDir, "modules", "modules.json"))
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading the list of installed modules: %w", err)
	}
	for _, m := range manifest.Modules {
		if m.Key == strings.Join(path, ".") {
			return c.fromRoot(m.Dir), nil
		}
	}
	return "", fmt.Errorf("module.%s is not installed; run init first", strings.Join(path, ".module."))
}

func (c *Config) fromRoot(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Root.Dir, filepath.FromSlash(path))
}

// Shared says why a block added to m's folder could reach more than one module
// instance, or would not last. It returns "" when adding one is safe.
func (c *Config) Shared(m *Module) string {
	if m == c.Root {
		return ""
	}
	if reason := c.NotOwn(m); reason != "" {
		return reason
	}
	for at := m; at.call != nil; at = at.parent {
		if at.call.repeated {
			return "the module is called with count or for_each"
		}
	}
	if rel, err := filepath.Rel(realPath(c.Root.Dir), realPath(m.Dir)); err != nil || !filepath.IsLocal(rel) {
		return "the module's folder is outside the root module, so other configurations may use it"
	}
	return ""
}

// NotOwn says why an edit of m's files would not last, or would reach another module call too. It is "" if neither is so.
func (c *Config) NotOwn(m *Module) string {
	for at := m; at.call != nil; at = at.parent {
		if !at.call.local() {
			return "the module's source is not a local folder"
		}
	}
	if m != c.Root && c.callsOf(realPath(m.Dir), c.Root) > 1 {
		return "the module's folder is called more than once"
	}
	return ""
}

// CallsFolder reports whether dir is that of a local module, at any depth, or lies in one.
func (c *Config) CallsFolder(dir string) bool {
	for dir = realPath(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if c.callsOf(dir, c.Root) > 0 {
			return true
		}
	}
	return false
}

// maxDepth ends the walk through a module that calls itself.
const maxDepth = 32

func (c *Config) callsOf(dir string, from *Module) int {
	count := 0
	for name, call := range from.calls {
		if !call.local() || len(from.path) > maxDepth {
			continue
		}
		path := slices.Concat(from.path, []string{name})
		if c.loadCall(from, call, path) != nil {
			continue // Terraform reports a broken module at the first plan.
		}
		if realPath(call.module.Dir) == dir {
			count++
		}
		count += c.callsOf(dir, call.module)
	}
	return count
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Destination is the file of m that takes new blocks meant for name.
func (c *Config) Destination(m *Module, name string) string {
	return tffile.Destination(m.Dir, name, c.openTofu)
}
