//go:build unix

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// workbench is a folder with one generated state, "original".
type workbench struct {
	requests  atomic.Int64 // that moto has served
	delay     atomic.Int64 // in nanoseconds, before each of them
	dir, root string
	instances int
	megabytes float64
	env       []string // added to every command's
}

// benchCase is a command that runs in a folder whose terraform.tfstate is a fresh copy of the original.
type benchCase struct {
	name    string
	command []string
	// prepare runs before each run, and is not measured.
	prepare func(w *workbench, dir string) error
	// lastArgument, if not nil, ends the command with what prepare has made.
	lastArgument func(w *workbench, dir string) (string, error)
	env          []string
	// drive, if not nil, types into the command in a terminal.
	drive    func(*session)
	exitCode int
	// mayFind accepts the exit code of differences and findings too.
	mayFind bool
}

type measurement struct{ cpu, wall, megabytes float64 }

func newEmptyWorkbench() (*workbench, error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "tfsurgeon-bench-")
	return &workbench{dir: dir, root: root}, err
}

func (w *workbench) original() string { return filepath.Join(w.dir, "original") }

// weigh notes the original's size.
func (w *workbench) weigh() error {
	info, err := os.Stat(w.original())
	if err != nil {
		return err
	}
	w.megabytes = float64(info.Size()) / 1e6
	return nil
}

func generateModules(w *workbench, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	generate := w.command(w.dir, "python", filepath.Join(w.root, "fixtures", "genstate.py"), strconv.Itoa(w.instances))
	generate.Stdout = file
	generate.Stderr = os.Stderr
	return errors.Join(generate.Run(), file.Close())
}

// run runs a command that is not measured.
func (w *workbench) run(dir string, command []string) error {
	if output, err := w.command(dir, command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %.500s", err, output)
	}
	return nil
}

func (w *workbench) command(dir, program string, args ...string) *exec.Cmd {
	path := filepath.Join(w.root, ".tools", "bin", program)
	if filepath.IsAbs(program) {
		path = program
	}
	switch program {
	case "tfsurgeon":
		path = cmp.Or(os.Getenv("BENCH_BINARY"), filepath.Join(w.root, "bin", program))
	case "bench":
		path, _ = os.Executable() // without one, the command fails to start
	}
	cmd := exec.Command(path, args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TFSURGEON_HOME=" + filepath.Join(dir, "home"), "CHECKPOINT_DISABLE=1",
		"AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing", "AWS_EC2_METADATA_DISABLED=true"}
	cmd.Env = append(cmd.Env, w.env...)
	return cmd
}

func (w *workbench) measure(c benchCase, runs int) (measurement, error) {
	return medianOf(runs, func() (measurement, error) { return w.measureOnce(c) })
}

// medianOf reports the run with the median CPU time. A command that takes many seconds runs once.
func medianOf(runs int, once func() (measurement, error)) (measurement, error) {
	const longEnough = 5 // seconds
	var all []measurement
	for len(all) < runs && (len(all) == 0 || all[0].cpu < longEnough) {
		m, err := once()
		if err != nil {
			return m, err
		}
		all = append(all, m)
	}
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.cpu, b.cpu) })
	return all[len(all)/2], nil
}

func (w *workbench) measureOnce(c benchCase) (m measurement, err error) {
	dir, err := os.MkdirTemp(w.dir, "run-")
	if err != nil {
		return m, err
	}
	defer os.RemoveAll(dir)
	if err := w.copyOriginal(filepath.Join(dir, "terraform.tfstate")); err != nil {
		return m, err
	}
	if c.prepare != nil {
		if err := c.prepare(w, dir); err != nil {
			return m, err
		}
	}
	cmd := w.command(dir, c.command[0], c.command[1:]...)
	cmd.Env = append(cmd.Env, c.env...)
	if c.lastArgument != nil {
		argument, err := c.lastArgument(w, dir)
		if err != nil {
			return m, err
		}
		cmd.Args = append(cmd.Args, argument)
	}
	return c.time(cmd)
}

func (c benchCase) time(cmd *exec.Cmd) (m measurement, err error) {
	start := time.Now()
	if c.drive != nil {
		err = runInTerminal(cmd, c.drive)
	} else {
		err = c.runPlainly(cmd)
	}
	if err != nil {
		return m, err
	}
	m.wall = time.Since(start).Seconds()
	m.cpu = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	m.megabytes = peakMegabytes(cmd.ProcessState)
	return m, nil
}

func (c benchCase) runPlainly(cmd *exec.Cmd) error {
	// Results go to a file, as `jq … > new` needs and a pipe would blur.
	stdout, err := os.Create(filepath.Join(cmd.Dir, "stdout"))
	if err != nil {
		return err
	}
	defer stdout.Close()
	var stderr bytes.Buffer
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	err = cmd.Run()
	code := cmd.ProcessState.ExitCode()
	found := c.mayFind && code == 2
	if code != c.exitCode && !found {
		return fmt.Errorf("exit code %d (%w): %.500s", code, err, stderr.Bytes())
	}
	return nil
}

func peakMegabytes(process *os.ProcessState) float64 {
	peak := float64(process.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS == "darwin" { // which alone counts bytes
		return peak
	}
	return peak * 1024
}

// copyOriginal streams, since a child's peak memory starts from its parent's.
func (w *workbench) copyOriginal(path string) error {
	from, err := os.Open(w.original())
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(path)
	if err != nil {
		return err
	}
	defer to.Close()
	if _, err := io.Copy(to, from); err != nil {
		return err
	}
	return to.Sync()
}
