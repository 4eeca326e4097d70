package hcp

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-svchost/auth"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// findToken looks where Terraform does, in its order.
func (a *api) findToken(config hostConfig) (string, error) {
	token := cmp.Or(a.blockToken, a.tokenInEnvironment(), config.token)
	if token != "" {
		return token, nil
	}
	if config.helper != "" {
		program, err := findHelper(config)
		if err != nil {
			return "", err
		}
		credentials, err := auth.HelperProgramCredentialsSource(program, config.helperArgs...).ForHost(a.host)
		if err != nil {
			return "", fmt.Errorf("the credentials helper gave no token for %s: %w", a.host, err)
		}
		if credentials != nil && credentials.Token() != "" {
			return credentials.Token(), nil
		}
	}
	return "", fmt.Errorf("%w: there is no token for %s; run `terraform login %[2]s`", backend.ErrDenied, a.host)
}

// tokenInEnvironment reads TF_TOKEN_HOST, where _ may stand for a dot and __ for a hyphen.
func (a *api) tokenInEnvironment() string {
	names := slices.Sorted(maps.Keys(a.settings.Env))
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		names = append(names, name)
	}
	spelling := strings.NewReplacer("__", "-", "_", ".")
	for _, name := range names {
		host, isToken := strings.CutPrefix(name, "TF_TOKEN_")
		if isToken && isHost(spelling.Replace(host), a.host) && a.settings.Getenv(name) != "" {
			return a.settings.Getenv(name)
		}
	}
	return ""
}

// findHelper returns the newest version of the credentials helper that is installed.
func findHelper(config hostConfig) (string, error) {
	wanted := "terraform-credentials-" + config.helper
	var program string
	var newest *version.Version
	for _, dir := range []string{config.pluginDir, filepath.Join(config.pluginDir, runtime.GOOS+"_"+runtime.GOARCH)} {
		entries, _ := os.ReadDir(dir) // It need not exist.
		for _, entry := range entries {
			name, suffix, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".exe"), "_v")
			number, _, _ := strings.Cut(suffix, "_x")
			found, err := version.NewVersion(cmp.Or(number, "0"))
			if name != wanted || err != nil {
				continue
			}
			if newest == nil || found.GreaterThan(newest) {
				newest = found
				program = filepath.Join(dir, entry.Name())
			}
		}
	}
	if program == "" {
		return "", fmt.Errorf("the CLI configuration names a credentials helper, and %s has no %s", config.pluginDir, wanted)
	}
	return filepath.Abs(program)
}
