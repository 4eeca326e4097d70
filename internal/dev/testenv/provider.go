package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

const fixtureProvider = "example.com/tfsurgeon/fixture"

// UseFixtureProvider offers the provider in fixtures/provider beside the usual
// ones, and configures it in fixture_provider.tf. Call it before Init. It returns
// the folder that holds ID.json for each real object of this resource:
//
//	resource "fixture_cluster" "x" {
//	  name  = "x"                          # forces replacement
//	  nodes = { a = { ip = "10.0.0.1" } }  # mac and fqdn are computed
//	}
func (p *Project) UseFixtureProvider() (folder string) {
	p.t.Helper()
	mirror, err := buildProvider()
	must(p.t, err)
	cliConfig := filepath.Join(p.t.TempDir(), "mirrors.tfrc")
	must(p.t, os.WriteFile(cliConfig, fmt.Appendf(nil, `provider_installation {
  filesystem_mirror { path = %q }
  filesystem_mirror { path = %q }
}
`, mirror, filepath.Join(toolsDir(p.t), "providers")), 0o600))
	p.Env = append(p.Env, "TF_CLI_CONFIG_FILE="+cliConfig)

	folder = p.t.TempDir()
	p.Write("fixture_provider.tf", fmt.Sprintf(`terraform {
  required_providers {
    fixture = { source = %q }
  }
}

provider "fixture" {
  folder = %q
}
`, fixtureProvider, folder))
	return folder
}

// buildProvider returns a filesystem mirror that holds only the fixture provider.
var buildProvider = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	// Beside the test program, so that `go test` removes both.
	mirror := filepath.Join(self+".d", "providers")
	path := filepath.Join(mirror, fixtureProvider, "1.0.0", runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-fixture_v1.0.0")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", path, "./fixtures/provider")
	cmd.Dir = root
	cmd.Env = startEnv
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the fixture provider: %w\n%s", err, out)
	}
	dependOnSources()
	return mirror, nil
})
