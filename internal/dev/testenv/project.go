package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Project is a root module in a temporary directory, with the real Terraform
// or OpenTofu that works on it.
type Project struct {
	Dir  string
	Tool string   // path of the Terraform or OpenTofu program
	Env  []string // for every command; append to override

	t testing.TB
}

// NewProject writes files, keyed by relative path, into a new directory. It does not run init.
func NewProject(t testing.TB, toolName string, files map[string]string) *Project {
	t.Helper()
	p := &Project{Tool: Tool(t, toolName), Env: Env(t), t: t}
	// One level down, so that "../modules" and sibling directories are cleaned up too.
	p.Dir = filepath.Join(t.TempDir(), "project")
	must(t, os.Mkdir(p.Dir, 0o755))
	for name, content := range files {
		p.Write(name, content)
	}
	return p
}

// Write creates or replaces a file, and any directories above it.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.Dir, name)
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(p.t, os.WriteFile(path, []byte(content), 0o644))
}

// Read returns a file's content.
func (p *Project) Read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.Dir, name))
	must(p.t, err)
	return string(content)
}

// Init runs init, giving Terraform 0.x the providers of its own series.
func (p *Project) Init(args ...string) Result {
	p.t.Helper()
	initArgs := []string{"init", "-input=false", "-no-color"}
	if version, legacy := strings.CutPrefix(filepath.Base(p.Tool), "terraform-0."); legacy {
		minor, _, _ := strings.Cut(version, ".")
		initArgs = append(initArgs, "-plugin-dir="+LegacyProviders(p.t, "0."+minor))
	}
	result := p.MustRun(append(initArgs, args...)...)
	p.economiseOnAWS()
	return result
}

// Command returns an unstarted Terraform command. If started, it is killed when the test ends.
func (p *Project) Command(args ...string) *exec.Cmd {
	return p.command(p.Tool, p.Env, args)
}

// SurgeonCommand is Command for tfsurgeon, which is told to use the project's tool.
func (p *Project) SurgeonCommand(args ...string) *exec.Cmd {
	p.t.Helper()
	return p.command(Binary(p.t), slices.Concat([]string{"TFSURGEON_TERRAFORM=" + p.Tool}, p.Env), args)
}

func (p *Project) command(program string, env, args []string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir = p.Dir
	cmd.Env = slices.Concat(env, []string{"PWD=" + p.Dir})
	return cmd
}

// Run runs Terraform, whatever its exit code.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	return Capture(p.t, p.Command(args...))
}

// MustRun runs Terraform, and fails the test unless it exits 0.
func (p *Project) MustRun(args ...string) Result {
	p.t.Helper()
	return mustSucceed(p.t, p.Command(args...))
}

// Surgeon runs tfsurgeon, whatever its exit code.
func (p *Project) Surgeon(args ...string) Result {
	p.t.Helper()
	return Capture(p.t, p.SurgeonCommand(args...))
}

// MustSurgeon runs tfsurgeon, and fails the test unless it exits 0.
func (p *Project) MustSurgeon(args ...string) Result {
	p.t.Helper()
	return mustSucceed(p.t, p.SurgeonCommand(args...))
}

// Result is what a finished command printed. Code is -1 if a signal ended it.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\n--- stdout\n%s--- stderr\n%s", r.Code, r.Stdout, r.Stderr)
}

// Capture runs cmd to its end. It fails the test only if cmd cannot be started.
func Capture(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); !errors.As(err, &exit) {
		must(t, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

func mustSucceed(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	result := Capture(t, cmd)
	if result.Code != 0 {
		t.Fatalf("%s: %s", cmd, result)
	}
	return result
}
