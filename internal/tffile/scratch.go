package tffile

import (
	"os"
	"path/filepath"
)

// ScratchPrefix begins the name of each temporary folder of ours, and of each file that we add to a copy of a module.
const ScratchPrefix = "tfsurgeon-scratch-"

// MakeScratch makes a private temporary folder, and returns its absolute path.
func MakeScratch() (string, error) {
	dir, err := os.MkdirTemp("", ScratchPrefix)
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}
