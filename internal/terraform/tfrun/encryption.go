package tfrun

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// IsEncrypted reports whether data is a state that OpenTofu has encrypted.
func IsEncrypted(data []byte) bool { return hasField(data, "encryption_version") }

// EncryptsState reports whether the root module in dir, or TF_ENCRYPTION, tells OpenTofu how to encrypt the state.
func EncryptsState(dir string) bool {
	if config := os.Getenv("TF_ENCRYPTION"); detachEncryption(config, true) != detachEncryption(config, false) {
		return true
	}
	files, _ := readModule(dir)
	return Encrypts(files)
}

// Encrypts reports whether a root module's files tell OpenTofu how to encrypt the state.
func Encrypts(files map[string][]byte) bool {
	for _, name := range loadOrder(files, true) {
		if src := files[name]; bytes.Contains(src, []byte("encryption")) && !bytes.Equal(detach(name, src, true), detach(name, src, false)) {
			return true
		}
	}
	return false
}

// PreferOpenTofu returns root with tofu as its binary, unless one is named or Terraform initialised the directory.
func (root Root) PreferOpenTofu() Root {
	lock, _ := os.ReadFile(filepath.Join(root.Dir, lockFile))
	record, _ := os.ReadFile(filepath.Join(dataDir(root.Dir), stateFile))
	terraforms := bytes.Contains(lock, []byte(`"terraform init"`)) || hasField(record, "terraform_version")
	if root.Binary == "" && os.Getenv("TFSURGEON_TERRAFORM") == "" && !terraforms {
		root.Binary, _ = exec.LookPath("tofu")
	}
	return root
}

// Encrypt returns state as OpenTofu would store it for root, by pushing it to a scratch copy's local backend.
// That raises its serial. If the configured method is "unencrypted", so is the result.
func Encrypt(ctx context.Context, root Root, state []byte) (stored []byte, err error) {
	// Any envelope keeps the scratch copy's encryption switched on.
	err = withKeys(ctx, root, []byte(`{"encryption_version":"v0"}`), func(s *scratch, env []string) error {
		if err := os.RemoveAll(s.statePath()); err != nil {
			return err
		}
		if _, err := runState(ctx, s.binary, s.dir, env, state, "state", "push", "-"); err != nil {
			return err
		}
		stored, err = os.ReadFile(s.statePath())
		return err
	})
	return stored, err
}

// Decrypt returns an encrypted state as `state pull` prints it with root's keys.
func Decrypt(ctx context.Context, root Root, envelope []byte) (state []byte, err error) {
	err = withKeys(ctx, root, envelope, func(s *scratch, env []string) error {
		state, err = runState(ctx, s.binary, s.dir, env, nil, "state", "pull")
		return err
	})
	return state, err
}

func withKeys(ctx context.Context, root Root, envelope []byte, do func(*scratch, []string) error) error {
	r := New(root)
	r.mu.Lock()
	err := r.with(ctx, Input{State: envelope}, true, func(s *scratch) error {
		return do(s, slices.DeleteFunc(s.site.childEnviron(), func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") }))
	})
	r.mu.Unlock()
	return errors.Join(err, r.Close())
}
