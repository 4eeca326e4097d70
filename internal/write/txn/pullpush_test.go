package txn_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

func TestEncryptedObjectsNeverReachAPlainState(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "tofu", map[string]string{"main.tf": `
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase    = "correct horse battery staple"
      iterations    = 200000
      hash_function = "sha256"
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}
resource "terraform_data" "a" {}
`})
	p.MustRun("apply", "-auto-approve")
	path := filepath.Join(t.TempDir(), "plain.tfstate")
	encrypted, encryptedErr := locate.Resolve(locate.Options{Dir: p.Dir, Terraform: p.Tool})
	plain, plainErr := locate.Resolve(locate.Options{State: path, Create: true})
	if err := errors.Join(encryptedErr, plainErr); err != nil {
		t.Fatal(err)
	}
	tx, err := txn.Begin(t.Context(), txn.Options{Journal: journal.Open(t.TempDir())}, plain, encrypted)
	if err != nil {
		t.Fatal(err)
	}
	proposeErr := tx.Sides[0].Propose(txn.Proposal{State: tx.Sides[1].Stored, Exception: "a copy"})
	tx.Sides[0].Verdict = verify.Skipped()
	_, commitErr := tx.Commit(t.Context(), txn.CommitOptions{})
	if err := errors.Join(proposeErr, tx.Close()); err != nil {
		t.Fatal(err)
	}
	if commitErr == nil || !strings.Contains(commitErr.Error(), "in the clear") {
		t.Errorf("the commit gave %v", commitErr)
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the plain state was created: %v", err)
	}
}
