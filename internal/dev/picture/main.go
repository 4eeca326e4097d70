// Command picture runs the real TUI in a terminal emulator, and prints its screen as SVG. Run it with `make picture`.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
)

const columns, rows = 110, 30

// scene stages a rename, and then looks at an object that has a secret.
var scene = []struct{ keys, shows string }{
	{"", "? help"},
	{"/m01 role" + emulator.Enter, "─ module.m01.aws_iam_role.r00001"},
	{"m" + emulator.CtrlU + "module.m01.aws_iam_role.deploy", "Moves 1 object"},
	{emulator.Enter, "1 staged"},
	{"/m01 k0" + emulator.Enter, `─ module.m01.aws_ssm_parameter.r00001["k0"]`},
	{emulator.Esc, "(sensitive)"},
	{"", " objects ─"},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	dir, err := os.MkdirTemp("", "picture")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	state, err := exec.Command("python3", "fixtures/genstate.py", "30").Output()
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "terraform.tfstate"), state, 0o600); err != nil {
		return err
	}
	binary, err := filepath.Abs("bin/tfsurgeon")
	if err != nil {
		return err
	}
	cmd := exec.Command(binary, "tui")
	cmd.Dir = dir
	cmd.Env = []string{"TFSURGEON_HOME=" + filepath.Join(dir, "home")}
	terminal, err := emulator.Start(cmd, columns, rows)
	if err != nil {
		return err
	}
	defer terminal.Close()
	for _, step := range scene {
		terminal.Press(step.keys)
		if err := terminal.Await(10*time.Second, func(screen string) bool { return strings.Contains(screen, step.shows) }); err != nil {
			return fmt.Errorf("waiting for %q: %w:\n%s", step.shows, err, terminal.Screen())
		}
	}
	_, err = fmt.Print(svg(terminal))
	return err
}
