// Command tfsurgeon inspects and safely changes Terraform and OpenTofu state.
package main

import (
	"os"
	"runtime/debug"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/cli"
)

// version is set by make build and make dist.
var version string

func main() {
	build, _ := debug.ReadBuildInfo()
	os.Exit(cli.Main(chooseVersion(version, build)))
}

// chooseVersion falls back on the tag or commit that the go command recorded.
func chooseVersion(linked string, build *debug.BuildInfo) string {
	switch {
	case linked != "":
		return linked
	case build != nil && strings.HasPrefix(build.Main.Version, "v"):
		return build.Main.Version[1:]
	}
	return "dev"
}
