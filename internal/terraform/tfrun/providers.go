package tfrun

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// BuiltinProvider is the source of the provider that is part of Terraform itself.
const BuiltinProvider = "terraform.io/builtin/terraform"

const (
	terraformRegistry = "registry.terraform.io"
	tofuRegistry      = "registry.opentofu.org"
	platform          = runtime.GOOS + "_" + runtime.GOARCH
)

// Provider is an installed provider.
type Provider struct {
	Source  string // host/namespace/type; the type alone before Terraform 0.13
	Version string

	executable string
}

// Providers lists the installed providers, the built-in one aside. A directory
// that was never initialised is initialised in the scratch copy first.
func (r *Runner) Providers(ctx context.Context) ([]Provider, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	if len(s.providers()) == 0 {
		err = r.installOnce(ctx, s)
	}
	return s.providers(), err
}

// HasProvider reports whether the user's directory has a provider from the registry of the tool, whose Binary must be known.
func (r *Runner) HasProvider(source string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	registry := terraformRegistry
	if r.binary.OpenTofu {
		registry = tofuRegistry
	}
	provider, installed := InstalledProvider(r.root, source)
	return isBuiltin(source) || (installed && (provider.Source == source || provider.Source == registry+"/"+source))
}

// Install initialises the scratch copy from the configuration alone, which works where a state makes
// init fail. It returns the copy's directory, where the installed modules can be read until Close.
func (r *Runner) Install(ctx context.Context) (dir string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.open(ctx)
	if err != nil {
		return "", err
	}
	return s.dir, r.installOnce(ctx, s)
}

// InstalledDir is the scratch copy's directory if that has needed an init of its own, and otherwise "".
// The modules that its plans use are then there, and the user's may be out of date.
func (r *Runner) InstalledDir() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.scratch == nil || !r.scratch.initialised {
		return ""
	}
	return r.scratch.dir
}

func (r *Runner) installOnce(ctx context.Context, s *scratch) error {
	if s.initialised {
		return nil
	}
	return r.with(ctx, Input{}, true, func(s *scratch) error { return s.install(ctx) })
}

func (s *scratch) providers() []Provider { return installedProviders(s.dir, s.dataPath()) }

// uninstalled lists the providers of a plan that the user's own directory lacks.
// The copy may hold others, which the plan of another state installed.
func (s *scratch) uninstalled(in Input, plan *tfplan.Plan) (sources []string) {
	if !s.initialised || s.site.unit != nil { // Terragrunt runs init by itself.
		return nil
	}
	theirs := installedProviders(s.userDir, s.site.dataDir())
	for _, p := range s.providers() {
		planned := plan.JSON != nil && slices.ContainsFunc(plan.JSON.ResourceChanges, func(c *tfjson.ResourceChange) bool { return c.ProviderName == p.Source })
		if (planned || bytes.Contains(in.State, []byte(p.Source))) && !slices.ContainsFunc(theirs, func(other Provider) bool { return other.Source == p.Source }) {
			sources = append(sources, p.Source)
		}
	}
	return slices.Compact(sources)
}

// installedProviders leaves out the versions that an upgrade left behind.
func installedProviders(dir, data string) []Provider {
	locks := readLocks(dir)
	found := slices.DeleteFunc(packagesIn(filepath.Join(data, "providers")), func(p Provider) bool {
		return locks[p.Source].version != p.Version
	})
	if len(found) > 0 {
		return found
	}
	found = packagesIn(filepath.Join(data, "plugins"))
	for _, plugins := range append(pluginDirs(data), filepath.Join(data, "plugins", platform)) {
		found = append(found, flatPluginsIn(tffile.Within(dir, plugins))...)
	}
	return found
}

func packagesIn(dir string) []Provider {
	var found []Provider
	matches, _ := fs.Glob(os.DirFS(dir), "*/*/*/*/"+platform+"/terraform-provider-*")
	for _, match := range matches {
		parts := strings.Split(match, "/")
		p := Provider{Source: path.Join(parts[:3]...), Version: parts[3], executable: filepath.Join(dir, match)}
		if last := len(found) - 1; last < 0 || found[last].Source != p.Source || found[last].Version != p.Version {
			found = append(found, p)
		}
	}
	return found
}

var flatPluginName = lazy.Regexp(`^terraform-provider-([^_.]+)(?:_v([^_]+?))?(?:_x\d+)?(?:\.exe)?$`)

func flatPluginsIn(dir string) []Provider {
	var found []Provider
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if m := flatPluginName().FindStringSubmatch(e.Name()); m != nil {
			found = append(found, Provider{Source: m[1], Version: m[2], executable: filepath.Join(dir, e.Name())})
		}
	}
	return found
}

// findProvider prefers an exact match to one from the other tool's registry.
func findProvider(installed []Provider, source string) (Provider, bool) {
	i := slices.IndexFunc(installed, func(p Provider) bool { return strings.EqualFold(p.Source, source) })
	if i < 0 {
		i = slices.IndexFunc(installed, func(p Provider) bool { return SameProvider(p.Source, source) })
	}
	if i < 0 {
		return Provider{}, false
	}
	return installed[i], true
}

// OtherRegistry returns the source under which dir has a provider installed, if that differs from
// stored in its public registry alone and the tool does not make up for it. Otherwise it returns "".
func OtherRegistry(dir, stored string) string {
	p, found := findProvider(installedProviders(dir, dataDir(dir)), stored)
	// OpenTofu takes Terraform's registry in a state for its own.
	converted := strings.HasPrefix(p.Source, tofuRegistry+"/") && BelongsToOpenTofu(dir)
	if !found || converted || strings.EqualFold(p.Source, stored) || !strings.Contains(p.Source, "/") {
		return ""
	}
	return p.Source
}

// SameProvider compares sources without the public registries' hosts. A bare
// type, as Terraform 0.12 names providers, matches in any namespace.
func SameProvider(a, b string) bool {
	a = shortSource(a)
	b = shortSource(b)
	return a == b || a == path.Base(b) || b == path.Base(a)
}

func shortSource(source string) string {
	source = strings.ToLower(source)
	for _, prefix := range []string{terraformRegistry + "/", tofuRegistry + "/", "-/"} {
		source = strings.TrimPrefix(source, prefix)
	}
	return source
}

type providerLock struct {
	version string
	hashes  []string
}

func readLocks(dir string) map[string]providerLock {
	src, _ := os.ReadFile(filepath.Join(dir, lockFile))
	body, _ := parseBody(lockFile, src)
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "provider", LabelNames: []string{"source"}}}})
	locks := map[string]providerLock{}
	for _, block := range content.Blocks {
		lock := providerLock{version: stringOf(argument(block, "version"))}
		if list := argument(block, "hashes"); list != nil {
			hashes, _ := hcl.ExprList(list)
			for _, hash := range hashes {
				lock.hashes = append(lock.hashes, stringOf(hash))
			}
		}
		locks[block.Labels[0]] = lock
	}
	return locks
}
