// Package tffile knows which of a module's files Terraform and OpenTofu read, in what order and in what syntax.
package tffile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// split cuts a name such as main.tf.json into main, .tf and .json.
func split(name string) (stem, kind, syntax string) {
	plain := strings.TrimSuffix(name, ".json")
	kind = filepath.Ext(plain)
	return strings.TrimSuffix(plain, kind), kind, name[len(plain):]
}

func hasKind(name, want string) bool {
	_, kind, _ := split(name)
	return kind == want
}

// IsTofu reports a name that only OpenTofu reads.
func IsTofu(name string) bool { return hasKind(name, ".tofu") }

// IsVars reports the name of a file of variables.
func IsVars(name string) bool { return hasKind(name, ".tfvars") }

// IsConfig reports a name, with no folder, that either tool reads as configuration.
func IsConfig(name string) bool {
	return (hasKind(name, ".tf") || IsTofu(name)) && !strings.HasPrefix(name, ".") && filepath.Base(name) == name
}

// IsOverride reports a configuration file whose blocks are merged into those of the others.
func IsOverride(name string) bool {
	stem, _, _ := split(name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// List names the configuration files of either tool in dir.
func List(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() && IsConfig(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// LoadOrder returns those of names that the tool reads, in the order that it merges them: overrides last.
func LoadOrder(names []string, openTofu bool) []string {
	var primary, overrides []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		switch stem, _, syntax := split(name); {
		case !IsConfig(name), IsTofu(name) && !openTofu:
		case openTofu && !IsTofu(name) && slices.Contains(names, stem+".tofu"+syntax):
		case IsOverride(name):
			overrides = append(overrides, name)
		default:
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...)
}
