//go:build unix

package torture

import (
	"bufio"
	"os/exec"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// stepThrough runs cmd, and calls paused while it waits before each step of its commit.
func (s *site) stepThrough(cmd *exec.Cmd, paused func(step string)) testenv.Result {
	s.Helper()
	var stdout, stderr strings.Builder
	cmd.Env, cmd.Stdout = append(cmd.Env, fault.PauseVar+"=1"), &stdout
	resume, err := cmd.StdinPipe()
	check(s, err)
	messages, err := cmd.StderrPipe()
	check(s, err)
	check(s, cmd.Start())
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		if step, ok := strings.CutPrefix(lines.Text(), fault.Paused); ok {
			paused(step)
			_, _ = resume.Write([]byte("\n")) // it may have been killed
		} else {
			stderr.WriteString(lines.Text() + "\n")
		}
	}
	_ = cmd.Wait() // the exit code tells
	return testenv.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// step is one that a commit takes. A name comes once for each state or file.
type step struct {
	index int
	name  string
}

// stepsOf runs cmd to its end.
func (s *site) stepsOf(cmd *exec.Cmd) (steps []step) {
	s.Helper()
	result := s.stepThrough(cmd, func(name string) { steps = append(steps, step{len(steps), name}) })
	if result.Code != 0 || !slices.ContainsFunc(steps, func(s step) bool { return s.name == "txn.write" }) {
		s.Fatalf("after the steps %v: %s", steps, brief(result))
	}
	s.clearJournal()
	return steps
}

func (s *site) stepsOfWrite() []step {
	steps := s.stepsOf(s.write())
	s.serial++
	return steps
}

// strike runs cmd, and has a fault happen just before one step.
func (s *site) strike(cmd *exec.Cmd, at step, happen func()) testenv.Result {
	s.Helper()
	passed := 0
	result := s.stepThrough(cmd, func(name string) {
		if (step{passed, name}) == at {
			happen()
			happen = nil
		}
		passed++
	})
	if happen != nil {
		s.Fatalf("it never came to step %v: %s", at, brief(result))
	}
	return result
}

func (s *site) kill(cmd *exec.Cmd, at step) {
	s.Helper()
	result := s.strike(cmd, at, func() { check(s, cmd.Process.Kill()) })
	if result.Code != -1 {
		s.Fatalf("it outlived a kill at step %v: %s", at, brief(result))
	}
}
