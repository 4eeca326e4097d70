package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"
)

const commandTimeout = 5 * time.Minute

// Command is a program and its arguments. No shell runs it.
type Command []string

// ParseCommand splits a line as a shell would, and expands nothing.
func ParseCommand(line string) (Command, error) {
	parser := shellwords.NewParser()
	parser.ParseEnv = false
	parser.ParseBacktick = false
	words, err := parser.Parse(line)
	if err != nil || len(words) == 0 || parser.Position >= 0 {
		return nil, errors.New("it must be one program with arguments; for pipes and redirection, use a script or sh -c '...'")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, err
	}
	return words, nil
}

// Run runs the command with report on its standard input.
func (c Command) Run(ctx context.Context, report string, output io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, c[0], c[1:]...)
	cmd.Stdin = strings.NewReader(report)
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.WaitDelay = time.Second // a child that it leaves behind may keep the pipes open
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		// The arguments may hold a webhook's token.
		return fmt.Errorf("%s failed: %w", c[0], errors.Join(err, ctx.Err()))
	}
	return nil
}
