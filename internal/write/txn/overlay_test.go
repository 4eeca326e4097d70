package txn

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

func TestAPlanSeesAFileThroughItsLink(t *testing.T) {
	for target, want := range map[string]string{
		"shared/moved.tf": "map[moved.tf:new shared/moved.tf:new] <nil>",
		"../shared.hcl":   "lies outside the root module",
	} {
		root := filepath.Join(t.TempDir(), "root")
		if err := errors.Join(
			os.MkdirAll(filepath.Join(root, "shared"), 0o700),
			os.WriteFile(filepath.Join(root, target), nil, 0o600),
			os.Symlink(target, filepath.Join(root, "moved.tf")),
		); err != nil {
			t.Fatal(err)
		}
		changes, err := planFiles(root, []File{{Path: "moved.tf", Content: []byte("new")}})
		if err != nil {
			t.Fatal(err)
		}
		files, err := (&Side{Files: changes}).overlay(tfrun.Layout{Dir: disk.RealPath(root)})
		if got := fmt.Sprintf("%s %v", files, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}
