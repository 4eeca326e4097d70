package terragrunt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
)

// The stand-in is this very program under another name, which Terragrunt takes for Terraform.
// It notes the one command that carries the marker, and hands every other to the real tool.
const (
	marker         = "-tfsurgeon-stand-in"
	pathVariable   = "TFSURGEON_STAND_IN_PATH"
	toolVariable   = "TFSURGEON_STAND_IN_TOOL"
	pollEvery      = 5 * time.Millisecond
	callFile       = "call.json"
	outputsPattern = "outputs-*.json"
	// nullVariables is where Terragrunt puts the inputs that are null, for as long as a command runs.
	nullVariables = ".terragrunt-null-vars.auto.tfvars.json"
)

// Here, and not in main, it also works in a program that imports the adopt or tui package.
func init() {
	if path := os.Getenv(pathVariable); path != "" && os.Args[0] == path {
		os.Exit(standInMain(filepath.Dir(path), os.Args[1:]))
	}
}

// call is how the stand-in was started.
type call struct {
	Dir       string
	Args, Env []string
	Files     map[string][]byte
}

type standIn struct{ dir, tool string }

func newStandIn(tool string) (*standIn, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	found, err := exec.LookPath(tool)
	if err != nil {
		return nil, hint.With(fmt.Errorf("%w. Install it", err), "Or name another with %s.", hint.Terraform)
	}
	dir, err := scratchdir.Make()
	if err != nil {
		return nil, err
	}
	s := &standIn{dir: dir, tool: found}
	if err := os.Symlink(self, s.path()); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func (s *standIn) path() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(s.dir, "terraform.exe")
	}
	return filepath.Join(s.dir, "terraform")
}

func (s *standIn) environ() []string {
	return []string{pathVariable + "=" + s.path(), toolVariable + "=" + s.tool}
}

func (s *standIn) remove() error { return scratchdir.Remove(s.dir) }

// errCalled is why Terragrunt is ended early.
var errCalled = errors.New("the stand-in has been called")

// endWhenCalled returns a context that ends once the marked command has been noted.
func (s *standIn) endWhenCalled(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for ctx.Err() == nil && !exists(filepath.Join(s.dir, callFile)) {
			time.Sleep(pollEvery)
		}
		cancel(errCalled)
	}()
	return ctx, func() { cancel(nil) }
}

func (s *standIn) call() (c call, err error) {
	data, err := os.ReadFile(filepath.Join(s.dir, callFile))
	if err != nil {
		return c, err
	}
	return c, json.Unmarshal(data, &c)
}

// outputs returns what Terragrunt was told of its dependencies.
func (s *standIn) outputs() (all []outputs) {
	entries, _ := os.ReadDir(s.dir) // With none, every merged mock counts as used.
	for _, entry := range entries {
		if matches, _ := filepath.Match(outputsPattern, entry.Name()); !matches {
			continue
		}
		var read outputs
		if data, err := os.ReadFile(filepath.Join(s.dir, entry.Name())); err == nil && json.Unmarshal(data, &read) == nil {
			all = append(all, read)
		}
	}
	return all
}

func standInMain(notes string, args []string) int {
	var err error
	if slices.Contains(args, marker) {
		err = noteCall(notes, args)
	} else {
		err = forward(notes, args)
	}
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		return exit.ExitCode()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// noteCall then waits for Terragrunt to be ended, which would otherwise run the hooks that follow a plan that was never made.
func noteCall(notes string, args []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	noted := call{Dir: dir, Args: args, Env: os.Environ(), Files: map[string][]byte{}}
	if values, err := os.ReadFile(nullVariables); err == nil {
		noted.Files[nullVariables] = values
		_ = os.Remove(nullVariables) // Terragrunt writes it anew for each command.
	}
	data, err := json.Marshal(noted)
	if err != nil {
		return err
	}
	path := filepath.Join(notes, callFile)
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	if err := os.Rename(path+".new", path); err != nil {
		return err
	}
	for parent := os.Getppid(); parent == os.Getppid() && exists(path); {
		time.Sleep(pollEvery)
	}
	return errors.New("no command was run")
}

func forward(notes string, args []string) error {
	var printed bytes.Buffer
	readsOutputs := slices.Contains(args, "output") && slices.Contains(args, "-json")
	cmd := exec.Command(os.Getenv(toolVariable), args...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if readsOutputs {
		cmd.Stdout = io.MultiWriter(os.Stdout, &printed)
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if candidate := offered(notes, dir); readsOutputs && candidate != nil {
		_, err = cmd.Stdout.Write(candidate)
	} else {
		err = cmd.Run()
	}
	if err != nil || !readsOutputs {
		return err
	}
	file, err := os.CreateTemp(notes, outputsPattern)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(outputs{Dir: dir, Keys: outputKeys(printed.Bytes())}), file.Close())
}
