package hcp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tf011"
)

// hostConfig is what the CLI's configuration says about one host.
type hostConfig struct {
	token string
	// services is nil unless a host block takes the place of discovery.
	services   map[string]any
	helper     string
	helperArgs []string
	pluginDir  string
}

// cliFile is one file of the CLI's configuration, which is in the first version of HCL or in JSON.
type cliFile struct {
	Hosts map[string]struct {
		Services map[string]any `hcl:"services"`
	} `hcl:"host"`
	Credentials map[string]map[string]any `hcl:"credentials"`
	Helpers     map[string]struct {
		Args []string `hcl:"args"`
	} `hcl:"credentials_helper"`
}

func readHostConfig(s *backend.Settings, host svchost.Hostname) (hostConfig, error) {
	main, dir := cliPaths(s)
	files := []string{main}
	if named := s.Getenv("TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"); named != "" {
		files = []string{rest.FilePath(s.Dir, named)} // Terraform then reads no other.
	} else {
		entries, _ := os.ReadDir(dir) // It need not exist.
		for _, entry := range entries {
			if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tfrc") {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
	}
	config := hostConfig{pluginDir: filepath.Join(dir, "plugins")}
	for _, path := range files {
		if err := config.add(path, host); err != nil {
			return config, err
		}
	}
	return config, nil
}

func (c *hostConfig) add(path string, host svchost.Hostname) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read the CLI configuration: %w", err)
	}
	var file cliFile
	if tf011.Decode(text, &file) != nil { // The parser's message may quote a token.
		return fmt.Errorf("the CLI configuration in %s does not parse; `terraform version` says where", path)
	}
	for name, block := range file.Hosts {
		if isHost(name, host) {
			c.services = block.Services
			if c.services == nil {
				c.services = map[string]any{}
			}
		}
	}
	for name, block := range file.Credentials {
		if isHost(name, host) {
			c.token, _ = block["token"].(string)
		}
	}
	for name, block := range file.Helpers {
		c.helper = name
		c.helperArgs = block.Args
	}
	return nil
}

func isHost(name string, host svchost.Hostname) bool {
	normal, err := svchost.ForComparison(svchost.ForDisplay(name))
	return err == nil && normal == host
}

// cliPaths returns the CLI's main file, and its folder of further files.
func cliPaths(s *backend.Settings) (main, dir string) {
	home, _ := os.UserHomeDir()
	home = cmp.Or(s.Getenv("HOME"), home)
	main = filepath.Join(home, ".terraformrc")
	dir = filepath.Join(home, ".terraform.d")
	tofuMain := filepath.Join(home, ".tofurc")
	if runtime.GOOS == "windows" {
		home = s.Getenv("APPDATA")
		main = filepath.Join(home, "terraform.rc")
		dir = filepath.Join(home, "terraform.d")
		tofuMain = filepath.Join(home, "tofu.rc")
	}
	tofuDir := dir
	if xdg := s.Getenv("XDG_CONFIG_HOME"); xdg != "" {
		tofuDir = firstExisting(dir, filepath.Join(xdg, "opentofu"))
		tofuMain = firstExisting(tofuMain, main, filepath.Join(xdg, "opentofu", "tofurc"))
	}
	tofuMain = firstExisting(tofuMain, main)
	if tofuMain == main && tofuDir == dir {
		return main, dir
	}
	tool, err := s.Tool()
	switch {
	case err != nil: // A URL has no tool.
		return firstExisting(main, tofuMain), tofuDir
	case tool.OpenTofu:
		return tofuMain, tofuDir
	}
	return main, dir
}

// firstExisting falls back on the first path.
func firstExisting(paths ...string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return paths[0]
}
