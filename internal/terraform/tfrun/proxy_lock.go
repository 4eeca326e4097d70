package tfrun

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// This file makes the checks that Terraform skips for a provider that it reattaches to.
// A provider that fails one gets no proxy, so that Terraform refuses it in its own words.

// lockedBuild returns a name for the build of a provider, and whether the lock file allows that build.
func lockedBuild(home string, p Provider, lock providerLock) (build string, isLocked bool) {
	dir := resolve(filepath.Dir(p.executable))
	stamp, err := stampOfPackage(dir)
	if err != nil || lock.version != p.Version {
		return "", false
	}
	if len(lock.hashes) == 0 {
		return stamp, true // Terraform checks nothing either.
	}
	file := filepath.Join(home, "schemas", "hashes", stamp)
	if cached, err := os.ReadFile(file); err == nil && slices.Contains(lock.hashes, string(cached)) {
		return string(cached), true
	}
	hash, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	if err != nil {
		return "", false
	}
	if os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = disk.Replace(file, []byte(hash), 0o600) // Without it the next command hashes again.
	}
	return hash, slices.Contains(lock.hashes, hash)
}

// stampOfPackage changes whenever a file of the package is written, even if its size and its date are put back.
func stampOfPackage(dir string) (string, error) {
	var parts []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := os.Stat(path)
		if err == nil {
			parts = append(parts, path, fileStamp(info))
		}
		return err
	})
	return digest(parts...), err
}

// constraints are the version constraints of every module, by the last part of each name for the provider.
// Two providers that share a name get each other's, which can only cost them their proxies.
type constraints map[string][]string

// unreadable is a constraint that no version meets.
const unreadable = "?"

var (
	settingsSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "terraform"}, {Type: "provider", LabelNames: []string{"name"}}}}
	requiredSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "required_providers"}}}
	// majorOnly matches "~> 6", which Terraform takes for "~> 6.0".
	majorOnly = lazy.Regexp(`(~>\s*\d+)\s*(,|$)`)
)

func constraintsIn(files map[string][]byte) constraints {
	byName := constraints{}
	typesOf := map[string][]string{} // by local name
	for file, src := range files {
		mayConstrain := bytes.Contains(src, []byte("required_providers")) || (bytes.Contains(src, []byte("provider")) && bytes.Contains(src, []byte("version")))
		if !mayConstrain {
			continue
		}
		body, _ := parseBody(file, src) // Terraform reports the rest.
		content, _, _ := body.PartialContent(settingsSchema)
		for _, block := range content.Blocks {
			if block.Type == "provider" {
				byName.add(block.Labels[0], argument(block, "version"))
				continue
			}
			settings, _, _ := block.Body.PartialContent(requiredSchema)
			for _, required := range settings.Blocks {
				byName.addRequired(required, typesOf)
			}
		}
	}
	byType := constraints{}
	for name, texts := range byName {
		for _, providerType := range append(typesOf[name], name) {
			byType[strings.ToLower(providerType)] = append(byType[strings.ToLower(providerType)], texts...)
		}
	}
	return byType
}

func (c constraints) addRequired(block *hcl.Block, typesOf map[string][]string) {
	entries, _ := block.Body.JustAttributes()
	for name, entry := range entries {
		pairs, diags := hcl.ExprMap(entry.Expr)
		if diags.HasErrors() {
			c.add(name, entry.Expr) // The older form is the constraint alone.
		}
		for _, pair := range pairs {
			switch stringOf(pair.Key) {
			case "source":
				typesOf[name] = append(typesOf[name], path.Base(stringOf(pair.Value)))
			case "version":
				c.add(name, pair.Value)
			}
		}
	}
}

func (c constraints) add(name string, expr hcl.Expression) {
	if expr == nil {
		return
	}
	text := stringOf(expr)
	if text == "" {
		text = unreadable
	}
	c[name] = append(c[name], text)
}

func (c constraints) allow(p Provider) bool {
	installed, err := version.NewVersion(p.Version)
	if err != nil {
		return false
	}
	for _, text := range c[path.Base(p.Source)] {
		constraint, err := version.NewConstraint(majorOnly().ReplaceAllString(text, "$1.0$2"))
		if err != nil || !constraint.Check(installed) {
			return false
		}
	}
	return true
}
