package tfrun

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// proxyMode says which providers get a proxy. It is the value of TFSURGEON_PROXY.
type proxyMode string

const (
	proxyLarge proxyMode = "auto"
	proxyAll   proxyMode = "always"
	proxyNone  proxyMode = "off"
)

func chooseProxyMode(env map[string]string, binary Binary) (proxyMode, error) {
	mode := proxyMode(cmp.Or(env["TFSURGEON_PROXY"], string(proxyLarge)))
	if !slices.Contains([]proxyMode{proxyLarge, proxyAll, proxyNone}, mode) {
		return "", fmt.Errorf("TFSURGEON_PROXY must be auto, always or off, not %q", mode)
	}
	if !plugin.Supported || !binary.AtLeast("1.5.0") || mayBeWrapper(binary.Path) || overridesProviders(env) {
		return proxyNone, nil
	}
	return mode, nil
}

func (m proxyMode) takes(p Provider) bool { return m == proxyAll || (m == proxyLarge && isLarge(p)) }

// isLarge is false for a provider that gives its schema in about the time that it takes to start.
func isLarge(p Provider) bool { return sizeOf(p.executable) >= 50<<20 }

// runsPrograms reports a provider whose data sources can do anything, such as log another provider in to another cluster.
func runsPrograms(p Provider) bool { return scripting().MatchString(path.Base(p.Source)) }

var scripting = lazy.Regexp(`external|shell|exec|script|command|cmd|bash`)

// mayBeWrapper reports a script or a shim, which may give the providers credentials that we do not have.
func mayBeWrapper(path string) bool {
	const smallestTool = 40 << 20
	name := filepath.Base(resolve(path))
	isTool := strings.HasPrefix(name, "terraform") || strings.HasPrefix(name, "tofu")
	return !isTool || sizeOf(path) < smallestTool
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// overridesProviders looks for dev_overrides in each file that either tool may read its own settings from.
func overridesProviders(env map[string]string) bool {
	home := env["HOME"]
	ofTofu := filepath.Join(cmp.Or(env["XDG_CONFIG_HOME"], filepath.Join(home, ".config")), "opentofu")
	files := []string{
		env["TF_CLI_CONFIG_FILE"], env["TERRAFORM_CONFIG"],
		filepath.Join(home, ".terraformrc"), filepath.Join(home, ".tofurc"), filepath.Join(ofTofu, "tofurc"),
	}
	for _, dir := range []string{filepath.Join(home, ".terraform.d"), ofTofu} {
		more, _ := filepath.Glob(filepath.Join(dir, "*.tfrc*"))
		files = append(files, more...)
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := os.ReadFile(file) // Most are not there.
		return bytes.Contains(text, []byte("dev_overrides"))
	})
}
