package testenv

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
)

const screenLimit = 5 * time.Minute

// Terminal is a program in a terminal emulator. Each method fails the test with a picture of the screen.
type Terminal struct {
	*emulator.Terminal
	t testing.TB
}

// StartTerminal starts cmd on a terminal of 80 by 24, and kills it when the test ends.
func StartTerminal(t testing.TB, cmd *exec.Cmd) *Terminal {
	t.Helper()
	terminal, err := emulator.Start(cmd, 80, 24)
	must(t, err)
	t.Cleanup(terminal.Close)
	return &Terminal{terminal, t}
}

// TUI starts tfsurgeon's, and waits for its first screen.
func (p *Project) TUI(args ...string) *Terminal {
	p.t.Helper()
	terminal := StartTerminal(p.t, p.SurgeonCommand(append([]string{"tui"}, args...)...))
	terminal.See("? help")
	return terminal
}

// See waits until the screen shows all of texts at once.
func (t *Terminal) See(texts ...string) {
	t.t.Helper()
	t.Until(fmt.Sprintf("%q", texts), func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// SeeNo waits until the screen does not show text.
func (t *Terminal) SeeNo(text string) {
	t.t.Helper()
	t.Until(fmt.Sprintf("no %q", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// Until waits until the screen, as plain text, passes a check.
func (t *Terminal) Until(what string, check func(screen string) bool) {
	t.t.Helper()
	if err := t.Await(screenLimit, check); err != nil {
		t.t.Fatalf("waiting for %s: %v:\n%s", what, err, t.Screen())
	}
}

// Exit waits for the program to end with the given code, and with the terminal as it found it.
func (t *Terminal) Exit(code int) {
	t.t.Helper()
	if got, err := t.Wait(screenLimit); err != nil || got != code {
		t.t.Fatalf("exit %d, want %d: %v:\n%s", got, code, err, t.Screen())
	}
	if left := t.Unrestored(); len(left) > 0 {
		t.t.Errorf("the terminal was left with %s", strings.Join(left, ", "))
	}
}
