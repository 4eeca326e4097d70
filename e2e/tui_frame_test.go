//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

var endingSignals = []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}

func signalTUI(t *testing.T, term *testenv.Terminal, signal syscall.Signal) {
	t.Helper()
	if err := term.Cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func stageTaint(term *testenv.Terminal) {
	searchFor(term, "t.web")
	term.Press("t")
	term.See("1 staged")
}

func TestTUIRestoresTheTerminalAfterASignal(t *testing.T) {
	for _, signal := range append([]syscall.Signal{syscall.SIGQUIT}, endingSignals...) {
		t.Run(signal.String(), func(t *testing.T) {
			p := bareStateProject(t)
			term := p.TUI("--state", "bare.tfstate")
			stageTaint(term)
			signalTUI(t, term, signal)
			term.Exit(1)
			term.See("Discarded 1 staged edit")
			if p.Read("bare.tfstate") != stateToOperateOn {
				t.Error("the state was written")
			}
		})
	}
}

// awaitNumber waits until a file holds one.
func awaitNumber(t *testing.T, path string) int {
	t.Helper()
	for limit := time.Now().Add(2 * time.Minute); time.Now().Before(limit); time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(path)
		if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			return n
		}
	}
	t.Fatalf("%s was never written", path)
	return 0
}

func TestTUILeavesNothingAfterASignalDuringVerification(t *testing.T) {
	for _, signal := range endingSignals {
		t.Run(signal.String(), func(t *testing.T) {
			p := refactored(t, inputBlocks("web=1"), inputBlocks("app=1"))
			before, scratch, dir := p.Read("terraform.tfstate"), t.TempDir(), t.TempDir()
			// Its plan runs until it is interrupted, and then until the test lets it go.
			slow := filepath.Join(dir, "terraform")
			if err := os.WriteFile(slow, []byte(`#!/bin/sh
case " $* " in *" plan "*)
  trap 'echo 1 >"$0.told"' INT TERM
  echo $$ >"$0.pid"
  while [ -e "$0" ] && [ ! -e "$0.go" ]; do sleep 0.05; done
  exit 1
esac
exec '`+p.Tool+`' "$@"
`), 0o700); err != nil {
				t.Fatal(err)
			}
			p.Env = append(p.Env, "TMPDIR="+scratch)
			term := p.TUI("--terraform", slow)
			stageRename(term, "web", "app")
			term.Press("c")
			term.See("v verify")
			term.Press("v")
			child := awaitNumber(t, slow+".pid")
			if made, _ := os.ReadDir(scratch); len(made) == 0 {
				t.Fatal("the scratch folder is not where the test looks")
			}
			signalTUI(t, term, signal)
			if awaitNumber(t, slow+".told"); signal == syscall.SIGHUP {
				signalTUI(t, term, signal) // as a closing terminal does
			}
			if err := os.WriteFile(slow+".go", nil, 0o600); err != nil {
				t.Fatal(err)
			}
			term.Exit(1)
			if err := syscall.Kill(child, 0); !errors.Is(err, syscall.ESRCH) {
				t.Errorf("Terraform is still running: %v", err)
			}
			if left, _ := os.ReadDir(scratch); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
			sameState(t, p, before)
		})
	}
}

func TestTUIOutlivesCtrlCInTheEditor(t *testing.T) {
	p := bareStateProject(t)
	p.Write("editor.sh", `echo "editor is waiting"; read -r _`)
	p.Env = append(p.Env, "VISUAL=", "EDITOR=sh editor.sh")
	term := p.TUI("--state", "bare.tfstate")
	stageTaint(term)
	term.Press("E")
	term.See("editor is waiting")
	term.Press(emulator.CtrlC)
	term.See("signal: interrupt", "1 staged")
	writeUnverified(term)
	term.Press("q")
	term.Exit(0)
	if !strings.Contains(p.Read("bare.tfstate"), "tainted") {
		t.Error("the staged edit was lost")
	}
}

func TestTUINamesTheEditorsFileAfterASignal(t *testing.T) {
	for name, file := range map[string]string{"saved": `"$1"`, "recovery file": `"$1.save"`} {
		t.Run(name, func(t *testing.T) {
			p := bareStateProject(t)
			p.Write("editor.sh", `echo "my work" >>`+file+`; echo "editor is waiting"; read -r _`)
			p.Env = append(p.Env, "VISUAL=", "EDITOR=sh editor.sh")
			term := p.TUI("--state", "bare.tfstate")
			searchFor(term, "t.web")
			term.Press("E")
			term.See("editor is waiting")
			signalTUI(t, term, syscall.SIGTERM)
			term.Exit(1)
			kept := editorFiles(p)
			if len(kept) == 0 || !strings.Contains(fileText(t, kept[len(kept)-1]), "my work") {
				t.Fatalf("kept: %v", kept)
			}
			if !strings.Contains(term.Output(), "Your text is kept in "+kept[0]) {
				t.Errorf("%s was not named:\n%s", kept[0], term.Screen())
			}
		})
	}
}

func TestTUIHeaderKeepsTheCountOfStagedEdits(t *testing.T) {
	t.Parallel()
	const workspace = "production-eu-west-1-payments-and-billing"
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": "", "terraform.tfstate.d/" + workspace + "/terraform.tfstate": stateToOperateOn})
	term := p.TUI("--workspace", workspace)
	stageTaint(term)
	term.See("production-eu", "serial 1 · unlocked · 1 staged")
}

func TestTUIRefusesAVerificationOfAnEarlierConfiguration(t *testing.T) {
	p := refactored(t, inputBlocks("web=1"), inputBlocks("app=1"))
	before, term := p.Read("terraform.tfstate"), p.TUI()
	stageRename(term, "web", "app")
	term.Press("c")
	term.See("v verify")
	term.Press("c")
	term.See("Write this?", "Verified")
	p.Write("main.tf", inputBlocks("other=1"))
	term.Press("y")
	term.See("Not written", "main.tf", "v verify", "1 staged")
	term.Press("c")
	term.See("Failed")
	sameState(t, p, before)
}

func TestTUISaysThatItNeedsATerminal(t *testing.T) {
	expect(t, bareStateProject(t).Surgeon("tui", "--state", "bare.tfstate"), 1, "needs a terminal", "use list, show, mv")
}

func TestTUIShowsItsCursorWithNoColour(t *testing.T) {
	p := bareStateProject(t)
	p.Env = append(p.Env, "NO_COLOR=1")
	term := p.TUI("--state", "bare.tfstate")
	plain := func() {
		t.Helper()
		for i := range 80 * 24 {
			if cell := term.Cell(i%80, i/80); cell.Style.Fg != nil || cell.Style.Bg != nil {
				t.Fatalf("colour at column %d of row %d:\n%s", i%80, i/80, term.Screen())
			}
		}
	}
	stageTaint(term)
	plain()
	term.Press(emulator.Tab)
	term.Until("the cursor's mark", func(screen string) bool { return strings.Contains(screen, "›") })
	plain()
	term.Press("c")
	term.See("v verify")
	plain()
}

func TestTUIOnlyReadsAPipedState(t *testing.T) {
	cmd := bareStateProject(t).SurgeonCommand("tui", "--state", "-")
	cmd.Stdin = strings.NewReader(stateToOperateOn)
	term := testenv.StartTerminal(t, cmd)
	term.See("read-only", "t.web")
	term.Press("d")
	term.See("This session is read-only")
	term.Press("q")
	term.Exit(0)
}

func TestTUIPrintsOnlyItsResultUnderJSON(t *testing.T) {
	var out bytes.Buffer
	cmd := bareStateProject(t).SurgeonCommand("tui", "--state", "bare.tfstate", "--json")
	cmd.Stdout = &out
	term := testenv.StartTerminal(t, cmd)
	term.See("? help")
	stageTaint(term)
	writeUnverified(term)
	stageTaint(term)
	term.Press("q")
	term.See("Quit?")
	term.Press("y")
	term.Exit(0)
	var result struct {
		Transactions []string
		Discarded    int
	}
	if err := json.Unmarshal(out.Bytes(), &result); err != nil || len(result.Transactions) != 1 || result.Discarded != 1 {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func TestTUIOutlivesATinyWindow(t *testing.T) {
	term := bareStateProject(t).TUI("--state", "bare.tfstate")
	resize := func(width, height int) {
		t.Helper()
		if err := term.Resize(width, height); err != nil {
			t.Fatal(err)
		}
	}
	stageTaint(term)
	resize(30, 5)
	term.See("The terminal must have")
	resize(80, 24)
	term.See("1 staged", "? help")
}
