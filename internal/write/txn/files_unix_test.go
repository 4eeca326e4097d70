//go:build unix

package txn

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "moved.tf"), []byte("old"), 0o444); err != nil {
		t.Fatal(err)
	}
	if _, err := planFiles(dir, []File{{Path: "moved.tf", Content: []byte("new")}}); err == nil || !strings.Contains(err.Error(), "is read-only") {
		t.Errorf("got %v", err)
	}
	if changes, err := planFiles(dir, []File{{Path: "moved.tf", Content: []byte("old")}}); err != nil || len(changes) > 0 {
		t.Errorf("with nothing to change, got %v, %v", changes, err)
	}
}

func TestAReplacedFileKeepsItsOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "moved.tf")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("only root can give a file away")
	}
	if err := putFile(path, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil || stat.Uid != 1234 || stat.Gid != 5678 {
		t.Errorf("got %d:%d, %v", stat.Uid, stat.Gid, err)
	}
}
