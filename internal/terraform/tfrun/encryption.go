package tfrun

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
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
