// Command cosproxy runs the stand-in for Tencent's COS until it is interrupted, for trying the cos backend by hand.
// It prints the lines that lead a shell to it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "cosproxy")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server := testenv.NewCOS()
	if err := server.Listen(dir); err != nil {
		return err
	}
	defer server.Close()
	for _, variable := range server.Env() {
		fmt.Println(shell.Command("export", variable))
	}
	fmt.Printf("# Process %d serves the buckets %s and %s in region %s.\n", os.Getpid(), testenv.COSBucket, testenv.COSVersionedBucket, testenv.COSRegion)
	<-ctx.Done()
	return nil
}
