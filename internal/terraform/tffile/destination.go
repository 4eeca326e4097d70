package tffile

import (
	"fmt"
	"os"
	"path/filepath"
)

// CheckDestination refuses a name under which the tool would not read new blocks in dir, or that would hide others.
func CheckDestination(dir, name string, openTofu bool) error {
	stem, _, syntax := split(name)
	switch {
	case !IsConfig(name) || syntax != "" || IsOverride(name):
		return fmt.Errorf("new blocks cannot go to %q; give a plain file name that ends in .tf, and is neither hidden nor an override file", name)
	case IsTofu(name) && !openTofu:
		return fmt.Errorf("new blocks cannot go to %q, which Terraform does not read; give a name that ends in .tf", name)
	case IsTofu(name) && !exists(dir, name) && exists(dir, stem+".tf"):
		return fmt.Errorf("new blocks cannot go to %q, beside which OpenTofu would ignore %q; give another name", name, stem+".tf")
	}
	return nil
}

// Destination is the file in dir that takes blocks meant for name: OpenTofu ignores a.tf beside a.tofu.
func Destination(dir, name string, openTofu bool) string {
	if stem, _, _ := split(name); openTofu && exists(dir, stem+".tofu") {
		return stem + ".tofu"
	}
	return name
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
