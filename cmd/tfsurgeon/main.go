// Command tfsurgeon inspects and safely changes Terraform and OpenTofu state.
package main

import (
	"os"

	"github.com/tfsurgeon/tfsurgeon/internal/cli"
)

// version is set by the build.
var version = "dev"

func main() { os.Exit(cli.Main(version)) }
