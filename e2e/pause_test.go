package e2e

import (
	"bufio"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// pausedCommand is a tfsurgeon that waits before a step of its write.
type pausedCommand struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stderr io.Reader
	// said is its standard error so far.
	said string
}

// pauseBefore starts a command, lets it pass a step some times, and returns it while it waits there.
func pauseBefore(t *testing.T, p *testenv.Project, step string, passes int, args ...string) *pausedCommand {
	t.Helper()
	cmd := p.SurgeonCommand(args...)
	cmd.Env = append(slices.Clone(cmd.Env), fault.PauseVar+"=1")
	stdin, inErr := cmd.StdinPipe()
	stderr, outErr := cmd.StderrPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		line := lines.Text()
		said.WriteString(line + "\n")
		if line == fault.Paused+step {
			if passes == 0 {
				return &pausedCommand{cmd: cmd, stdin: stdin, stderr: stderr, said: said.String()}
			}
			passes--
		}
		if strings.HasPrefix(line, fault.Paused) {
			_, _ = io.WriteString(stdin, "\n")
		}
	}
	t.Fatalf("it ended before %s (%v):\n%s", step, cmd.Wait(), said.String())
	return nil
}

func (c *pausedCommand) kill() {
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait()
}

// finish lets it run to its end, which must be a success.
func (c *pausedCommand) finish(t *testing.T) {
	t.Helper()
	_ = c.stdin.Close()
	rest, _ := io.ReadAll(c.stderr)
	if err := c.cmd.Wait(); err != nil {
		t.Fatalf("%v: %s", err, rest)
	}
}
