package tfrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
)

// extraPushArgs lets through the one extra argument that weakens none of our checks.
func extraPushArgs() []string {
	const ignoreVersion = "-ignore-remote-version"
	if slices.Contains(strings.Fields(os.Getenv("TF_CLI_ARGS_state_push")), ignoreVersion) {
		return []string{ignoreVersion}
	}
	return nil
}

// CommandLine is a command for the user to paste, anywhere, to run in this directory and workspace.
func (r *Remote) CommandLine(args ...string) string {
	line := shell.Command(append(r.invocation(), args...)...)
	if r.root.Workspace == "" {
		return line
	}
	return "TF_WORKSPACE=" + shell.Quote(r.root.Workspace) + " " + line
}

func (r *Remote) invocation() []string {
	unit, _ := terragrunt.Find(r.root.Dir) // Commands have run there, so it is a unit or a plain root module.
	if unit != "" {
		return []string{"terragrunt", "run", "--working-dir", unit, "--"}
	}
	program, err := findBinary(r.root)
	if err != nil {
		program = "terraform"
	}
	onPath, _ := exec.LookPath(filepath.Base(program))
	if onPath == program {
		program = filepath.Base(program)
	}
	return []string{program, "-chdir=" + r.root.Dir}
}
