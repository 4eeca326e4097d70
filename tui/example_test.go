package tui_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/tui"
)

// This opens a state file on the program's own terminal, and returns when the user quits.
func ExampleRun() {
	result, err := tui.Run(context.Background(), tui.Options{State: "terraform.tfstate"})
	if errors.Is(err, tui.ErrNoTerminal) {
		log.Fatal("run this in a terminal")
	}
	// What was committed stays so, even if there is an error.
	fmt.Printf("%d committed, %d discarded\n", len(result.Transactions), result.Discarded)
	if err != nil {
		log.Fatal(err)
	}
}

// go test gives an example no terminal, so this runs it in a process that has one.
func TestExampleRun(t *testing.T) {
	const inTerminal = "RUN_THE_EXAMPLE"
	if os.Getenv(inTerminal) != "" {
		ExampleRun()
		return
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, "-test.run=^TestExampleRun$")
	cmd.Dir, cmd.Env = t.TempDir(), append(testenv.Env(t), inTerminal+"=1")
	state := `{"version": 4, "serial": 1, "lineage": "l", "resources": [{"mode": "managed", "type": "aws_instance", "name": "web",
		"provider": "provider[\"registry.terraform.io/hashicorp/aws\"]", "instances": [{"attributes": {"id": "i-1"}}]}]}`
	if err := os.WriteFile(filepath.Join(cmd.Dir, "terraform.tfstate"), []byte(state), 0o600); err != nil {
		t.Fatal(err)
	}
	terminal := testenv.StartTerminal(t, cmd)
	terminal.See("aws_instance.web", "? help")
	terminal.Press("q")
	terminal.See("0 committed, 0 discarded")
	terminal.Exit(0)
}
