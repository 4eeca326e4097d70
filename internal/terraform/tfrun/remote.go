package tfrun

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// unlockGrace is how long an interrupted Terraform has to finish and release its lock.
const unlockGrace = time.Minute

// Remote runs state commands in the user's own initialised directory, against its real backend.
// It does without terraform-exec, which drops TF_WORKSPACE, pushes only from a file, and has
// Terraform killed, lock in hand, if this process dies.
type Remote struct {
	root   Root
	runner *Runner // only to find the binary
}

// NewRemote returns a Remote for root's workspace. It starts nothing.
func NewRemote(root Root) *Remote { return &Remote{root, New(root)} }

// Binary finds the binary and asks it for its version, once.
func (r *Remote) Binary(ctx context.Context) (Binary, error) { return r.runner.Binary(ctx) }

// RemoteError is a state command that failed.
type RemoteError struct {
	Tool, Command string
	Output        string // standard error, without colour or frames
	// Done means that the command did its work, and failed only to release its lock.
	Done bool
}

// KeptLock reports whether the command failed to release its lock.
func (e *RemoteError) KeptLock() bool {
	return errtext.CannotUnlock(e.Output)
}

func (e *RemoteError) Error() string {
	text := e.Output
	if diags := parseTextDiagnostics(text); len(diags) > 0 { // which drops quoted source
		var lines []string
		for _, d := range diags {
			if d.Severity == tfplan.SeverityError {
				lines = append(lines, d.String())
			}
		}
		if len(lines) > 0 {
			text = strings.Join(lines, "\n")
		}
	}
	if e.Done {
		return fmt.Sprintf("%s %s succeeded, and then: %s", e.Tool, e.Command, text)
	}
	return fmt.Sprintf("%s %s failed: %s", e.Tool, e.Command, text)
}

// Workspaces returns the names that `workspace list` prints.
func (r *Remote) Workspaces(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, nil, "workspace", "list")
	var names []string
	for line := range strings.Lines(string(out)) {
		if words := strings.Fields(strings.TrimPrefix(line, "*")); len(words) == 1 && (line[0] == '*' || line[0] == ' ') {
			names = append(names, words[0])
		}
	}
	return names, err
}

// Pull returns what `state pull` prints. That creates a workspace that does not exist.
func (r *Remote) Pull(ctx context.Context) ([]byte, error) { return r.run(ctx, nil, "state", "pull") }

// Push stores a state under the backend's lock, for which it does not wait. The state goes through a pipe, never a file.
func (r *Remote) Push(ctx context.Context, state []byte, force bool) error {
	args := []string{"state", "push", "-lock=true", "-lock-timeout=0s", fmt.Sprintf("-force=%t", force)}
	args = append(args, extraPushArgs()...)
	_, err := r.run(ctx, state, append(args, "-")...)
	return err
}

func (r *Remote) run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	binary, err := r.Binary(ctx)
	if err != nil {
		return nil, err
	}
	at, err := r.runner.stateSite(ctx)
	if err != nil {
		return nil, err
	}
	env := remoteEnv(at.environ())
	// HCP Terraform rejects a TF_WORKSPACE of "default", so it is set only to change the choice.
	if selected, _ := at.workspace(""); r.root.Workspace != "" && r.root.Workspace != selected {
		env = append(env, "TF_WORKSPACE="+r.root.Workspace)
	}
	return runState(ctx, binary, at.dir, env, stdin, args...)
}

// remoteEnv leaves out extra arguments, which could turn locking off or -force on, and logs, which could hold the state.
func remoteEnv(environ []string) []string {
	var env []string
	for _, entry := range environ {
		if !strings.HasPrefix(entry, "TF_CLI_ARGS") && !strings.HasPrefix(entry, "TF_LOG") {
			env = append(env, entry)
		}
	}
	return append(env, "TF_INPUT=0", "TF_IN_AUTOMATION=1", "CHECKPOINT_DISABLE=1")
}

func runState(ctx context.Context, binary Binary, dir string, env []string, stdin []byte, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, binary.Path, args...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stderr = &stderr
	cmd.WaitDelay = unlockGrace
	if stdin != nil { // A push gets no pipe for its progress: were we to die, writing to it would kill Terraform.
		cmd.Stdin = bytes.NewReader(stdin)
	} else {
		cmd.Stdout = &stdout
	}
	interruptOnce(cmd)
	err := cmd.Run()
	failure := &RemoteError{Tool: binary.Name, Command: strings.Join(args[:2], " "), Output: strings.TrimSpace(stripColour(stderr.String()))}
	switch {
	case err == nil && failure.KeptLock(): // `state push` exits 0 all the same.
		failure.Done = true
	case err == nil:
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s %s: %w", binary.Name, failure.Command, ctx.Err())
	case !errors.As(err, new(*exec.ExitError)) || stderr.Len() == 0:
		failure.Output = strings.TrimSpace(failure.Output + "\n" + err.Error())
	}
	return nil, failure
}
