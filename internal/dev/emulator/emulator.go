// Package emulator runs a program in a terminal emulator, for tests, benchmarks and the README's picture.
package emulator

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// Keys that are no plain text, for Press.
const (
	Enter     = "\r"
	Tab       = "\t"
	Backspace = "\x7f"
	Esc       = "\x1b[27u" // the unambiguous form, since a bare one followed by a key reads as Alt
	Down      = "\x1b[B"
	CtrlC     = "\x03"
	CtrlR     = "\x12"
	CtrlU     = "\x15"
)

// Terminal is a running program and its screen.
type Terminal struct {
	Cmd *exec.Cmd

	pty     *os.File
	initial *term.State
	drawn   chan struct{}
	ended   chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	output strings.Builder
	modes  map[ansi.Mode]bool
}

// Start gives cmd the terminal for each standard stream that it has none for.
func Start(cmd *exec.Cmd, width, height int) (*Terminal, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer slave.Close()
	t := &Terminal{Cmd: cmd, pty: master, screen: vt.NewEmulator(width, height), drawn: make(chan struct{}, 1), ended: make(chan struct{}), modes: map[ansi.Mode]bool{}}
	t.screen.SetCallbacks(vt.Callbacks{
		EnableMode: func(mode ansi.Mode) { t.modes[mode] = true }, DisableMode: func(mode ansi.Mode) { delete(t.modes, mode) },
	})
	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color")
	attach(cmd, slave)
	if t.initial, err = term.GetState(int(master.Fd())); err == nil {
		err = t.Resize(width, height)
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, master.Close())
	}
	go func() { _, _ = io.Copy(master, t.screen) }() // answers to the program's queries
	go func() {
		_, _ = io.Copy(writerFunc(t.draw), master)
		_ = cmd.Wait()
		close(t.ended)
	}()
	return t, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (t *Terminal) draw(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.output.Write(p)
	select {
	case t.drawn <- struct{}{}:
	default:
	}
	return t.screen.Write(p)
}

// Press types keys and text.
func (t *Terminal) Press(keys ...string) { _, _ = t.pty.WriteString(strings.Join(keys, "")) }

// Click presses the left button at a column and row, counted from 0.
func (t *Terminal) Click(x, y int) {
	t.Press(fmt.Sprintf("\x1b[<0;%[1]d;%[2]dM\x1b[<0;%[1]d;%[2]dm", x+1, y+1))
}

// Resize changes the size, and tells the program.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(width, height)
	return pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Screen returns what shows, as plain text.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// Cell returns one cell of the screen, with its style.
func (t *Terminal) Cell(x, y int) uv.Cell {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *t.screen.CellAt(x, y)
}

// Output returns every byte that the program has written.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}

// Await returns as soon as the screen passes a check.
func (t *Terminal) Await(limit time.Duration, check func(screen string) bool) error {
	timeout := time.After(limit)
	for !check(t.Screen()) {
		select {
		case <-t.drawn:
		case <-timeout:
			return errors.New("timed out")
		case <-t.ended:
			if !check(t.Screen()) {
				return errors.New("the program has ended")
			}
		}
	}
	return nil
}

// Wait returns the program's exit code.
func (t *Terminal) Wait(limit time.Duration) (int, error) {
	select {
	case <-t.ended:
		return t.Cmd.ProcessState.ExitCode(), nil
	case <-time.After(limit):
		return -1, errors.New("the program is still running")
	}
}

// Unrestored names what the program has changed about the terminal.
func (t *Terminal) Unrestored() (left []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now, err := term.GetState(int(t.pty.Fd()))
	for name, changed := range map[string]bool{
		"raw input": err != nil || !reflect.DeepEqual(now, t.initial), "the alternate screen": t.screen.IsAltScreen(), "no cursor": t.screen.CursorHidden(),
		"mouse reports": t.modes[ansi.ModeMouseButtonEvent], "bracketed paste": t.modes[ansi.ModeBracketedPaste],
	} {
		if changed {
			left = append(left, name)
		}
	}
	return left
}

// Close kills the program if it is still running.
func (t *Terminal) Close() {
	_ = t.Cmd.Process.Kill()
	_, _ = t.Wait(time.Minute)
	_ = t.pty.Close()
}
