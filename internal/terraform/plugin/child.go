package plugin

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// child runs a provider for go-plugin, whose own runner would give it our standard input.
type child struct {
	cmd            *exec.Cmd
	stdout, stderr io.ReadCloser
	// end kills it with its children, once.
	end func()
}

func newChild(program Program, handshakeEnv []string) (_ *child, err error) {
	c := &child{cmd: exec.Command(program.Executable), end: func() {}}
	c.cmd.Dir = program.Dir
	c.cmd.Env = append(program.environ(), handshakeEnv...)
	if c.stdout, err = c.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	c.stderr, err = c.cmd.StderrPipe()
	return c, err
}

func (c *child) Start(context.Context) error {
	guard, err := startGuard(c.cmd)
	if err != nil {
		return err
	}
	c.end = sync.OnceFunc(guard.end)
	if err = c.cmd.Start(); err != nil {
		c.end()
	}
	return err
}

func (c *child) Wait(context.Context) error {
	defer c.end()
	return c.cmd.Wait()
}

func (c *child) Diagnose(context.Context) string { return "" }
func (c *child) Stdout() io.ReadCloser           { return c.stdout }
func (c *child) Stderr() io.ReadCloser           { return c.stderr }
func (c *child) Name() string                    { return c.cmd.Path }

func (c *child) Kill(context.Context) error {
	c.end()
	return nil
}

func (c *child) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

func (*child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}

// crashLog keeps what a provider prints from a panic on. go-plugin starts a write at each line.
type crashLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *crashLog) Write(line []byte) (int, error) {
	const longest = 16 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	starts := bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: "))
	if (starts || l.text.Len() > 0) && l.text.Len() < longest {
		l.text.Write(line)
	}
	return len(line), nil
}

func (l *crashLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *crashLog) err() error {
	first, _, _ := strings.Cut(l.String(), "\n")
	if first == "" {
		return nil
	}
	return errors.New(first)
}
