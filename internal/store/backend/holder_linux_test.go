package backend

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

func TestOnlyOurOwnProcessTableProvesAnything(t *testing.T) {
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	for info, want := range map[string]Liveness{
		"mv a b " + processStamp(): Alive,
		fmt.Sprintf("[process %d/1/%s]", ended.Process.Pid, processTable()): Dead,
		fmt.Sprintf("[process %d/1/%s]", os.Getpid(), processTable()):       Dead, // its ID has been reused
		fmt.Sprintf("[process %d/1/abcdef]", ended.Process.Pid):             Unknown,
		"": Unknown, // Terraform's, under this host's name
	} {
		if got := WithLiveness(HeldLock{Holder: &LockInfo{Who: Who(), Info: info}}); got.Liveness != want {
			t.Errorf("%q: %s (%s), want %s", info, got.Liveness, got.Evidence, want)
		}
	}
}
