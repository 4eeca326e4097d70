package tfrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/shell"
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
	program, err := findBinary(r.root)
	if err != nil {
		program = "terraform"
	}
	onPath, _ := exec.LookPath(filepath.Base(program))
	if onPath == program {
		program = filepath.Base(program)
	}
	line := shell.Command(append([]string{program, "-chdir=" + r.root.Dir}, args...)...)
	if r.root.Workspace == "" {
		return line
	}
	return "TF_WORKSPACE=" + shell.Quote(r.root.Workspace) + " " + line
}
