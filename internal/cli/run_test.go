package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/interrupt"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

func TestRespell(t *testing.T) {
	root := newRootCommand(newFactory("", Streams{}))
	sample := &cobra.Command{Use: "sample"}
	sample.Flags().BoolP("yes", "y", false, "")
	sample.Flags().String("lock-timeout", "", "")
	root.AddCommand(sample)
	for line, want := range map[string]string{
		"-chdir=x list -state=-json -no-color":   "list --chdir=x --state=-json --no-color",
		"list -id -json -json":                   "list --id -json --json",
		"-C -state list -state -":                "list -C -state --state -",
		"sample -auto-approve -lock-timeout -5s": "sample --auto-approve --lock-timeout -5s",
		"sample -yC -json -Cdir -10 -- -json":    "sample -yC -json -Cdir -10 -- -json",
		"list -help -h -unknown":                 "list --help -h --unknown",
	} {
		if got, _ := respell(root, strings.Fields(line)); strings.Join(got, " ") != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
	if err := sample.ParseFlags([]string{"--auto-approve"}); err != nil || !sample.Flag("yes").Changed {
		t.Errorf("--auto-approve did not set --yes: %v", err)
	}
}

func TestExitCodes(t *testing.T) {
	failed := (&verify.Verdict{Level: verify.Failed, Outcome: verify.OutcomeFailed}).Err()
	for err, want := range map[error]int{
		io.EOF: 1, cmdline.Errorf("x"): 1, errFindings: 2, failed: 2, codedError{io.EOF, exitFindings}: 2,
		backend.ErrChanged: 3, &backend.LockedError{}: 3,
	} {
		if got := exitCode(fmt.Errorf("wrapped: %w", err)); got != want {
			t.Errorf("%v: got %d, want %d", err, got, want)
		}
	}
}

func TestInterruptEndsAWaitForStandardInput(t *testing.T) {
	in, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = writer.Write([]byte("{"))
		cancel()
	}()
	if _, err := io.ReadAll(interrupt.Reader(ctx, in)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
